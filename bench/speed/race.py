"""Timing several implementations of one piece of work, in turns."""

import contextlib
import ctypes
import json
import os
import statistics
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from pparc.base.resources import peak_megabytes
from speed import worker

Figures = dict[str, Any]

_GEMM_SIZE, _GEMM_CALLS = 768, 4
_SETTLING_SECONDS = 0.03  # OpenMP's threads spin for a while after their work


class Absent(Exception):
    """Something that a row needs is not installed."""


@dataclass
class Runner:
    """`work(threads)` does `amount` units of the race's work."""

    name: str
    work: Callable[[int], object]
    amount: int
    threads: Sequence[int] = (1, 2)

    def seconds(self, threads: int, clock: Callable[[], float]) -> float:
        start = clock()
        self.work(threads)
        return clock() - start

    def megabytes(self) -> float | None:
        """How far a first run raises this process's resident memory. Linux only."""
        before = None
        with contextlib.suppress(OSError, AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")
            before = peak_megabytes()
        self.work(1)
        return None if before is None else peak_megabytes() - before


class Process:
    """A job of `worker.py`. Its libraries get one thread."""

    def __init__(self, job: str, *arguments: object, python: str = sys.executable) -> None:
        limits = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}
        self.job, self.last = job, {}
        self._process = subprocess.Popen(
            [python, worker.__file__, job, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | limits,
            text=True,
        )
        weakref.finalize(self, self._process.communicate)

    def __call__(self, threads: int) -> Figures:
        print(threads, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            raise SystemExit(f"the job {self.job} failed")
        self.last = json.loads(answer) | {"megabytes": peak_megabytes(self._process.pid)}
        return self.last


@dataclass
class Remote(Runner):
    """A runner whose work is a `Process`, which has done it once by the time that this is made."""

    def __post_init__(self) -> None:
        self.work(1)

    def seconds(self, threads: int, clock: Callable[[], float]) -> float:
        return self.work(threads)[clock.__name__]

    def megabytes(self) -> float | None:
        return self.work.last["megabytes"]


@dataclass
class Race:
    """The first runner is ours, and every ratio is to it."""

    title: str
    unit: str
    runners: list[Runner]
    flops: float | None = None  # that one unit of the work needs
    difference: float | None = None  # the largest that `agree` found between the runners
    notes: list[str] = field(default_factory=list)
    with_gemm: bool = False  # for what two threads gain, where `flops` does not apply

    def run(self, repeats: int, threads: Sequence[int], clock: Callable[[], float]) -> Figures:
        with_gemm = self.with_gemm or self.flops
        entrants = self.runners + (_gemm_runners() if with_gemm else [])
        pools = ThreadpoolController()
        with _limited(pools, 1):
            memory = {runner.name: runner.megabytes() for runner in entrants}
        rates: dict[tuple[str, int], list[float]] = {}
        for count in list(threads) * repeats:
            with _limited(pools, count):
                for runner in (r for r in entrants if count in r.threads):
                    time.sleep(_SETTLING_SECONDS * (count > 1))
                    rate = runner.amount / runner.seconds(count, clock)
                    rates.setdefault((runner.name, count), []).append(rate)

        limits = {
            count: max(statistics.median(rates[r.name, count]) for r in entrants[-2:])
            for count in (threads if with_gemm else ())
        }
        runs = []
        for runner in self.runners:
            for count in (count for count in threads if count in runner.threads):
                own, ours = rates[runner.name, count], rates[self.runners[0].name, count]
                median = statistics.median(own)
                runs.append(
                    {
                        "name": runner.name,
                        "threads": count,
                        "rate": median,
                        "spread": (max(own) - min(own)) / 2 / median,
                        "ratio": statistics.median(ours) / median,
                        "gemm_share": self.flops and self.flops * median / limits[count],
                        "megabytes": memory[runner.name],
                    }
                )
        facts = {name: getattr(self, name) for name in ("title", "unit", "flops", "difference")}
        gflops = {str(count): limit / 1e9 for count, limit in limits.items()}
        return facts | {"gemm_gflops": gflops, "runs": runs, "notes": self.notes}


def agree(what: str, ours: Any, theirs: Any, tolerance: float = 1e-3) -> float:
    """The largest difference, relative to the largest value. Stops the benchmark if too large."""
    ours, theirs = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
    difference = np.inf
    if ours.shape == theirs.shape and ours.any():
        difference = np.abs(ours - theirs).max() / np.abs(ours).max()
    if not difference <= tolerance:
        raise SystemExit(f"{what}: pparc and its twin differ by {difference:.1e}")
    return float(difference)


@contextlib.contextmanager
def _limited(pools: ThreadpoolController, threads: int) -> Iterator[None]:
    with pools.limit(limits=threads, user_api="blas"):
        torch.set_num_threads(threads)
        yield
        torch.set_num_threads(1)


def _gemm_runners() -> list[Runner]:
    """Large square products in both libraries. The faster stands for the hardware's limit."""
    left, right, result = np.random.default_rng(0).random((3, _GEMM_SIZE, _GEMM_SIZE), np.float32)

    def products(multiply: Callable[..., object], a: Any, b: Any, out: Any) -> Callable[..., Any]:
        return lambda _: [multiply(a, b, out=out) for _ in range(_GEMM_CALLS)]

    flops = 2 * _GEMM_SIZE**3 * _GEMM_CALLS
    tensors = map(torch.from_numpy, (left, right, result))
    return [
        Runner("NumPy's GEMM", products(np.matmul, left, right, result), flops),
        Runner("PyTorch's GEMM", products(torch.mm, *tensors), flops),
    ]
