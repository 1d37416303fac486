"""As much of WordNet's database files as the English lexicons need; wndb(5) gives the format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

_SENSE_KEY_TYPES = {"noun": 1, "verb": 2}


class WordNet:
    """The nouns or the verbs. A synset is known by its offset in the data file."""

    def __init__(self, folder: Path, part_of_speech: str) -> None:
        self.part_of_speech = part_of_speech
        index = _rows(folder / f"index.{part_of_speech}")
        self.synsets = {row[0]: row[-int(row[2]) :] for row in index}  # by lemma, commonest first
        self._data = {row[0]: row for row in _rows(folder / f"data.{part_of_speech}")}
        self._files = {row[0]: row[1] for row in _rows(folder / "lexnames")}
        self._counts = {key: int(count) for key, _, count in _rows(folder / "cntlist.rev")}

    def senses(self, lemma: str) -> Iterator[tuple[str, int]]:
        """Each synset of a lemma, and how often the tagged corpus uses the lemma for it."""
        for synset in self.synsets[lemma]:
            row = self._data[synset]
            members = row[4 : 4 + 2 * int(row[3], 16)]
            for word, number in zip(members[::2], members[1::2], strict=True):
                if word.lower() == lemma:
                    kind = _SENSE_KEY_TYPES[self.part_of_speech]
                    key = f"{lemma}%{kind}:{row[1]}:{int(number, 16):02}::"
                    yield synset, self._counts.get(key, 0)

    def name(self, synset: str) -> str:
        """Such as `person.01`: its first lemma, and which sense of that it is."""
        lemma = self._data[synset][4].lower()
        return f"{lemma}.{self.synsets[lemma].index(synset) + 1:02}"

    def supersense(self, synset: str) -> str:
        return self._files[self._data[synset][1]]

    def hyponyms(self, synset: str) -> list[str]:
        return self._related(synset, ("~",))

    def ancestry(self, synset: str) -> tuple[set[str], int]:
        """The synset with all its hypernyms, and its least distance from a root."""
        found, level, distance, depths = {synset}, {synset}, 0, []
        while level:
            parents = [self._related(member, ("@", "@i")) for member in level]
            depths += [distance] * parents.count([])
            level, distance = set().union(*parents) - found, distance + 1
            found |= level
        return found, min(depths, default=distance)

    def _related(self, synset: str, symbols: tuple[str, ...]) -> list[str]:
        row = self._data[synset]
        start = 5 + 2 * int(row[3], 16)
        pointers = range(start, start + 4 * int(row[start - 1]), 4)
        return [row[at + 1] for at in pointers if row[at] in symbols]


def irregular_forms(folder: Path, part_of_speech: str) -> dict[str, list[str]]:
    """By lemma, the inflected forms that no rule gives."""
    forms: dict[str, list[str]] = defaultdict(list)
    for form, *lemmas in _rows(folder / f"{part_of_speech}.exc"):
        for lemma in lemmas:
            forms[lemma].append(form)
    return forms


def _rows(file: Path) -> Iterator[list[str]]:
    """The fields of each line, without the indented licence and without glosses."""
    lines = file.read_text("utf-8").splitlines()
    return (line.partition(" | ")[0].split() for line in lines if line[:1].strip())
