"""The figures as tables."""

import json
from collections.abc import Callable
from contextlib import suppress

from common import Results, publish
from pparc.base.files import atomic_write
from speed.race import Figures

_HEADING = [
    *("Work", "Run by", "Per second", "Spread", "pparc is faster by", "Share of GEMM", "Peak MB"),
    *("Two threads", "Gain", "Commit"),
]
_IN_THE_MANUAL = ("raw-text", "first-pass", "parquet")
AVX2 = "@avx2"  # ends the name of a result for which everything was held to AVX2


def _number(value: object) -> str:
    if not isinstance(value, float | int):
        return str(value or "")
    rounded = value if isinstance(value, int) else float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def _race_rows(race: Figures) -> list[list[str]]:
    singles = [run for run in race["runs"] if run["threads"] == 1]
    doubles = {run["name"]: run["rate"] for run in race["runs"] if run["threads"] == 2}
    title = "; ".join([race["title"], *race["notes"]])
    return [
        [
            title if run is singles[0] else "",
            run["name"],
            f"{_number(run['rate'])} {race['unit']}",
            f"±{run['spread']:.0%}",
            "" if run["name"].startswith("pparc") else f"{run['ratio']:.1f}×",
            f"{run['gemm_share']:.0%}" if run["gemm_share"] else "",
            f"{run['megabytes']:,.0f}" if run["megabytes"] is not None else "",
            _number(double := doubles.get(run["name"])),
            f"{double / run['rate']:.2f}×" if double else "",
            race["commit"] if run is singles[0] else "",
        ]
        for run in singles
    ]


def table(results: list[Figures]) -> list[list[str]]:
    """A heading and rows, for results of one kind."""
    if "runs" in results[0]:
        return [_HEADING, *(row for race in results for row in _race_rows(race))]
    rows = ([*map(_number, row), x["commit"]] for x in results for row in x["rows"])
    return [[*results[0]["columns"], "Commit"], *rows]


def _run(race: Figures, name: str = "pparc", threads: int = 1) -> Figures:
    return {(run["name"], run["threads"]): run for run in race["runs"]}[name, threads]


def _share(race: Figures) -> str:
    return f"{_run(race)['gemm_share']:.0%}"


def _two_threads(race: Figures) -> str:
    gain, limits = _run(race, threads=2)["rate"] / _run(race)["rate"], race["gemm_gflops"]
    return f"{gain:.2f}× (GEMM: {limits['2'] / limits['1']:.2f}×)"


def _from_strings(race: Figures) -> str:
    return f"{1 / _run(race, 'pparc, from strings')['ratio']:.0%}"


def _against_spacy(ours: str) -> Callable[[Figures], str]:
    return lambda race: f"{_run(race, ours)['rate'] / _run(race, 'spaCy, small')['rate']:.1f}×"


def _against(peer: str) -> Callable[[Figures], str]:
    return lambda race: f"{_run(race, peer)['ratio']:.1f}×"


_ALONE = _against("pparc, one sentence at a time")

RATIOS = [
    (
        "`fast`, raw text to rows, against spaCy's small model",
        "attach-text",
        _against_spacy("pparc"),
    ),
    ("The same through `attach_many`", "attach-text", _against_spacy("pparc attach_many")),
    (
        "The same through `pparc attach --file --jsonl`",
        "attach-text",
        _against_spacy("pparc attach --file --jsonl"),
    ),
    (
        "`balanced`, raw text to rows, against spaCy's small model",
        "attach-text",
        _against_spacy("pparc balanced"),
    ),
    (
        "`multilingual-fast`, raw German text to rows, against spaCy's small model",
        "attach-german",
        _against_spacy("pparc"),
    ),
    ("The same in documents of 25 sentences", "attach-german-documents", _against_spacy("pparc")),
    ("`fast` on a table, two threads against one", "table-threads", _two_threads),
    ("`fast` on a table, two Dask workers against one", "table-dask", _two_threads),
    ("`fast` on a table, two Spark workers against one", "table-spark", _two_threads),
    (
        "Parsing with `fast`, against spaCy's small model",
        "parser-bundled",
        _against("spaCy, small"),
    ),
    ("One sentence through the hook of `fast`, against its cost in a batch", "hook-batch", _ALONE),
    ("The same for `balanced`", "hook-balanced", _ALONE),
    ("HPCD training, share of GEMM", "hpcd-training", _share),
    ("Tensor training, share of GEMM", "tensor-training", _share),
    ("HPCD training, two threads against one", "hpcd-training", _two_threads),
    ("Tensor training, two threads against one", "tensor-training", _two_threads),
    ("HPCD training, against PyTorch", "hpcd-training", _against("PyTorch, gradients by hand")),
    ("Tensor training, against PyTorch", "tensor-training", _against("PyTorch")),
    ("HPCD scoring from strings, share of the rate from arrays", "hpcd-scoring", _from_strings),
    ("Tensor scoring from strings, share of the rate from arrays", "tensor-scoring", _from_strings),
]


def ratios(results: dict[str, Figures]) -> list[list[str]]:
    """The summary. A cell is empty where its row or peer was not run."""

    def cell(name: str, read: Callable[[Figures], str]) -> str:
        with suppress(KeyError):
            return read(results[name])
        return ""

    rows = [[title, cell(name, read), cell(name + AVX2, read)] for title, name, read in RATIOS]
    return [["Ratio", "Widest instructions", "All held to AVX2"], *rows]


def as_text(result: Figures) -> str:
    rows = table([result])
    title = result["title"]
    if "runs" in result:
        title, rows = rows[1][0], [row[1:] for row in rows]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join(
        [title, *("  " + "  ".join(row).rstrip() for row in zip(*padded, strict=True))]
    )


def record(fresh: dict[str, Figures], groups: dict[str, list[str]]) -> None:
    """Merge these results into the recorded ones, and redo the manual's tables."""
    store = Results("speed")
    fresh = json.loads(json.dumps(fresh), parse_float=lambda text: float(f"{float(text):.4g}"))
    results = store.all() | fresh
    with atomic_write(store.path) as file:
        file.write(json.dumps(results, indent=1, ensure_ascii=False) + "\n")
    for group, names in groups.items():
        if (found := [results[name] for name in names if name in results]) and group != "gains":
            publish(
                "speed.md" if group in _IN_THE_MANUAL else "../bench/README.md", group, table(found)
            )
    publish("speed.md", "ratios", ratios(results))

    ordered = [results[name] for names in groups.values() for name in names if name in results]
    races = [result for result in ordered if "runs" in result]
    limits = [race["gemm_gflops"] for race in races if race["flops"]]
    facts = [["Machine", " / ".join(sorted({result["hardware"] for result in ordered}))]]
    for threads, words in (("1", "one thread"), ("2", "two threads")):
        if rates := [limit[threads] for limit in limits if threads in limit]:
            facts.append([f"GEMM, {words}", f"{min(rates):.0f} to {max(rates):.0f} GFLOP/s"])
    if differences := [race["difference"] for race in races if race["difference"] is not None]:
        facts.append(["Largest difference from a twin", f"{max(differences):.0e}"])
    if held := {result["commit"] for name, result in results.items() if name.endswith(AVX2)}:
        facts.append(["Commit of the AVX2 run", ", ".join(sorted(held))])
    publish("../bench/README.md", "machine", facts)
