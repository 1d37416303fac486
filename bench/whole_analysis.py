"""Scores of every column of a parse, by UD's own scorer and validator."""

import io

from udtools import udeval
from udtools.validator import Validator

import pparc
from pparc.corpus.formats.treebank import format_treebank
from pparc.text.shown import parse_as_written

METRICS = ("Sentences", "Words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "MLAS", "BLEX")

Treebank = list[pparc.Sentence]


def official_scores(gold: Treebank, system: Treebank) -> dict[str, float]:
    """The F1 of each metric of the CoNLL 2018 task. The two may cut the text differently."""
    scores = udeval.evaluate(_for_scorer(gold), _for_scorer(system))
    return {metric: 100 * scores[metric].f1 for metric in METRICS}


def parsed_from_text(model: str, gold: Treebank, language: str) -> Treebank:
    """What `pparc parse` writes for the treebank's running text."""
    sentences = pparc.tokenize(running_text(gold, language), language=language, format="text")
    return list(parse_as_written(pparc.load_parser(model, threads=1).iter_parse, sentences))


def running_text(gold: Treebank, language: str) -> str:
    """The treebank's sentences as one paragraph, so that the tokeniser must find their ends."""
    return ("" if language in ("ja", "zh") else " ").join(sentence.text for sentence in gold)


def invalid_percent(parsed: Treebank, language: str) -> float:
    """The share of sentences that break a rule of level 4, which knows each language's features."""
    validator = Validator(lang=language, level=4, output=None)
    incidents = validator.validate_file_handle(_as_file(parsed)).error_tracker
    return 100 * len({each.sentid for each in incidents if each.is_error()}) / len(parsed)


def _for_scorer(treebank: Treebank) -> object:
    return udeval.load_conllu(_as_file(treebank), "treebank", {})


def _as_file(treebank: Treebank) -> io.StringIO:
    return io.StringIO("".join(format_treebank(treebank)))
