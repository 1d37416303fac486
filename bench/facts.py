"""Subjects and direct objects, from raw text, against EWT's enhanced graphs.

It writes a table of docs/accuracy.md, which defines the figures.
"""

import argparse
import functools
from collections import Counter, defaultdict

import pparc
from common import Results, data, publish
from pparc.corpus.conventions import base_relation, case_pps
from pparc.corpus.multiword import offsets_in_text

RESULTS = Results("facts")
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


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="*", default=("fast", "balanced", "accurate"))
    arguments.add_argument("--dev", action="store_true", help="only print the figures of EWT dev")
    options = arguments.parse_args()
    if options.dev:
        print({name: scores(name, "dev") for name in options.models})
        return
    for name in options.models:
        RESULTS.measure(name, functools.partial(scores, name, "test"))
    rows = [
        [f"`{name}`", *(f"{run[key]:.1f}" for key in COLUMNS)]
        for name, run in RESULTS.all().items()
    ]
    publish("accuracy.md", "facts", [["Model", *COLUMNS.values()], *rows])


if __name__ == "__main__":
    main()
