"""A teacher's decisions on raw text, and the choice among them for a student."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

import pparc
from common import must_build
from pparc.models.training.supervision import Supervision
from pparc.text.shown import without_markup

SHORTEST_SENTENCE, LONGEST_SENTENCE = 3, 80


def usable_sentences(text: str, language: str) -> Iterator[pparc.Sentence]:
    sentences = map(without_markup, pparc.tokenize(text, language=language))
    return (s for s in sentences if SHORTEST_SENTENCE <= len(s) <= LONGEST_SENTENCE)


def taught_file(
    path: Path,
    teacher: Callable[[], pparc.Model],
    sentences: Callable[[], Iterable[pparc.Sentence]],
    states: bool = False,
) -> Path:
    """The teacher and the sentences are fetched only if the file is still to be made."""
    if must_build(path):
        pparc.teach(teacher().set_params(threads=1), sentences(), path, states=states)
    return path


def most_instructive(paths: Iterable[Path], words: int, chosen: Path) -> Supervision:
    """The sentences that teach most about PPs for their length, up to so many words."""

    def rated(line: str) -> tuple[float, int, str]:
        record = json.loads(line)
        worth = 0.5
        for pp in record["pps"]:
            is_of = record["words"][pp["preposition"] - 1].lower() == "of"
            worth += 0.4 if is_of else 1 + 2 * min(1 - max(pp["weights"]), 0.25)
        size = len(record["words"])
        return worth / (size + 8), size, line

    if must_build(chosen):
        ranked = sorted((rated(line) for path in paths for line in path.open()), reverse=True)
        count = np.searchsorted(np.cumsum([size for _, size, _ in ranked]), words)
        chosen.write_text("".join(line for _, _, line in ranked[:count]))
    return pparc.read_taught(chosen)
