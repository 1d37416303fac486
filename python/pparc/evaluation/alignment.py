"""Reading gold trees and parses of them side by side."""

import os
from collections.abc import Iterable, Iterator

from pparc.base.files import StrPath, display_name
from pparc.corpus.conventions import Convention, settle_convention
from pparc.corpus.formats.sources import iter_named_treebank
from pparc.corpus.formats.treebank import require_same_words, require_trees
from pparc.corpus.sentence import Sentence

Treebank = StrPath | Iterable[Sentence]


def aligned(
    gold: Treebank,
    systems: list[Treebank],
    convention: Convention | str | None,
    encoding: str,
    skip_invalid: bool,
    by_position: bool = False,
) -> tuple[Convention, Iterator[list[Sentence]]]:
    """The gold convention, and a stream of each gold sentence with its parses."""
    names: list[str] = []
    streams: list[Iterator[Sentence]] = []
    for treebank in (gold, *systems):
        if isinstance(treebank, str | os.PathLike):
            names.append(display_name(treebank))
            streams.append(
                iter_named_treebank(treebank, encoding=encoding, skip_invalid=skip_invalid)
            )
        else:
            names.append("the parse" if names else "the gold data")
            streams.append(iter(treebank))
    convention, streams[0] = settle_convention(streams[0], convention)
    return convention, _in_step(streams, names, skip_invalid, by_position)


def _in_step(
    streams: list[Iterator[Sentence]], names: list[str], skip_invalid: bool, by_position: bool
) -> Iterator[list[Sentence]]:
    row = [next(stream, None) for stream in streams]
    while present := [sentence for sentence in row if sentence is not None]:
        places = [s.source.ordinal if skip_invalid and s and s.source else 0 for s in row]
        if len(present) < len(row):
            if not skip_invalid:
                raise present[0].error(
                    f"{names[row.index(None)]} ends before this sentence",
                    "give files with the same sentences",
                )
            behind = [sentence is not None for sentence in row]
        elif min(places) < max(places):  # Pass over what another file has skipped.
            behind = [place < max(places) for place in places]
        else:
            require_trees(present)
            for parse in present[1:]:
                if not (by_position and len(parse) == len(present[0])):
                    require_same_words(present[0], parse)
            yield present
            behind = [True] * len(row)
        row = [
            next(s, None) if move else kept
            for s, kept, move in zip(streams, row, behind, strict=True)
        ]
