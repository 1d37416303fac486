"""The rest of each PP's fact, from raw text: subjects and direct objects against EWT's enhanced
graphs, and negation and voice against the gold trees of German, French and Russian.

    python bench/facts.py fast balanced accurate
    python bench/facts.py --abroad multilingual multilingual-fast

It writes two tables of docs/accuracy.md, which defines the figures.
"""

import argparse
import functools
from collections import Counter, defaultdict

import pparc
from common import Results, data, publish
from pparc.corpus.conventions import PP, base_relation, case_pps
from pparc.corpus.multiword import offsets_in_text
from pparc.models.rows import RowRequest, rows_of_trees
from ud_treebanks import dev_set, language_of, test_set

RESULTS = Results("facts")
MARKS_RESULTS = Results("marks")
TREEBANKS = {"German": "de_gsd", "French": "fr_gsd", "Russian": "ru_gsd"}
MARKS = ("negated", "passive")
FIELDS = {"nsubj": "subject", "csubj": "subject", "obj": "direct_object"}
COLUMNS = {
    "subject": "Subjects",
    "direct_object": "Direct objects",
    "subject_and_pp": "Subjects, with the PP",
}


def enhanced_arguments(sentence: pparc.Sentence) -> dict[tuple[str, int], set[int]]:
    """By field and head, the words that DEPS gives. Each word is the offset of its start."""
    starts = {str(i): start for i, (start, _) in enumerate(offsets_in_text(sentence), 1)}
    found = defaultdict(set)
    for cells in (line.split("\t") for line in sentence.source.text.splitlines()):
        for arc in cells[8].split("|") if cells[0] in starts else ():
            head, _, relation = arc.partition(":")
            field = FIELDS.get(base_relation(relation))
            if field and head in starts and not relation.endswith(":outer"):
                found[field, starts[head]].add(starts[cells[0]])
    return found


def scores(model: str, split: str) -> dict[str, float]:
    gold = data(f"ewt:{split}")
    given, wanted, right = Counter(), Counter(), Counter()
    listed = pparc.attach_many((sentence.text for sentence in gold), model, language="en")
    for sentence, rows in zip(gold, listed, strict=True):
        arguments = enhanced_arguments(sentence)
        starts = [None, *(start for start, _ in offsets_in_text(sentence))]
        pps = {
            (starts[pp.head], starts[pp.object]) for pp in case_pps(sentence, pparc.Convention())
        }
        wanted["subject_and_pp"] += sum(bool(arguments["subject", head]) for head, _ in pps)
        for pp in rows:
            head = pp.head_offsets[0]
            for field in "subject", "direct_object":
                offsets = getattr(pp, f"{field}_offsets")
                is_right = bool(offsets) and offsets[0] in arguments[field, head]
                given[field] += bool(offsets)
                wanted[field] += bool(arguments[field, head])
                right[field] += is_right
                if field == "subject" and (head, pp.object_offsets[0]) in pps:
                    right["subject_and_pp"] += is_right
    given["subject_and_pp"] = given["subject"]
    return {name: 200 * right[name] / (given[name] + wanted[name]) for name in COLUMNS}


def gold_marks(tree: pparc.Sentence, head: int, noun: int) -> dict[str, bool]:
    """For a PP with this head and object. Negation has a scope, which the rows' own rules find."""
    wanted = RowRequest(("negated",))
    rows = rows_of_trees([tree], [[PP(head, noun, noun)]], wanted, pparc.Convention())
    below = (
        relation
        for above, relation in zip(tree.heads, tree.relations, strict=True)
        if above == head
    )
    is_passive = "Voice=Pass" in tree.morphology[head - 1] or any(
        r.endswith(":pass") for r in below
    )
    return {"negated": any(rows.columns["negated"]), "passive": is_passive}


def mark_scores(model: str, split: str) -> dict[str, float]:
    """Words are matched by their offsets. A row whose head is no gold word has no mark."""
    figures = {}
    for title, name in TREEBANKS.items():
        language = language_of(name)
        gold = list(pparc.in_language((dev_set if split == "dev" else test_set)(name), language))
        given, wanted, right = Counter(), Counter(), Counter()
        listed = pparc.attach_many((tree.text for tree in gold), model, language=language)
        for tree, rows in zip(gold, listed, strict=True):
            positions = {start: i for i, (start, _) in enumerate(offsets_in_text(tree), 1)}
            for pp in rows:
                head, noun = (positions.get(at[0]) for at in (pp.head_offsets, pp.object_offsets))
                marks = (
                    gold_marks(tree, head, noun or head) if head else dict.fromkeys(MARKS, False)
                )
                for mark, is_marked in marks.items():
                    given[mark] += bool(getattr(pp, mark))
                    wanted[mark] += is_marked
                    right[mark] += is_marked and bool(getattr(pp, mark))
        for mark in MARKS:
            figures[f"{title}, `{mark}`"] = 200 * right[mark] / max(given[mark] + wanted[mark], 1)
    return figures


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="*", default=("fast", "balanced", "accurate"))
    arguments.add_argument("--abroad", action="store_true", help="measure negation and voice")
    arguments.add_argument("--dev", action="store_true", help="only print the figures on dev")
    options = arguments.parse_args()
    measure, results, table, columns = scores, RESULTS, "facts", COLUMNS
    if options.abroad:
        titles = [f"{title}, `{mark}`" for title in TREEBANKS for mark in MARKS]
        measure, results, table, columns = (
            mark_scores,
            MARKS_RESULTS,
            "marks",
            {t: t for t in titles},
        )
    if options.dev:
        print({name: measure(name, "dev") for name in options.models})
        return
    for name in options.models:
        results.measure(name, functools.partial(measure, name, "test"))
    rows = [
        [f"`{name}`", *(f"{run[key]:.1f}" for key in columns)]
        for name, run in results.all().items()
    ]
    publish("accuracy.md", table, [["Model", *columns.values()], *rows])


if __name__ == "__main__":
    main()
