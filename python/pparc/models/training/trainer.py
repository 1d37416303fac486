"""Training between the epochs: schedules, early stopping, averaging and checkpoints.

Each epoch is one call into the core's loop, which all models share.
"""

from __future__ import annotations

import hashlib
import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pparc.base.checkpoint import Checkpoint
from pparc.base.errors import InputError, PparcError, warn
from pparc.base.files import StrPath
from pparc.base.modelfile import State
from pparc.base.progress import progress
from pparc.corpus.batch import Indices
from pparc.models.segments import Floats
from pparc.models.training.config import TrainingConfig

if TYPE_CHECKING:
    from pparc._native.models import Network, Objective


class Epoch(NamedTuple):
    """What a callback is told. It stops the training by returning True."""

    number: int
    loss: float
    dev_accuracy: float | None


Callback = Callable[[Epoch], bool | None]


class Cancelled(PparcError):
    """Training on another thread was told to stop."""


class Trainer:
    """Runs the training loops of one fit, and keeps them all in one checkpoint file.

    `run` is the loop of the core's networks. A ranker with a loop of its own takes its seeds from
    `random` and its state from `resume`. It calls `poll` between steps, and `save` and then
    `announce` after each epoch.
    """

    def __init__(
        self,
        seed: int,
        threads: int,
        callback: Callback | None = None,
        checkpoint: StrPath | None = None,
        cancel: threading.Event | None = None,
        data_digest: str = "",
    ) -> None:
        self.seed, self.threads, self._data_digest = seed, threads, data_digest
        self.history: list[Epoch] = []
        self._callback, self._cancel = callback, cancel
        self._checkpoint = Checkpoint(checkpoint)
        self._count = 0

    def random(self) -> np.random.Generator:
        """A new generator, the same each time that this fit is run."""
        self._count += 1
        return np.random.default_rng([self.seed, self._count])

    def resume(self, facts: str) -> State:
        """A loop's state in the `Checkpoint`. `facts` tell it from any with other settings."""
        return self._checkpoint.resume(f"{facts} {self.seed} {self.threads} {self._data_digest}")

    def save(self) -> None:
        """Write every loop's state to the checkpoint, if there is one."""
        self._checkpoint.save()

    def announce(self, epoch: Epoch) -> bool:
        """Tell the callback of an epoch. True means that training is to stop."""
        return bool(self._callback and self._callback(epoch))

    def poll(self, *_: object) -> None:
        """Raise `Cancelled` if another thread has asked for that."""
        if self._cancel is not None and self._cancel.is_set():
            raise Cancelled

    def run(
        self,
        network: Network,
        objective: Objective,
        start: Floats,
        config: TrainingConfig,
        *,
        assess: Callable[[Floats], float] | None = None,
        draw: Callable[[np.random.Generator], Indices] | None = None,
        title: str = "training",
        announce: bool = True,
    ) -> tuple[Floats, Epoch]:
        """The parameters of the epoch that `assess` likes best, or of the last; and that epoch.

        `draw` gives an epoch's examples; by default, all of them shuffled. Unless `announce`, the
        history and the callback hear nothing of this run.
        """
        seed = int(self.random().integers(2**63))
        run = self.resume(self._facts(objective, start, config, seed))
        if not run:
            means, squares = config.initial_state(len(start))
            run.update(parameters=start.copy(), means=means, squares=squares, steps=0, history=[])

        with progress(range(config.epochs), desc=title, unit="epoch") as bar:

            def report(*_: object) -> None:
                self.poll()
                bar.update(0)  # shows that a long epoch is alive

            bar.update(len(run["history"]))
            while "parameters" in run:
                number = len(run["history"]) + 1
                random = np.random.default_rng([seed, number])
                order = (
                    draw(random) if draw else random.permutation(len(objective)).astype(np.int32)
                )
                loss = self._epoch(network, objective, run, config, order, seed, report)
                epoch = _review(run, config, number, loss, assess)
                stop = epoch is None or number == config.epochs
                if epoch is not None:
                    if epoch.dev_accuracy is not None:
                        bar.set_postfix_str(f"dev {epoch.dev_accuracy:.2f}", refresh=False)
                    stop |= number - run["best_epoch"] >= (config.patience or math.inf)
                if stop:
                    _finish(run)
                self.save()
                if announce and epoch is not None and self.announce(epoch):
                    _finish(run)
                bar.update()
        history = [Epoch(*epoch) for epoch in run["history"]]
        self.history += history if announce else []
        return run["best"], history[run["best_epoch"] - 1]

    def close(self) -> None:
        """The fit is done, so its checkpoint is of no more use."""
        self._checkpoint.remove()

    def _epoch(
        self,
        network: Network,
        objective: Objective,
        run: State,
        config: TrainingConfig,
        order: Indices,
        seed: int,
        report: Callable[..., None],
    ) -> float:
        self.poll()
        rates = config.rates(run["steps"], -(-len(order) // config.batch_size))
        loss = objective.train_epoch(
            run["parameters"],
            run["means"],
            run["squares"],
            order=order,
            batch_size=config.batch_size,
            rates=rates,
            block_rates=np.array(
                [config.block_rates.get(b, 1) for b in network.blocks], np.float32
            ),
            optimiser="sgd" if config.optimiser == "fobos" else config.optimiser,
            l2=config.l2,
            nuclear=config.nuclear,
            prox_every=config.prox_every,
            steps_before=run["steps"],
            seed=seed,
            threads=self.threads,
            report=report,
        )
        run["steps"] += len(rates)
        return loss / len(order)

    def _facts(self, objective: Objective, start: Floats, config: TrainingConfig, seed: int) -> str:
        """The loss on a sample tells this run from one with other vectors or dropout."""
        if self._checkpoint.path is None:
            return ""
        sample = np.linspace(0, len(objective) - 1, 200).astype(np.int32)
        loss, _ = objective.gradient(start + np.float32(0.01), sample)
        return f"{config} {seed} {len(objective)} {loss} {hashlib.sha256(start.data).hexdigest()}"


def _finish(run: State) -> None:
    for name in ("parameters", "means", "squares", "mean"):
        run.pop(name, None)


def _review(
    run: State,
    config: TrainingConfig,
    number: int,
    loss: float,
    assess: Callable[[Floats], float] | None,
) -> Epoch | None:
    """Score the epoch that has just ended, and keep it if it is the best. None if it diverged."""
    if not (math.isfinite(loss) and np.isfinite(run["parameters"]).all()):
        finding = f"training diverged in epoch {number}"
        if number == 1:
            raise InputError(finding, "lower the learning rate")
        warn(f"{finding}; keeping epoch {run['best_epoch']}")
        return None
    current = run["parameters"].copy()
    if config.average:
        past = min(config.average, 1 - 1 / number)
        current = run["mean"] = past * run.get("mean", current) + (1 - past) * current
    epoch = Epoch(number, loss, assess(current) if assess else None)
    score = epoch.dev_accuracy or 0.0
    if score >= run.get("best_score", 0.0):
        run.update(best=current, best_score=score, best_epoch=number)
    run["history"].append(epoch)
    return epoch
