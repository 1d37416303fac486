"""What the benchmarks share: data, a folder of cached stages, and files of results."""

import argparse
import contextlib
import fcntl
import functools
import json
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pparc
from pparc.base import extension
from pparc.base.files import atomic_write
from pparc.base.resources import thread_count
from pparc.evaluation.scores import Comparison

ROOT = Path(__file__).parents[1]
SEEDS = (0, 1, 2)
RELEASE = "e8e7d9c"  # the commit of 0.2.0
# What a stage or a figure may depend on.
CODE = ("python", "cpp", "bench", ":!bench/results", ":!*.md")

data = functools.cache(pparc.read_data)
vectors = functools.cache(pparc.load_vectors)


def arguments(description: str, stages: dict[str, Any]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stages", nargs="*", help=f"by default all of: {', '.join(stages)}")
    parser.add_argument("--work", type=Path, default=ROOT / "work", help="for cached stages")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    return parser


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{name}, {thread_count()} logical cores, {extension.instruction_set()}"


def _git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, text=True)


@functools.cache
def _differs_from(commit: str) -> bool:
    """Whether the code now is not that of this commit, or the commit is unknown."""
    return _git("diff", "--quiet", commit, "--", *CODE).returncode != 0


@functools.cache
def commit() -> str:
    """The commit that is checked out, with `+` after it if the code has been edited since."""
    head = _git("rev-parse", "--short", "HEAD").stdout.strip()
    return head + "+" * _differs_from("HEAD") if head else "unknown"


@functools.cache
def _warn_if_stale(what: str, made_at: str) -> None:
    if _differs_from(made_at):
        remedy = "delete it to make it again"
        print(f"{what} is from commit {made_at}, and the code differs; {remedy}", file=sys.stderr)


def must_build(path: Path) -> bool:
    """Whether a stage is missing. `PATH.commit` names the commit that builds or built it."""
    stamp = Path(f"{path}.commit")
    if path.exists():
        _warn_if_stale(str(path), stamp.read_text().strip() if stamp.exists() else "unknown")
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    stamp.write_text(commit() + "\n")
    return True


def cached_model(path: Path, build: Callable[[], Any]) -> Any:
    """The model saved at `path`, which is built first if it is not there."""
    if must_build(path):
        start = time.process_time()
        build().save(path)
        print(f"{path.name}: {time.process_time() - start:.0f} CPU seconds", file=sys.stderr)
    return pparc.load(path)


def earlier_model(name: str, work: Path, commit: str = RELEASE) -> Any:
    """A bundled model as it was at a commit, which also has its recipe."""
    path = work / f"{name}-{commit}.pparc"
    stored = f"{commit}:python/pparc/data/{name}.pparc"
    with atomic_write(path, "wb") as file:
        file.write(subprocess.check_output(["git", "-C", ROOT, "show", stored]))
    return pparc.load_model(path)


class Results:
    """Figures by key in `bench/results/NAME.json`, each with its hardware and commit.

    Delete one to have it measured again.
    """

    def __init__(self, name: str) -> None:
        self.path = ROOT / "bench" / "results" / f"{name}.json"
        self.path.parent.mkdir(exist_ok=True)

    def all(self) -> dict[str, Any]:
        return json.loads(self.path.read_text()) if self.path.exists() else {}

    def measure(
        self, key: str, run: Callable[[], dict[str, Any]], *, again: bool = False
    ) -> dict[str, Any]:
        if key in self.all() and not again:
            _warn_if_stale(f"a figure in {self.path}", self.all()[key].get("commit", "unknown"))
        else:
            origin = {"hardware": hardware(), "commit": commit()}
            figures = json.loads(json.dumps(run()), parse_float=lambda x: float(f"{float(x):.5g}"))
            with open(__file__) as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # stages may run in several processes
                everything = self.all() | {key: figures | origin}
                lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(everything.items()))
                with atomic_write(self.path) as file:
                    file.write("{\n" + ",\n".join(lines) + "\n}\n")
            print(key, figures, file=sys.stderr, flush=True)
        return dict(self.all()[key])

    def over_seeds(self, key: str) -> list[dict[str, Any]]:
        return [run for name, run in self.all().items() if name.rpartition("/")[0] == key]


def figures(comparison: Comparison) -> dict[str, Any]:
    result = comparison.as_dict()
    for side in ("before", "after"):
        result[side] = {name: result[side][name] for name in ("uas", "las", "pp_accuracy")}
    return result


def change(run: dict[str, Any], measure: str) -> str:
    """A table's cell for one measure of what `figures` gave."""
    return f"{run['before'][measure]:.1f} → {run['after'][measure]:.1f}"


def publish(page: str, name: str, rows: list[list[str]]) -> None:
    """Replace the table that follows the line `<!-- name -->` on a page of the manual."""
    path = ROOT / "docs" / page
    lines = [f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]]
    text, found = re.subn(
        rf"(<!-- {name} -->\n\n)(\|.*\n)*", lambda old: old[1] + "".join(lines), path.read_text()
    )
    if not found:
        raise SystemExit(f"{path} has no place for the table {name!r}")
    with atomic_write(path) as file:
        file.write(text)
