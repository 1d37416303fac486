"""The data that the rows share, and what the twins of all three models have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

import pparc
from common import cached_model, data, vectors
from pparc.corpus.named.datasets import resolve
from pparc.loading.files import DATA
from pparc.models.neural.inputs import Table
from pparc.models.neural.weights import Weights
from pparc.models.training.config import TrainingConfig
from speed.race import Absent

ADAM_DECAYS = (0.9, 0.98)


@dataclass(eq=False)
class Setting:
    """The command's options."""

    quick: bool
    clock: Callable[[], float]
    work: Path
    temporary: Path
    word_vectors: str | None
    parser: str
    first_order: str | None
    accurate: str
    spacy_small: str
    spacy_python: str | None
    stream_words: int

    @cached_property
    def vectors(self) -> pparc.Vectors:
        if self.word_vectors:
            return vectors(resolve(self.word_vectors))
        words = sorted({*self.tuples.words, *(w for s in data("ewt:train") for w in s.words)})
        return pparc.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 100)))

    @cached_property
    def tuples(self) -> pparc.Instances:
        return data("belinkov-en:train")[: 4_000 if self.quick else None]

    def sentences(self, part: str, count: int | None, quick: int) -> list[pparc.Sentence]:
        """Sentences from all over a part of EWT, which is sorted by genre."""
        everything = data(f"ewt:{part}")
        count = quick if self.quick else count or len(everything)
        return everything[:: max(len(everything) // count, 1)][:count]

    def trained_parser(self, order: int, count: int | None) -> Path:
        train = self.sentences("train", count, 200)
        path = self.work / "speed" / f"order-{order}-{len(train)}.pparc"
        cached_model(path, lambda: pparc.Parser(order=order, epochs=4).fit(train))
        return path


def present(model: str) -> str:
    """The name of a model file or a bundled model, if it is there."""
    if not (Path(model).is_file() or (DATA / f"{model}.pparc").is_file()):
        raise Absent(f"there is no model {model}")
    return model


def our_epoch(
    objective: Any, start: Weights, config: TrainingConfig, order: np.ndarray
) -> Callable[[int], np.ndarray]:
    """One epoch of the core's loop, from the same weights each time. It returns the new ones."""

    def run(threads: int) -> np.ndarray:
        values = start.values.copy()
        objective.train_epoch(
            values,
            *config.initial_state(len(values)),
            order=order,
            batch_size=config.batch_size,
            rates=config.rates(0, len(cut(order, config.batch_size))),
            block_rates=np.ones(len(start.network.blocks), np.float32),
            optimiser="sgd" if config.optimiser == "fobos" else config.optimiser,
            l2=config.l2,
            nuclear=config.nuclear,
            prox_every=config.prox_every,
            steps_before=0,
            seed=0,
            threads=threads,
        )
        return values

    return run


def adamw_epoch(
    parameters: list[torch.Tensor],
    config: TrainingConfig,
    batches: list[Any],
    backward: Callable[[Any], Any],
) -> Callable[[int], None]:
    """The same in PyTorch. `backward(batch)` leaves the gradients of the batch's mean loss."""
    start = [parameter.detach().clone() for parameter in parameters]

    def run(_: int) -> None:
        optimiser = torch.optim.AdamW(
            parameters, betas=ADAM_DECAYS, weight_decay=config.l2, fused=True
        )
        for batch, rate in zip(batches, config.rates(0, len(batches)).tolist(), strict=True):
            optimiser.param_groups[0]["lr"] = rate
            optimiser.zero_grad()
            backward(batch)
            optimiser.step()
        with torch.no_grad():
            for parameter, values in zip(parameters, start, strict=True):
                parameter.copy_(values)

    return run


def uncached(data: pparc.Instances) -> pparc.Instances:
    """A copy that has to gather its words and tags from the sentences again."""
    return replace(data, sentences=list(data.sentences))


def shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count).astype(np.int32)


def cut(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def runs(offsets: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The members of some runs: their indices, their run's place in `chosen`, their own in it."""
    counts = offsets[chosen + 1] - offsets[chosen]
    owners = np.repeat(np.arange(len(chosen)), counts)
    places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    return offsets[chosen][owners] + places, owners, places


def with_unknown(table: Table) -> tuple[torch.Tensor, np.ndarray]:
    """The vectors with a last row of zeros, and each word's row."""
    matrix = torch.nn.functional.pad(torch.from_numpy(table.table), (0, 0, 0, 1))
    return matrix, table.rows % len(matrix)


def longs(array: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.array(array, np.int64))
