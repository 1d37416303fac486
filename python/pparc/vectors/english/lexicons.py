"""The English lexicons, compiled once from WordNet and VerbNet."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

from pparc.base.errors import InputError
from pparc.base.modelfile import read_model_file, write_model_file
from pparc.base.progress import note, progress
from pparc.base.resources import cache_folder
from pparc.corpus.named.datasets import locate
from pparc.vectors.english.wordnet import WordNet, irregular_forms
from pparc.vectors.lexicon import Lexicon

# The data set behind each part.
SOURCES = {"wordnet": "wordnet", "supersense": "wordnet", "verbnet": "verbnet"}
_RECIPE = 1  # Raise this with any change that should replace the compiled files.

# "Top hypernyms" are the most used synsets within this depth. The very top is of no use for nouns,
# which all descend from "entity", and too wide for verbs, which have over 500 roots.
_DEPTH = {"noun": 5, "verb": 0}
_CLASSES = {"noun": 30, "verb": 6}

# VerbNet often names a class of prepositions instead of listing them.
_SOURCE = "from out off"
_DESTINATION = "to into onto toward towards for at"
_DIRECTION = "across along around down over past round through up"
_LOCATION = (
    "about above against along among around at behind below beneath beside between by in inside "
    "near on outside over under upon within"
)
_PREPOSITION_CLASSES = {
    "src": _SOURCE,
    "dest": _DESTINATION,
    "dest_conf": "into onto",
    "dest_dir": "to toward towards for at",
    "dir": _DIRECTION,
    "loc": _LOCATION,
    "path": f"{_SOURCE} {_DESTINATION} {_DIRECTION}",
    "spatial": f"{_SOURCE} {_DESTINATION} {_DIRECTION} {_LOCATION}",
}


def english_lexicon(part: str) -> Lexicon | None:
    """The lexicon of one of the `SOURCES`; None if its files have not been fetched."""
    source = SOURCES[part]
    folder = _find(source)
    if folder is None:
        return None
    # VerbNet lists only base forms; the irregular ones come from WordNet.
    wordnet = _find("wordnet")
    files = sorted(file for found in {folder, wordnet} if found for file in found.iterdir())
    stamp = repr([_RECIPE, [(file.name, file.stat().st_size) for file in files]])
    name = f"{source}-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}.pparc"
    return _compiled(source, folder, wordnet, cache_folder() / "lexicons" / name)[part]


def _find(source: str) -> Path | None:
    return next(iter(locate(source).values()), None)


@lru_cache(maxsize=4)
def _compiled(source: str, folder: Path, wordnet: Path | None, path: Path) -> dict[str, Lexicon]:
    with suppress(InputError):  # not there yet, or damaged
        return dict(read_model_file(path))
    note(f"compiling {folder}; this is done once")
    try:
        is_wordnet = source == "wordnet"
        lexicons = compile_wordnet(folder) if is_wordnet else compile_verbnet(folder, wordnet)
    except (OSError, ValueError, SyntaxError, LookupError) as error:
        finding = f"cannot read this lexicon ({error})"
        raise InputError(finding, "delete the folder and fetch it again", folder) from error
    with suppress(InputError, OSError):  # A read-only cache costs only time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_model_file(lexicons, path)
    return lexicons


def compile_wordnet(folder: Path) -> dict[str, Lexicon]:
    """Top hypernyms and lexicographer classes of the usual senses of each noun and verb."""
    hypernyms: dict[str, set[str]] = defaultdict(set)
    supersenses: dict[str, set[str]] = defaultdict(set)
    for part in progress(list(_DEPTH), desc="reading WordNet", unit="part"):
        wordnet, irregular = WordNet(folder, part), irregular_forms(folder, part)
        lemmas = [lemma for lemma in wordnet.synsets if "_" not in lemma]
        senses = {lemma: _usual_senses(wordnet, lemma) for lemma in lemmas}
        ancestors = {s: wordnet.ancestry(s)[0] for s in set().union(*senses.values())}
        tops = _top_hypernyms(wordnet, senses.values(), ancestors)
        for lemma, usual in senses.items():
            classes = {tops[top] for s in usual for top in ancestors[s] if top in tops}
            for form in (*inflections(lemma, part), *irregular[lemma]):
                hypernyms[form] |= classes
                supersenses[form].update(map(wordnet.supersense, usual))
    return {
        "wordnet": Lexicon("wordnet", hypernyms),
        "supersense": Lexicon("supersense", supersenses),
    }


def compile_verbnet(folder: Path, wordnet: Path | None = None) -> dict[str, Lexicon]:
    """The prepositions in the frames of each verb's classes, inherited frames included."""
    irregular = irregular_forms(wordnet, "verb") if wordnet else defaultdict(list)
    entries: dict[str, set[str]] = defaultdict(set)

    def visit(node: ElementTree.Element, inherited: set[str]) -> None:
        slots = node.iterfind("FRAMES/FRAME/SYNTAX/PREP")
        prepositions = inherited.union(*map(_prepositions, slots))
        for member in node.iterfind("MEMBERS/MEMBER"):
            lemma = member.attrib["name"]
            for form in (*inflections(lemma, "verb"), *irregular[lemma]):
                entries[form] |= prepositions
        for subclass in node.iterfind("SUBCLASSES/VNSUBCLASS"):
            visit(subclass, prepositions)

    for file in sorted(folder.glob("[!.]*.xml")):
        visit(ElementTree.parse(file).getroot(), set())
    return {"verbnet": Lexicon("verbnet", entries, frames=True)}


def inflections(lemma: str, part_of_speech: str) -> list[str]:
    """A lemma and its regular forms. WordNet lists the others, doubled consonants too."""
    stem = re.sub(r"(?<=[^aeiou])y$", "i", lemma)
    takes_es = stem != lemma or lemma.endswith(("s", "x", "z", "ch", "sh"))
    forms = [lemma, stem + ("es" if takes_es else "s")]
    if part_of_speech == "noun":
        return [*forms, lemma[:-3] + "men"] if lemma.endswith("man") else forms
    if lemma.endswith("o"):
        forms.append(lemma + "es")
    return [*forms, stem.removesuffix("e") + "ed", re.sub(r"(?<=.[^eoy])e$", "", lemma) + "ing"]


def _usual_senses(wordnet: WordNet, lemma: str) -> dict[str, int]:
    """The first sense and any a third as frequent, with their counts. The rest are mostly noise."""
    first, *others = wordnet.senses(lemma)
    return dict([first, *((synset, n) for synset, n in others if n and 3 * n >= first[1])])


def _top_hypernyms(
    wordnet: WordNet, senses: Iterable[dict[str, int]], ancestors: dict[str, set[str]]
) -> dict[str, str]:
    """The most used shallow synsets and their labels, less those that one child nearly fills."""
    part = wordnet.part_of_speech
    use: dict[str, float] = defaultdict(float)
    for usual in senses:
        for sense, count in usual.items():
            for ancestor in ancestors[sense]:
                use[ancestor] += count**0.5 + 0.1
    tops: dict[str, str] = {}
    for synset in sorted(use, key=lambda synset: (-round(use[synset], 6), wordnet.name(synset))):
        _, depth = wordnet.ancestry(synset)
        if depth > _DEPTH[part] or (part == "noun" and depth == 0):
            continue
        is_shared = all(use[child] < 0.75 * use[synset] for child in wordnet.hyponyms(synset))
        if depth == _DEPTH[part] or is_shared:
            tops[synset] = f"{part}.{wordnet.name(synset)}"
        if len(tops) == _CLASSES[part]:
            break
    return tops


def _prepositions(slot: ElementTree.Element) -> set[str]:
    named = set(re.findall(r"[a-z]+", slot.get("value", "").lower()))
    excluded: set[str] = set()
    for restriction in slot.iter("SELRESTR"):
        members = _PREPOSITION_CLASSES.get(restriction.get("type", ""), "").split()
        (named if restriction.get("Value") == "+" else excluded).update(members)
    return named - excluded
