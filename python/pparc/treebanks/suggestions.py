"""Writing the suggestions of an audit that a reviewer has accepted into the treebank."""

import math
import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pparc.base.errors import InputError
from pparc.base.files import StrPath
from pparc.corpus.conventions import Convention, base_relation, gold_pps, settle_convention
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tree import UD_RELATIONS
from pparc.evaluation.tsv import same_text
from pparc.parsing.editor import Move, TreeEditor
from pparc.parsing.repair import require_parses
from pparc.parsing.scheme import Scheme
from pparc.treebanks.auditing import Suspect
from pparc.treebanks.reviews import ACCEPTED, REMEDY, Row, read_review

_RELATION = re.compile("[a-z]+(:[a-z]+)?|[A-Z]+")


class AppliedAudit(NamedTuple):
    """The whole treebank, the number of PPs moved, and the reason for each skipped row.

    Rows are numbered from 1.
    """

    sentences: list[Sentence]
    changed: int
    skipped: dict[int, str]


class _Misfit(Exception):
    """Why a row does not fit the treebank."""


def apply_audit(
    sentences: Iterable[Sentence],
    accepted: StrPath | Iterable[Suspect | Row],
    *,
    convention: Convention | str | None = None,
    encoding: str = "utf-8",
) -> AppliedAudit:
    """Give PPs the heads and relations that an audit proposed, if the treebank still fits them.

    Args:
        sentences: The treebank. It may have been edited since, if its sentences have a `sent_id`.
        accepted: Suspects or their `as_dict()`, or a JSON or TSV file of them. A row with a
            `verdict` other than "accepted" is passed over.
        convention: Of the treebank; by default, it is detected.
        encoding: That of the file of rows.

    Example:
        >>> applied = pparc.apply_audit(pparc.read_treebank("train.conllu"), "accepted.json")
        >>> pparc.write_treebank(applied.sentences, "train.conllu")
    """
    rows = read_review(accepted, encoding) if isinstance(accepted, str | os.PathLike) else accepted
    settled, stream = settle_convention(sentences, convention)
    treebank = list(stream)
    require_parses(treebank)
    scheme, index = Scheme.of(treebank, settled), _SentenceIndex(treebank)

    skipped: dict[int, str] = {}
    moves: dict[int, dict[Move, int]] = defaultdict(dict)  # by sentence, with each one's row
    for number, given in enumerate(rows, 1):
        try:
            row = given.as_dict() if isinstance(given, Suspect) else given
            if not isinstance(row, Mapping):
                raise InputError(f"row {number} is no suggestion", REMEDY)
            if row.get("verdict", ACCEPTED) != ACCEPTED:
                continue
            place = index.find(row)
            move = _move(row, treebank[place], scheme)
            for other, earlier in moves[place].items():
                if other.pp[1:] == move.pp[1:]:
                    raise _Misfit(f"row {earlier} is for the same PP")
            moves[place][move] = number
        except _Misfit as reason:
            skipped[number] = str(reason)

    changed = 0
    for place, numbers in moves.items():
        editor = TreeEditor(treebank[place], scheme, crossing_cost=0)
        skipped |= {numbers[move]: reason for move, reason in editor.move_all(numbers).items()}
        treebank[place], changed = editor.result(), changed + len(editor.made)
    return AppliedAudit(treebank, changed, dict(sorted(skipped.items())))


class _SentenceIndex:
    """Finds a row's sentence by its `sent_id` or, where that is missing or shared, by its line."""

    def __init__(self, treebank: list[Sentence]) -> None:
        self._first_lines = [sentence.place()[1] or 0 for sentence in treebank]
        self._by_id: dict[str, list[int]] = defaultdict(list)
        for place, sentence in enumerate(treebank):
            self._by_id[_key(sentence.sent_id)].append(place)

    def find(self, row: Row) -> int:
        key = _key(row.get("sent_id"))
        places = self._by_id.get(key, [])
        if key and not places:
            raise _Misfit(f"no sentence has the sent_id {key!r}")
        if key and len(places) == 1:
            return places[0]
        line = _integer(row, "line")
        place = bisect_right(self._first_lines, line) - 1
        if place < 0 or (key and place not in places):
            raise _Misfit(f"its sentence is no longer at line {line}")
        return place


def _key(sent_id: object) -> str:
    return "" if sent_id is None else " ".join(str(sent_id).split()).removeprefix("'")


def _move(row: Row, sentence: Sentence, scheme: Scheme) -> Move:
    by_word = {scheme.convention.dependent(pp): pp for pp in gold_pps(sentence, scheme.convention)}
    if row.get("position"):
        pp = by_word.get(_integer(row, "position"))
    else:
        by_line = {sentence.place(word)[1]: pp for word, pp in by_word.items()}
        pp = by_line.get(_integer(row, "line"))
    if pp is None:
        raise _Misfit("there is no longer a PP at that word")
    head, proposed = _integer(row, "head"), _integer(row, "proposed")
    if pp.head == proposed:
        raise _Misfit("the PP already has the proposed head")
    if pp.head != head:
        raise _Misfit(f"the PP's head is now word {pp.head}, not {head}")
    if not 1 <= proposed <= len(sentence):
        raise _Misfit(f"the sentence has no word {proposed}")
    names = "head_word", "preposition", "object", "proposed_word"
    for name, position in zip(names, (*pp, proposed), strict=True):
        word = sentence.words[position - 1]
        if row.get(name) and not same_text(str(row[name]), word):
            raise _Misfit(f"its {name} is {row[name]!r}, but word {position} is {word!r}")

    relation = str(row.get("relation") or BLANK)
    is_known = base_relation(relation) in UD_RELATIONS or not scheme.is_ud
    if relation not in (BLANK, *scheme.relations) and not (
        is_known and _RELATION.fullmatch(relation)
    ):
        raise _Misfit(f"{relation!r} is no relation of this treebank")
    return Move(math.inf, pp._replace(head=proposed), relation=relation.strip(BLANK) or None)


def _integer(row: Row, name: str) -> int:
    if not re.fullmatch(r"[0-9]{1,12}(\.0+)?", text := str(row.get(name)).strip()):
        raise _Misfit(f"its {name} is {row.get(name)!r}, which is no whole number")
    return int(float(text))
