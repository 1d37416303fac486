"""One sentence of CoNLL-U, CoNLL-U Plus or CoNLL-X: from its lines, and back to them.

The `conllu` package is not used: it reads a tenth as fast, accepts shifted columns, and loses
free comments and repeated keys when it writes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from sys import intern

from pparc.base.errors import InputError
from pparc.base.limits import MAX_SENTENCE_WORDS
from pparc.corpus.sentence import BLANK, CONLLU_COLUMNS, Sentence, Source, check_tree

_NUMERALS = list(map(str, range(MAX_SENTENCE_WORDS + 1)))
_POSITIONS = {numeral: position for position, numeral in enumerate(_NUMERALS)}
_RANGE_OR_EMPTY_NODE = r"[0-9]++[-.][0-9]+"
_PADDING = re.compile(r" (?:[\t\n]|\Z)|[\t\n] ")
_SPREADSHEET_MARKS = re.compile(r'\t(?:""""|",")\t|^"#|^#.*\t\t$', re.MULTILINE)
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_CONLLX_WIDTH = 8  # without its two optional columns


class _Lines:
    """A sentence's lines, each after a line feed: `runs` of words, and the `others` between them.

    The others are comments, multiword ranges and empty nodes.
    """

    def __init__(self, source: Source) -> None:
        self.names = source.columns
        parts = _other_line(self.names).split("\n" + source.text if source.text else "")
        self.runs, self.others = parts[::2], parts[1::2]
        self.body = "".join(self.runs)
        self.length = self.body.count("\n")
        self.fields = self.body[1:].replace("\n", "\t").split("\t") if self.length else []

    def column(self, name: str) -> list[str] | None:
        """The words' values in a column; None if it is absent or blank."""
        if name not in self.names:
            return None
        values = self.fields[self.names.index(name) :: len(self.names)]
        return None if values == [BLANK] * self.length else values

    def are_tidy(self) -> bool:
        """A quick test that `_tidied` would neither change nor refuse them."""
        text, width = self.body, len(self.names)
        for line in self.others:
            if line[1] != "#" or "\t" in line:
                if line[1] == "#" or line.count("\t") != width - 1 or not all(line.split("\t")):
                    return False
                text += line
        return (
            0 < len(self.fields) == self.length * width
            and self.fields[::width] == _NUMERALS[1 : self.length + 1]
            and all(self.fields)
            and not (" " in text and _PADDING.search(text))
            and not ('"' in text and ('\t""""\t' in text or '\t","\t' in text))
            and self.names[0] == "ID"
        )


@lru_cache
def _other_line(names: tuple[str, ...]) -> re.Pattern[str]:
    cell = r"(?:[^\t\n]*\t)"
    # In CoNLL-U Plus the first column may be FORM, and a word may begin with #.
    comment = "#" if names[0] == "ID" else rf"#(?!{cell}{{{len(names) - 1}}}[^\t\n]*(?:\n|\Z))"
    not_word = rf"{cell * names.index('ID')}{_RANGE_OR_EMPTY_NODE}(?![^\t\n])"
    return re.compile(rf"(\n(?:{comment}|{not_word}).*)")


def parse_sentence(source: Source) -> Sentence:
    """The sentence in these lines, which hold at least one that is not a comment."""
    lines = _Lines(source)
    if not lines.are_tidy():
        source = source._replace(text="\n".join(_tidied(source)))
        lines = _Lines(source)
    # A few hundred distinct labels fill these columns, so sharing them saves much memory.
    tags, fine_tags, relations = (
        values and list(map(intern, values))
        for values in map(lines.column, ("UPOS", "XPOS", "DEPREL"))
    )
    words, heads, lemmas, morphology, misc = map(
        lines.column, ("FORM", "HEAD", "LEMMA", "FEATS", "MISC")
    )
    sentence = Sentence(
        words or [BLANK] * lines.length,
        _with_fallback(tags, fine_tags),
        list(map(_POSITIONS.get, heads, heads)) if heads else None,  # type: ignore[arg-type]
        relations,
        fine_tags=fine_tags,
        lemmas=lemmas,
        morphology=morphology,
        misc=misc,
        source=source,
    )
    check_tree(sentence)
    return sentence


def format_sentence(sentence: Sentence, layout: tuple[str, ...] = CONLLU_COLUMNS) -> str:
    """The sentence's lines, with everything in its source that it has not replaced."""
    length = len(sentence.words)
    old = _Lines(sentence.source or Source(None, 1, ""))
    if old.length not in (0, length):  # Its words were replaced, so the old lines do not apply.
        old = _Lines(Source(None, 1, ""))

    blanks = [BLANK] * length
    new = filled_columns(sentence)
    upos = old.column("UPOS") or blanks
    if old.length and sentence.tags and BLANK in upos:
        # Tags that were borrowed from XPOS are not written back as UPOS.
        tags = zip(sentence.tags, upos, old.column("XPOS") or blanks, strict=True)
        new["UPOS"] = [BLANK if coarse == BLANK and t == fine else t for t, coarse, fine in tags]
    columns = [(new[name] if name in new else old.column(name)) or blanks for name in layout]
    columns = [[cell or BLANK for cell in cells] if "" in cells else cells for cells in columns]
    rows = list(map("\t".join, zip(*columns, strict=True)))
    body = "".join(rows)
    tabs = length * (len(layout) - 1)
    if body.count("\t") != tabs or "\n" in body or "\r" in body or "" in sentence.words:
        finding = "a word is empty, or a word or label holds a tab or a line break"
        raise sentence.error(finding, "CoNLL-U cannot store it")

    lines: list[str] = []
    words = iter(rows)
    for run, other in zip(old.runs, old.others, strict=False):
        lines += islice(words, run.count("\n")) if run else ()
        line = other[1:]
        if layout != old.names and not _is_comment(line, old.names):
            named = dict(zip(old.names, line.split("\t"), strict=True))
            line = "\t".join(named.get(name, BLANK) for name in layout)
        lines.append(line)
    return "\n".join([*lines, *words])


def filled_columns(sentence: Sentence) -> dict[str, list[str] | None]:
    """The CoNLL-U columns that a sentence speaks for; None where it leaves one blank."""
    return {
        "ID": _NUMERALS[1 : len(sentence) + 1],
        "FORM": sentence.words,
        "LEMMA": sentence.lemmas,
        "UPOS": sentence.tags,
        "XPOS": sentence.fine_tags,
        "FEATS": sentence.morphology,
        "HEAD": None if sentence.heads is None else list(map(str, sentence.heads)),
        "DEPREL": sentence.relations,
        "MISC": sentence.misc,
    }


def _is_comment(line: str, columns: tuple[str, ...]) -> bool:
    # In CoNLL-U Plus the first column may be FORM, and a word may begin with #.
    return line[0] == "#" and (columns[0] == "ID" or line.count("\t") != len(columns) - 1)


def _tidied(source: Source) -> Iterator[str]:
    """The lines without what editors and spreadsheets do to them; an error for any other fault."""
    width, id_column, length = len(source.columns), source.columns.index("ID"), 0
    widths = (width, _CONLLX_WIDTH) if source.columns == CONLLU_COLUMNS else (width,)
    is_quoted = _SPREADSHEET_MARKS.search(source.text)
    for number, line in enumerate(source.text.split("\n"), source.line):
        line = line.lstrip("\ufeff ")
        if is_quoted:
            line = "\t".join(map(_unquoted, line.split("\t")))
        if line and _is_comment(line, source.columns):
            yield line.rstrip("\t")
            continue
        fields = [field.strip(" ") for field in line.split("\t")]
        while len(fields) > min(widths) and len(fields) != width and not fields[-1]:
            fields.pop()
        if len(fields) not in widths and len(spaced := re.findall(r"[^ \t]+", line)) in widths:
            fields = spaced
        if len(fields) not in widths:
            finding = f"expected {widths[0]} columns, found {len(fields)}"
            raise InputError(finding, _remedy_for_width(fields), source.path, number)
        if fields[id_column] == str(length + 1):
            length += 1
        elif not re.fullmatch(_RANGE_OR_EMPTY_NODE, fields[id_column]):
            finding = f"expected word {length + 1}, found the ID {fields[id_column][:20]!r}"
            remedy = "number each sentence's words from 1, and put a blank line between sentences"
            raise InputError(finding, remedy, source.path, number)
        widths = (len(fields),)  # A line cut after 8 columns must not pass for CoNLL-X.
        yield "\t".join([field or BLANK for field in fields] + [BLANK] * (width - len(fields)))
    if not 0 < length <= MAX_SENTENCE_WORDS:
        remedy = f"it must have from 1 to {MAX_SENTENCE_WORDS:,}"
        raise InputError(f"the sentence has {length:,} words", remedy, source.path, source.line)


def _remedy_for_width(fields: list[str]) -> str:
    if (
        len(fields) >= 14
        and not fields[6].isdigit()
        and (fields[8] + fields[9]).strip("_").isdigit()
    ):
        return "this seems to be CoNLL-2009, which `cut -f1-3,5-7,9,11` turns into CoNLL-X"
    if len(fields) > len(CONLLU_COLUMNS) and fields[6].isdigit() and all(fields):
        return "if the rest are a proposition bank's predicates, drop them with `cut -f1-10`"
    return "put one tab between columns, and _ in an empty one"


def _unquoted(field: str) -> str:
    quoted = _QUOTED.fullmatch(field)
    return quoted[1].replace('""', '"') if quoted else field


def _with_fallback(tags: list[str] | None, fine_tags: list[str] | None) -> list[str] | None:
    if tags is None:
        return fine_tags and list(fine_tags)
    if fine_tags is None or BLANK not in tags:
        return tags
    return [fine if tag == BLANK else tag for tag, fine in zip(tags, fine_tags, strict=True)]
