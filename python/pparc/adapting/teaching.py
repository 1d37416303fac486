"""Writing down a strong model's decisions on plain text, for a weaker model to learn from."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from pparc.base.errors import InputError
from pparc.base.files import StrPath, atomic_write, check_writable
from pparc.base.modelfile import content_checksum
from pparc.base.progress import note, progress
from pparc.catalogue.stored import as_model
from pparc.corpus.batch import iter_checked
from pparc.corpus.sentence import Sentence, batches
from pparc.loading.files import able_to_tag
from pparc.models.model import Model
from pparc.models.training.distillation import taught_records

_BATCH_WORDS = 5_000  # An interruption loses at most one batch of this many words.


def teach(
    model: Model | StrPath, sentences: Iterable[Sentence], path: StrPath, *, states: bool = False
) -> int:
    """Write the model's decisions for `read_taught`, and give the number of PPs.

    Work collects in `PATH.partial`. If that exists, teaching goes on from where it stopped.

    Args:
        model: The teacher: a model, its file, or the name of a bundled one.
        sentences: The text, with or without tags.
        path: Where to write; a name that ends in .gz is compressed.
        states: Also write each word's vector, which a transformer student learns to match. The
            teacher must be an analyser.

    Example:
        >>> pparc.teach("accurate", pparc.tokenize(text), "taught.jsonl")
    """
    model, stream = able_to_tag(as_model(model), filter(len, iter_checked(sentences)))
    check_writable(path)
    if states:
        model.states([])  # A model that has none refuses before any file is made.
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        with atomic_write(path, "wb") as pipe:
            return _append(model, stream, pipe, states)
    partial = Path(f"{os.fspath(path)}.partial")
    with atomic_write(path, "wb") as output, partial.open("a+b") as file:
        teacher = f"{content_checksum([model.predictor, model.pp_threshold, states])}\n".encode()
        count = _skip_done(teacher, stream, file, partial) + _append(model, stream, file, states)
        file.seek(len(teacher))
        shutil.copyfileobj(file, output)
    partial.unlink()
    return count


def _append(model: Model, sentences: Iterator[Sentence], file: IO[bytes], states: bool) -> int:
    count = 0
    for batch in batches(progress(sentences, desc="teaching", unit="sentence"), _BATCH_WORDS):
        parses = model.knows_heads
        decisions = model.decide(
            batch, heads=parses, trees=parses, morphology=parses, states=states
        )
        lines = (json.dumps(record, separators=(",", ":")) for record in taught_records(decisions))
        file.write("".join(f"{line}\n" for line in lines).encode())
        file.flush()
        count += len(decisions.instances)
    return count


def _skip_done(teacher: bytes, sentences: Iterator[Sentence], file: IO[bytes], path: Path) -> int:
    """Consume the sentences that the file has, drop any cut line, and count the file's PPs.

    The file's first line is the checksum of its teacher.
    """
    remedy = "delete it, or choose another output"
    file.seek(0)
    if not teacher.startswith(first := file.readline()):
        raise InputError(
            "this is unfinished teaching by another model, or with other options", remedy, path, 1
        )
    file.write(teacher[len(first) :])
    file.seek(size := len(teacher))
    count = 0
    for number, line in enumerate(file, 2):
        if not line.endswith(b"\n"):
            break
        sentence = next(sentences, None)
        try:
            record = json.loads(line)
            is_ours = sentence is not None and record["words"] == sentence.words
            count, size = count + len(record["pps"]), size + len(line)
        except (ValueError, LookupError, TypeError):
            is_ours = False
        if not is_ours:
            raise InputError("this is unfinished teaching of another text", remedy, path, number)
    if count:
        note(f"resuming after {count:,} PPs")
    file.truncate(size)
    return count
