"""Running the lower layers of a frozen transformer over sentences that are already words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, require
from pparc.vectors.encoders.hub import REMEDY, Pretrained

# Large enough for matrix products to reach full rate, small enough for Ctrl-C to be prompt.
BATCH_SUBWORDS = {"cpu": 1024, "cuda": 16384}
# Attention is quadratic, and far context says little about a PP.
MAX_WINDOW = 512


class SubwordWindow(NamedTuple):
    """Pieces [start, stop) are read together; the states of [first, last) are kept."""

    start: int
    stop: int
    first: int
    last: int


def windows(length: int, size: int) -> list[SubwordWindow]:
    """Cover `length` subwords so that each has a quarter window of context on both sides."""
    margin = size // 4
    found, first = [], 0
    while first < length:
        start = max(0, min(first - margin, length - size))
        stop = min(length, start + size)
        last = stop if stop == length else stop - margin
        found.append(SubwordWindow(start, stop, first, last))
        first = last
    return found


def read_config(source: Pretrained) -> Any:
    """The encoder's sizes, as transformers has them. Its weights are not loaded."""
    transformers = require("transformers", "encoder")
    with _loading(source):
        config = transformers.AutoConfig.from_pretrained(source.name, **_options(source))
        if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
            raise InputError(
                f"{source.name} is a {config.model_type} model, not a text encoder", REMEDY
            )
        _cut(config, config.num_hidden_layers)
    return config


def _cut(config: Any, layers: int) -> None:
    """Make a configuration that of its first layers, with each list that has an entry a layer."""
    total = config.num_hidden_layers
    try:
        config.num_hidden_layers = layers
    except NotImplementedError:  # Funnel, whose inner layers have fewer states than subwords
        raise ValueError(f"a {config.model_type} model cannot be read at a chosen layer") from None
    for key in ("attention_window", "layer_types"):
        if isinstance(values := vars(config).get(key), list) and len(values) == total:
            setattr(config, key, values[:layers])


class FrozenTransformer:
    """Layers 1 to `layer` of a checkpoint, on a GPU if PyTorch has one."""

    def __init__(
        self, source: Pretrained, layer: int, precision: str, skip_final_norm: bool
    ) -> None:
        self._is_halved = precision == "bfloat16"
        self._torch = require("torch", "encoder")
        transformers = require("transformers", "encoder")
        name, config, options = source.name, read_config(source), _options(source)
        with _loading(source):
            _cut(config, layer)
            model, report = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=self._torch.float32, output_loading_info=True, **options
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, **options
            )
        missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
        if missing:
            raise InputError(f"{name} has no weights for {missing[0]}", REMEDY)
        self._device = "cuda" if self._torch.cuda.is_available() else "cpu"
        self._model = model.to(self._device).eval()
        self._dim = config.hidden_size

        probe = self._tokenizer("a", return_special_tokens_mask=True)
        inside = np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._opening = probe["input_ids"][: inside[0]]
        self._closing = probe["input_ids"][inside[-1] + 1 :]
        # RoBERTa's family spends two of its positions on padding. XLNet has no limit, and says -1.
        positions = getattr(config, "max_position_embeddings", -1) - 2
        limit = min(MAX_WINDOW, self._tokenizer.model_max_length)
        limit = min(limit, positions) if positions > 0 else limit
        self._window = limit - len(self._opening) - len(self._closing)
        with _loading(source):  # A model that needs more than subwords fails in this trial.
            last_norm = self._last_norm(probe["input_ids"][inside[0]])
        is_in_a_layer = any(part.isdigit() for part in last_norm.split("."))
        if skip_final_norm and last_norm and not is_in_a_layer:
            self._model.set_submodule(last_norm, self._torch.nn.Identity())

    def _last_norm(self, subword: int) -> str:
        """The name of the normalisation that runs last, which each family chooses for itself."""
        names = {m: name for name, m in self._model.named_modules() if "Norm" in type(m).__name__}
        called = [""]
        with ExitStack() as hooks:
            for norm in names:
                hook = norm.register_forward_hook(lambda module, *_: called.append(names[module]))
                hooks.callback(hook.remove)
            self._run([[subword]])
        return called[-1]

    def encode(
        self, sentences: Sequence[Sequence[str]]
    ) -> Iterator[dict[int, NDArray[np.float16]]]:
        """Batch after batch, each finished sentence's index and (words, dim) states."""
        subwords_of = self._split(list({word for words in sentences for word in words}))
        subwords = [
            [subword for word in words for subword in subwords_of[word]] for words in sentences
        ]
        jobs = [
            (index, window)
            for index, ids in enumerate(subwords)
            for window in windows(len(ids), self._window)
        ]
        # The sort is stable and a sentence's windows are equally long, so they stay in order.
        jobs.sort(key=lambda job: job[1].stop - job[1].start)
        parts: dict[int, list[NDArray[np.float32]]] = {}
        for batch in self._batches(jobs):
            hidden = self._run([subwords[index][span.start : span.stop] for index, span in batch])
            finished = {}
            for states, (index, span) in zip(hidden, batch, strict=True):
                kept = states[span.first - span.start : span.last - span.start]
                parts.setdefault(index, []).append(kept)
                if span.last == len(subwords[index]):
                    counts = np.array([len(subwords_of[word]) for word in sentences[index]])
                    finished[index] = _pool(np.concatenate(parts.pop(index)), counts)
            yield finished

    def _split(self, words: list[str]) -> dict[str, list[int]]:
        """Each word's subwords: at least one, and never a special token that the word spells."""
        special = set(self._tokenizer.all_special_ids) - {self._tokenizer.unk_token_id}
        unknown = [self._tokenizer.unk_token_id or 0]
        subwords_of = {}
        for word, ids in zip(words, self._tokenize(words), strict=True):
            if not special.isdisjoint(ids):  # XLM-R's vocabulary has `<s>` as an ordinary subword.
                ids = [i for i in self._tokenize([" ".join(word)])[0] if i not in special]
            subwords_of[word] = ids or unknown
        return subwords_of

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        subwords: list[list[int]] = self._tokenizer(
            [text.encode("utf-8", "replace").decode() for text in texts],
            add_special_tokens=False,
            split_special_tokens=True,
            truncation=True,
            max_length=self._window,
        )["input_ids"]
        return subwords

    def _batches(
        self, jobs: list[tuple[int, SubwordWindow]]
    ) -> Iterator[list[tuple[int, SubwordWindow]]]:
        batch: list[tuple[int, SubwordWindow]] = []
        for index, window in jobs:
            width = window.stop - window.start + len(self._opening) + len(self._closing)
            if batch and (len(batch) + 1) * width > BATCH_SUBWORDS[self._device]:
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


def _options(source: Pretrained) -> dict[str, Any]:
    return {"trust_remote_code": False, "revision": source.commit}


@contextmanager
def _loading(source: Pretrained) -> Iterator[None]:
    """Quietens the report on the layers that are left out on purpose."""
    logging = require("transformers", "encoder").logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with source.loading():
            yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
