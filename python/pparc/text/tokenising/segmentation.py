"""Sentences and words in languages other than English, which cpp/text/learnt finds."""

from __future__ import annotations

import functools
from pathlib import Path

from pparc.base import extension
from pparc.base.modelfile import read_model_file
from pparc.text.language import UNTRAINED
from pparc.text.tokenising.learnt_rules import LearntRules

SENTENCE_LEXICONS = Path(__file__).parents[2] / "data" / "sentence_lexicons"


def segmenter(rules: LearntRules, language: str, is_one_sentence: bool) -> extension.text.Segmenter:
    """The rules cut the words, and the language's abbreviations decide where sentences end."""
    return extension.text.Segmenter(rules.native, _sentence_lexicon(language), is_one_sentence)


@functools.cache
def _sentence_lexicon(language: str) -> extension.text.SentenceLexicon:
    own, common = (SENTENCE_LEXICONS / f"{name}.pparc" for name in (language, UNTRAINED))
    return extension.text.SentenceLexicon(**read_model_file(own if own.exists() else common))
