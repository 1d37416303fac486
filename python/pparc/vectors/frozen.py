"""Running the lower layers of a frozen transformer over sentences that are already words."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, require

# Large enough for matrix products to reach full rate, small enough for Ctrl-C to be prompt.
BATCH_PIECES = {"cpu": 1024, "cuda": 16384}
# Attention is quadratic, and far context says little about a PP.
MAX_WINDOW = 512
_REMEDY = "give the name of a text encoder on the Hugging Face hub, or a folder that holds one"


class EncoderShape(NamedTuple):
    """`revision` is the hub's commit, or for a folder a digest of its weights."""

    revision: str
    layers: int
    dim: int


class Window(NamedTuple):
    """Pieces [start, stop) are read together; the states of [first, last) are kept."""

    start: int
    stop: int
    first: int
    last: int


def windows(length: int, size: int) -> list[Window]:
    """Cover `length` pieces so that each has a quarter window of context on both sides."""
    margin = size // 4
    found, first = [], 0
    while first < length:
        start = max(0, min(first - margin, length - size))
        stop = min(length, start + size)
        last = stop if stop == length else stop - margin
        found.append(Window(start, stop, first, last))
        first = last
    return found


def describe(name: str, revision: str | None) -> EncoderShape:
    """Pin a checkpoint and read its shape, without loading its weights."""
    transformers = require("transformers", "encoder")
    with _loading(name):
        if Path(name).is_dir():
            pinned = _digest(Path(name))
            if revision not in (None, pinned):
                raise InputError(
                    f"holds other weights than those of revision {revision}",
                    "restore that encoder, or train the model again with this one",
                    name,
                )
        else:
            hub = require("huggingface_hub", "encoder")
            pinned = Path(hub.hf_hub_download(name, "config.json", revision=revision)).parent.name
        config = transformers.AutoConfig.from_pretrained(name, **_source(name, pinned))
    if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
        raise InputError(f"{name} is a {config.model_type} model, not a text encoder", _REMEDY)
    return EncoderShape(pinned, config.num_hidden_layers, config.hidden_size)


class FrozenTransformer:
    """Layers 1 to `layer` of a checkpoint, on a GPU if PyTorch has one."""

    def __init__(self, name: str, revision: str, layer: int, precision: str) -> None:
        self._is_halved = precision == "bfloat16"
        self._torch = require("torch", "encoder")
        transformers = require("transformers", "encoder")
        describe(name, revision)  # a folder may have changed since it was pinned
        source = _source(name, revision)
        with _loading(name):
            config = transformers.AutoConfig.from_pretrained(name, **source)
            config.num_hidden_layers = layer
            model, report = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=self._torch.float32, output_loading_info=True, **source
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, **source
            )
        missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
        if missing:
            raise InputError(f"{name} has no weights for {missing[0]}", _REMEDY)
        self._device = "cuda" if self._torch.cuda.is_available() else "cpu"
        self._model = model.to(self._device).eval()
        self._dim = config.hidden_size

        probe = self._tokenizer("a", return_special_tokens_mask=True)
        inside = np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._opening = probe["input_ids"][: inside[0]]
        self._closing = probe["input_ids"][inside[-1] + 1 :]
        # RoBERTa's family spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", MAX_WINDOW + 2) - 2
        limit = min(MAX_WINDOW, self._tokenizer.model_max_length, positions)
        self._window = limit - len(self._opening) - len(self._closing)

    def encode(
        self, sentences: Sequence[Sequence[str]]
    ) -> Iterator[dict[int, NDArray[np.float16]]]:
        """Batch after batch, each finished sentence's index and (words, dim) states."""
        pieces_of = self._split(list({word for words in sentences for word in words}))
        pieces = [[piece for word in words for piece in pieces_of[word]] for words in sentences]
        jobs = [
            (index, window)
            for index, ids in enumerate(pieces)
            for window in windows(len(ids), self._window)
        ]
        # The sort is stable and a sentence's windows are equally long, so they stay in order.
        jobs.sort(key=lambda job: job[1].stop - job[1].start)
        parts: dict[int, list[NDArray[np.float32]]] = {}
        for batch in self._batches(jobs):
            hidden = self._run([pieces[index][span.start : span.stop] for index, span in batch])
            finished = {}
            for states, (index, span) in zip(hidden, batch, strict=True):
                kept = states[span.first - span.start : span.last - span.start]
                parts.setdefault(index, []).append(kept)
                if span.last == len(pieces[index]):
                    counts = np.array([len(pieces_of[word]) for word in sentences[index]])
                    finished[index] = _pool(np.concatenate(parts.pop(index)), counts)
            yield finished

    def _split(self, words: list[str]) -> dict[str, list[int]]:
        """Each word's pieces: at least one, and never a special token that the word spells."""
        split = self._tokenizer(
            [word.encode("utf-8", "replace").decode() for word in words],
            add_special_tokens=False,
            split_special_tokens=True,
            truncation=True,
            max_length=self._window,
        )["input_ids"]
        unknown = [self._tokenizer.unk_token_id or 0]
        return {word: ids or unknown for word, ids in zip(words, split, strict=True)}

    def _batches(self, jobs: list[tuple[int, Window]]) -> Iterator[list[tuple[int, Window]]]:
        batch: list[tuple[int, Window]] = []
        for index, window in jobs:
            width = window.stop - window.start + len(self._opening) + len(self._closing)
            if batch and (len(batch) + 1) * width > BATCH_PIECES[self._device]:
                yield batch
                batch = []
            batch.append((index, window))
        if batch:
            yield batch

    def _run(self, rows: list[list[int]]) -> NDArray[np.float32]:
        """The states of rows sorted by length, without those of the opening tokens."""
        rows = [self._opening + row + self._closing for row in rows]
        ids = np.full((len(rows), len(rows[-1])), self._tokenizer.pad_token_id or 0)
        mask = np.arange(ids.shape[1]) < np.array([len(row) for row in rows])[:, None]
        ids[mask] = np.concatenate(rows)
        torch = self._torch
        with torch.inference_mode(), torch.autocast(self._device, torch.bfloat16, self._is_halved):
            output = self._model(
                input_ids=torch.as_tensor(ids, dtype=torch.long, device=self._device),
                attention_mask=torch.as_tensor(mask, dtype=torch.long, device=self._device),
            )
        return np.asarray(output.last_hidden_state[:, len(self._opening) :].float().cpu())


def _pool(states: NDArray[np.float32], counts: NDArray[np.int64]) -> NDArray[np.float16]:
    means = np.add.reduceat(states, np.cumsum(counts) - counts) / counts[:, None].astype(np.float32)
    largest = float(np.finfo(np.float16).max)
    return np.asarray(means.clip(-largest, largest), dtype=np.float16)


def _source(name: str, revision: str) -> dict[str, Any]:
    return {"trust_remote_code": False} | ({} if Path(name).is_dir() else {"revision": revision})


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")]):
        with path.open("rb") as weights:
            while block := weights.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:40]


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Quieten the report on the layers left out on purpose, and put failures in our terms."""
    logging = require("transformers", "encoder").logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the encoder {name} ({reason})", _REMEDY) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
