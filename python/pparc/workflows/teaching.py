"""Writing down a strong model's decisions on plain text, for a weaker model to learn from."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from pparc.base.arguments import checked
from pparc.base.errors import InputError
from pparc.base.files import StrPath, atomic_write, check_writable
from pparc.base.progress import note, progress
from pparc.corpus.batch import iter_checked
from pparc.corpus.sentence import Sentence, batches
from pparc.models.model import Model
from pparc.models.stored import as_model
from pparc.models.training.distillation import taught_records
from pparc.workflows.loading import able_to_tag

_BATCH_WORDS = 5_000  # the most that an interruption can cost


@checked
def teach(model: Model | StrPath, sentences: Iterable[Sentence], path: StrPath) -> int:
    """Write the model's decisions for `read_taught`, and give the number of PPs.

    Work collects in `PATH.partial`. If that exists, teaching goes on from where it stopped.

    Args:
        model: The teacher: a model, its file, or the name of a bundled one.
        sentences: The text, with or without tags.
        path: Where to write; a name that ends in .gz is compressed.

    Example:
        >>> pparc.teach("accurate", pparc.tokenize(text), "taught.jsonl")
    """
    model, stream = able_to_tag(as_model(model), filter(len, iter_checked(sentences)))
    check_writable(path)
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        with atomic_write(path, "wb") as pipe:
            return _append(model, stream, pipe)
    partial = Path(f"{os.fspath(path)}.partial")
    with atomic_write(path, "wb") as whole, partial.open("a+b") as file:
        count = _skip_done(model, stream, file, partial) + _append(model, stream, file)
        file.seek(0)
        shutil.copyfileobj(file, whole)
    partial.unlink()
    return count


def _append(model: Model, sentences: Iterator[Sentence], file: IO[bytes]) -> int:
    count = 0
    for batch in batches(progress(sentences, desc="teaching", unit="sentence"), _BATCH_WORDS):
        decisions = model.decide(batch, heads=model.knows_heads, trees=model.knows_heads)
        lines = (json.dumps(record, separators=(",", ":")) for record in taught_records(decisions))
        file.write("".join(f"{line}\n" for line in lines).encode())
        file.flush()
        count += len(decisions.instances)
    return count


def _skip_done(model: Model, sentences: Iterator[Sentence], file: IO[bytes], path: Path) -> int:
    """Consume the sentences that the file has, drop any cut line, and count the file's PPs."""
    file.seek(0)
    count = size = 0
    for number, line in enumerate(file, 1):
        if not line.endswith(b"\n"):
            break
        sentence = next(sentences, None)
        try:
            record = json.loads(line)
            is_ours = sentence is not None and record["words"] == sentence.words
            if is_ours and sentence and not count and record["pps"]:
                is_ours = _agrees(model, sentence, record["pps"])
        except (ValueError, LookupError, TypeError):
            is_ours = False
        if not is_ours:
            finding = "this is unfinished teaching of another text or by another model"
            raise InputError(finding, "delete it, or choose another output", path, number)
        count, size = count + len(record["pps"]), size + len(line)
    if size:
        note(f"resuming after {count:,} PPs")
    file.truncate(size)
    return count


def _agrees(model: Model, sentence: Sentence, pps: list[dict[str, list[float]]]) -> bool:
    (again,) = taught_records(model.decide([sentence]))
    old, new = ([weight for pp in some for weight in pp["weights"]] for some in (pps, again["pps"]))
    return len(old) == len(new) and all(abs(a - b) < 0.01 for a, b in zip(old, new, strict=True))
