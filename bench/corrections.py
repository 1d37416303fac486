"""Correct up to 100 of a model's errors on half of EWT dev, and measure the other half.

python bench/corrections.py [MODEL]

The halves are alternate runs of 50 sentences, and each takes its turn. The rows of `attach` get
their gold heads, and go through `pparc train --from` as a user's would: once with the corrected
rows alone, and once among the rows that were already right. The table goes into docs/training.md.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from operator import ne
from pathlib import Path

import pparc
from common import Results, data, publish
from pparc.attaching.texts import iter_phrases
from pparc.catalogue.stored import BUNDLED
from pparc.cli.main import main as command
from pparc.corpus.conventions import case_pps
from pparc.loading.model_choice import ModelChoice

CORRECTIONS = 100
RESULTS = Results("corrections")


def rows(model: pparc.Model, half: list[pparc.Sentence]) -> Iterator[tuple[dict, bool]]:
    """Each row whose PP is in the gold tree, with its gold head; and whether that is an edit."""
    for gold in half:
        heads = {pp.object: pp.head for pp in case_pps(gold, model.convention)}
        for pp in iter_phrases(ModelChoice(model), [pparc.Sentence(gold.words)], 0.0):
            head = heads.get(pp.attachment.object)
            if head and head != pp.attachment.preposition:
                edit = {"head": gold.words[head - 1], "head_position": head}
                yield pp.as_dict() | edit, head != pp.attachment.head


def is_right(model: pparc.Model, row: dict) -> bool:
    listed = iter_phrases(ModelChoice(model), [pparc.Sentence(row["sentence_words"])], 0.0)
    wanted = row["head_position"], row["object_position"]
    return any((pp.attachment.head, pp.attachment.object) == wanted for pp in listed)


def trial(name: str, half: list, other: list, keep_right: bool) -> dict[str, float]:
    model, given, edited = pparc.load_model(name), [], []
    for row, is_edit in rows(model, half):
        if len(edited) < CORRECTIONS and (is_edit or keep_right):
            given.append(row)
            edited += [row] * is_edit
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "rows.jsonl"), Path(folder, "corrected.pparc")
        path.write_text("".join(json.dumps(row) + "\n" for row in given))
        # Naming a dev set spares the command its trial run, and does not change the model.
        command(["train", str(path), "--dev", str(path), "--from", name, "-o", str(output), "-q"])
        corrected, size = pparc.load_model(output), output.stat().st_size
    bare = [pparc.Sentence(gold.words) for gold in other]
    return {
        "corrections": len(edited),
        "right": sum(is_right(corrected, row) for row in edited),
        "f1_before": pparc.evaluate_from_text(model, other).f1,
        "f1_after": pparc.evaluate_from_text(corrected, other).f1,
        "other_sentences_changed": sum(map(ne, model.attach(bare), corrected.attach(bare))),
        "other_sentences": len(other),
        "bytes": size,
    }


def write_table() -> None:
    cells = (
        *("{right} of {corrections}", "{other_sentences_changed} of {other_sentences:,}"),
        *("{f1_before:.1f} → {f1_after:.1f}", "{bytes:,}"),
    )
    table = [
        ["Model", "Corrections learnt", "Other sentences changed", "F1 on the other half", "Bytes"]
    ]
    for name in BUNDLED:
        for run in RESULTS.over_seeds(f"{name}/edited rows"):
            table.append([f"`{name}`", *(cell.format_map(run) for cell in cells)])
    publish("training.md", "corrections", table)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", nargs="?", default="fast")
    name, dev = arguments.parse_args().model, data("ewt:dev")
    halves = [[s for i, s in enumerate(dev) if i // 50 % 2 == k] for k in (0, 1)]
    for k, keep_right in ((0, False), (1, False), (0, True), (1, True)):
        key = f"{name}/{'all rows' if keep_right else 'edited rows'}/{k}"
        given = name, halves[k], halves[1 - k], keep_right
        RESULTS.measure(key, partial(trial, *given), again=True)
    write_table()


if __name__ == "__main__":
    main()
