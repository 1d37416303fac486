"""The raw sentences that teach `multilingual-fast`, and a teacher's decisions on them."""

import functools
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

import multilingual_data
import pparc
from pparc.models.training.supervision import Supervision
from teaching import taught_file, usable_sentences
from teaching_text import foreign_languages, foreign_paragraphs
from ud_treebanks import Treebank

WORDS = 110_000  # of a language whose share is 1
# These have little gold data and no near relative, or many users.
SHARES = {"ar": 2.0, "de": 1.5, "he": 1.25, "zh": 1.5}
SHARE_WITHOUT_TREEBANK = 0.3


def taught(work: Path, teacher: Callable[[], pparc.Model]) -> Supervision:
    def file(code: str) -> Path:
        path = work / "taught-many" / f"{code}.jsonl"
        return taught_file(path, teacher, functools.partial(_sentences, code), states=True)

    return Supervision.concatenate([pparc.read_taught(file(code)) for code in foreign_languages()])


def _sentences(code: str) -> Treebank:
    has_treebank = code in multilingual_data.by_language()
    share = SHARES.get(code, 1) if has_treebank else SHARE_WITHOUT_TREEBANK
    ranked = _by_adpositions(code)
    return ranked[: np.searchsorted(np.cumsum(list(map(len, ranked))), share * WORDS)]


def _by_adpositions(code: str) -> Treebank:
    """The distinct sentences. Those that are dense in adpositions, or early, tend to come first."""
    gold = multilingual_data.by_language().get(code, [])
    tagged = Counter(pair for s in gold for pair in zip(s.words, s.tags, strict=True))
    likeliest_tags = dict(pair for pair, _ in reversed(tagged.most_common()))
    text = "\n\n".join(foreign_paragraphs(code))
    sentences = list({tuple(s.words): s for s in usable_sentences(text, code)}.values())
    counts = np.array([sum(likeliest_tags.get(w) == "ADP" for w in s.words) for s in sentences])
    density = (counts + 0.2) / (np.array(list(map(len, sentences))) + 5)
    lateness = 0.1 + np.linspace(0, 1, len(sentences))
    return [sentences[i] for i in np.argsort(lateness / density**2, kind="stable")]
