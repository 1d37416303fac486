"""How often `attach` gives the right role, from raw text. It writes a table of docs/accuracy.md.

Accuracy is over the labelled prepositions for which a row is listed. In STREUSLE, only those that
are `case` words of the gold tree count.
"""

import argparse
import functools
from collections.abc import Iterable, Iterator

import numpy as np

import pparc
import supersenses
from common import Results, publish
from pparc.corpus.multiword import offsets_in_text
from pparc.corpus.roles import ROLE_OF, gold_supersenses
from pparc.evaluation.reliability import calibration_error, reliability
from streusle import ewt_with_supersenses

RESULTS = Results("roles")
ENGLISH = ("accurate", "balanced", "fast")
COLUMNS = {
    ("test", "role"): "Role",
    ("test", "supersense"): "Supersense",
    ("test", "time"): "F1 of `time`",
    ("test", "place"): "F1 of `place`",
    ("test", "calibration_error"): "Calibration error",
    ("other", "role"): "Role, other text",
}

Labelled = tuple[str, dict[int, str]]  # a text, and supersenses by where their preposition starts
Pair = tuple[pparc.Phrase | pparc.Attachment, str]  # an answer, and the right supersense


def streusle(split: str) -> Iterator[Labelled]:
    for sentence in ewt_with_supersenses(split):
        if labels := dict(gold_supersenses(sentence)):
            offsets, relations = offsets_in_text(sentence), sentence.relations
            cases = (word for word in labels if relations[word - 1] == "case")
            yield sentence.text, {offsets[word - 1][0]: labels[word] for word in cases}


def from_text(model: pparc.Model, labelled: Iterable[Labelled]) -> list[Pair]:
    texts, labels = zip(*labelled, strict=True)
    return [
        (pp, own[pp.preposition_offsets[0]])
        for pps, own in zip(pparc.attach_many(texts, model, language="en"), labels, strict=True)
        for pp in pps
        if pp.preposition_offsets[0] in own
    ]


def from_words(model: pparc.Model, sentences: list[pparc.Sentence]) -> list[Pair]:
    found = model.attach(pparc.Sentence(sentence.words) for sentence in sentences)
    return [
        (pp, own[pp.preposition])
        for pps, own in zip(found, map(dict, map(gold_supersenses, sentences)), strict=True)
        for pp in pps
        if pp.preposition in own and pp.object_probability >= model.pp_threshold
    ]


def scores(pairs: list[Pair]) -> dict[str, float]:
    found, wanted = np.array([(pp.role, ROLE_OF[name]) for pp, name in pairs]).T
    is_right = found == wanted
    bins = reliability([pp.role_probability for pp, _ in pairs], is_right.tolist())

    def f1(role: str) -> float:
        return (
            200 * is_right[found == role].sum() / np.count_nonzero([found == role, wanted == role])
        )

    return {
        "pps": len(pairs),
        "role": 100 * is_right.mean(),
        "supersense": 100 * np.mean([pp.supersense == name for pp, name in pairs]),
        "time": f1("time"),
        "place": f1("place"),
        "calibration_error": calibration_error(bins),
    }


def measure(name: str) -> dict[str, dict[str, float]]:
    model = pparc.load_model(name, threads=1)
    if name in ENGLISH:
        other = from_text(model, supersenses.paragraphs("dev"))
    else:
        other = from_words(model, list(supersenses.in_other_languages()))
    return {"test": scores(from_text(model, streusle("test"))), "other": scores(other)}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="*", default=(*ENGLISH, "multilingual"))
    for name in arguments.parse_args().models:
        RESULTS.measure(name, functools.partial(measure, name))
    rows = [
        [f"`{name}`", *(f"{run[part][key]:.1f}" for part, key in COLUMNS)]
        for name, run in RESULTS.all().items()
    ]
    publish("accuracy.md", "roles", [["Model", *COLUMNS.values()], *rows])


if __name__ == "__main__":
    main()
