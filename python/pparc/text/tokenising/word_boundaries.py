"""Word boundaries that spaces do not show: between letters, or between Vietnamese syllables.

Each is decided in turn by a perceptron, from the units around it, the word so far, and the known
words that end, begin or go on there.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Self

import regex

from pparc.text.tokenising.perceptron import Options, best_option, train_perceptron

_LONGEST_WORD = 10  # units
_FOLDS = 8
_POINTS = regex.compile(r"[[\p{Block=Arabic}\p{Block=Hebrew}]&&\p{Mn}]|\u0640", regex.VERSION1)

Units = Sequence[str]


@dataclass(eq=False)
class WordBoundaries:
    weights: dict[str, int]
    vocabulary: list[str]  # the treebank's words
    lexicon: list[str]  # words from elsewhere, which may be cut by other conventions

    def __post_init__(self) -> None:
        self._known = frozenset(self.vocabulary), frozenset(self.lexicon)

    @classmethod
    def learn(cls, runs: Sequence[Sequence[Units]], lexicon: Collection[str] = ()) -> Self:
        """From runs of words, each word being a list of its units."""
        folded = [[list(map(_plain, word)) for word in run] for run in runs]
        counts = Counter("".join(word) for run in folded for word in run)
        others, examples = frozenset(map(_plain, lexicon)), []
        size = len(folded) // _FOLDS + 1
        for fold in (folded[start : start + size] for start in range(0, len(folded), size)):
            # A fold does not know its own words, so that new words are as common as in use.
            known = counts - Counter("".join(word) for run in fold for word in run)
            for run in fold:
                cuts = set(accumulate(map(len, run)))
                junctions = _junctions(list(chain(*run)), (known, others), cuts.__contains__)
                examples += [(options, int(place not in cuts)) for place, options in junctions]
        return cls(train_perceptron(examples), sorted(counts), sorted(others))

    def cuts(self, units: Units) -> list[int]:
        """The units that begin a word, but for the first."""
        cuts: list[int] = []
        plain = list(map(_plain, units))
        for place, options in _junctions(plain, self._known, lambda place: cuts[-1:] == [place]):
            if not best_option(self.weights, options):
                cuts.append(place)
        return cuts


def _plain(unit: str) -> str:
    """Arabic and Hebrew are written with or without their vowel points."""
    return str(_POINTS.sub("", unicodedata.normalize("NFC", unit).lower()))


def _junctions(
    units: Units, lexicons: Sequence[Collection[str]], was_cut: Callable[[int], bool]
) -> Iterator[tuple[int, Options]]:
    """Before each unit but the first, the options of cutting and of joining."""
    padded = ["^", "^", "^", *units, "$", "$", "$"]
    scripts = [unicodedata.name(unit[0], "")[:3] if unit else "" for unit in padded]
    matches = [_Matches(units, lexicon) for lexicon in lexicons]
    start, previous = 0, "^"
    for place in range(1, len(units)):
        a, b, c, d, e, f = padded[place : place + 6]
        word = "".join(units[max(start, place - _LONGEST_WORD) : place])
        rest = "".join(units[place:]) if len(units) - place <= 3 else ""
        length, shape = min(place - start, 5), " ".join(scripts[place + 2 : place + 4])
        cues = [
            *(b, c, d, e, b + c, c + d, d + e, a + b + c, b + c + d, c + d + e, d + e + f),
            *(f"{shape} {length}", f"{scripts[place + 1]} {shape} {scripts[place + 4]}"),
            *(word, f"{word} {d}", f"{word} {d}{e}", f"{previous} {word}", rest, f"{c} {rest}"),
            f"{word if length < 3 else ''} {start == 0} {min(len(units) - place, 7)}",
            *(cue for own in matches for cue in own.cues(start, place, word)),
        ]
        yield place, [[], [f"{number} {cue}" for number, cue in enumerate(cues)]]
        if was_cut(place):
            start, previous = place, word


class _Matches:
    """Where the words of a lexicon lie in a run."""

    def __init__(self, units: Units, lexicon: Collection[str]) -> None:
        self._size = len(units)
        self._ends: list[list[int]] = []  # of the words that begin at each place
        self._ending, self._crossing = [0] * (len(units) + 1), [0] * len(units)  # the longest
        for start in range(len(units)):
            prefixes = enumerate(accumulate(units[start : start + _LONGEST_WORD]), start + 1)
            self._ends.append([end for end, prefix in prefixes if prefix in lexicon])
            for end in self._ends[-1]:
                self._ending[end] = max(self._ending[end], end - start)
                for place in range(start + 1, end):
                    self._crossing[place] = max(self._crossing[place], end - start)

    def cues(self, start: int, place: int, word: str) -> list[str]:
        ending, crossing = min(self._ending[place], 5), min(self._crossing[place], 5)
        beginning = min(max(self._ends[place], default=place) - place, 5)
        going_on = min(max([place, *self._ends[start]]) - place, 4)
        is_known = place in self._ends[start]
        whole = f"{self._size in self._ends[start]} {self._size in self._ends[place]}"
        return [
            *(f"{ending}", f"{beginning}", f"{crossing}", f"{ending} {beginning} {crossing}"),
            *(f"{is_known} {going_on} {min(place - start, 4)}", f"{going_on} {beginning}"),
            *(f"{whole} {is_known}", f"{whole} {word if place - start < 3 else ''}"),
        ]
