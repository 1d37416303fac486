"""The raw sentences that teach `multilingual-fast`, and a teacher's decisions on them."""

import functools
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

import multilingual_data
import pparc
from nonce_sentences import with_varied_repeats
from pparc.models.training.supervision import Supervision
from teaching import taught_file, usable_sentences
from teaching_text import foreign_languages, foreign_paragraphs
from ud_treebanks import Treebank

WORDS_IN_ROUND = (110_000, 150_000)  # of a language whose share is 1
# These have little gold data and no near relative, or many users.
SHARES = {"ar": 2.0, "de": 1.5, "he": 1.25, "zh": 1.5}
SHARE_WITHOUT_TREEBANK = 0.3
NONCE_WORDS = 65_000  # at most, of a language that has no raw text


def taught(work: Path, teacher: Callable[[], pparc.Model], round_: int) -> Supervision:
    """The second round also has the languages that have no raw text."""
    codes = sorted({*foreign_languages(), *(multilingual_data.by_language() if round_ else ())})
    files = (language_file(work, teacher, round_, code) for code in codes)
    return Supervision.concatenate(list(map(pparc.read_taught, files)))


def language_file(work: Path, teacher: Callable[[], pparc.Model], round_: int, code: str) -> Path:
    path = work / f"taught-{round_}" / f"{code}.jsonl"
    sentences = _sentences if code in foreign_languages() else _nonce_sentences
    return taught_file(path, teacher, functools.partial(sentences, code, round_), states=True)


def _nonce_sentences(code: str, seed: int) -> Treebank:
    gold = multilingual_data.sample(NONCE_WORDS, seed, [code])
    bare = [pparc.Sentence(sentence.words) for sentence in with_varied_repeats(gold, seed)]
    return list(pparc.in_language(bare, code))


def _sentences(code: str, round_: int) -> Treebank:
    """A round takes the next sentences, and those of earlier rounds only if the text runs out."""
    has_treebank = code in multilingual_data.by_language()
    share = SHARES.get(code, 1) if has_treebank else SHARE_WITHOUT_TREEBANK
    ranked = _by_adpositions(code)
    used = _count_within(ranked, share * sum(WORDS_IN_ROUND[:round_]))
    ranked = ranked[used:] + ranked[:used]
    return ranked[: _count_within(ranked, share * WORDS_IN_ROUND[round_])]


def _count_within(sentences: Treebank, words: float) -> int:
    return int(np.searchsorted(np.cumsum(list(map(len, sentences))), words))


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
