"""PP F1 against words a second, from raw text on EWT test: the README's picture.

    python bench/throughput.py attach-text
    python bench/frontier.py --spacy en_core_web_sm en_core_web_lg

The speeds are those that the first command recorded. Here each system runs in a new process on one
thread, for its F1 and its memory.
Start-up is from the first import to the first answer, with any cache filled.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pparc.base.resources import peak_megabytes

MODELS = ("fast", "balanced", "accurate")
NAMES_IN_THE_RACE = {
    "pparc fast": "pparc",
    "spaCy en_core_web_sm": "spaCy, small",
    "spaCy en_core_web_lg": "spaCy, large",
}
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

Row = tuple[int, int]  # where a PP's object and its head start in their text
System = Callable[[list[str]], list[list[Row]]]


def ours(name: str) -> System:
    import pparc
    from pparc.text.language import detect_language

    # A few of the sentences look foreign, and the identifier that they load is a cost of start-up.
    detect_language("Die Katze schläft im Garten.")
    model = pparc.load_model(name, threads=1)
    return lambda texts: [
        [(pp.object_offsets[0], pp.head_offsets[0]) for pp in pps]
        for pps in pparc.attach_many(texts, model, language="en")
    ]


def spacys(name: str) -> System:
    import spacy

    nlp = spacy.load(name, exclude=["ner", "lemmatizer", "senter"])
    return lambda texts: [list(rows_in(doc)) for doc in nlp.pipe(texts)]


def rows_in(doc: Any) -> Iterator[Row]:
    """spaCy's PPs as UD has them: a copula's predicate is the head, and "out of" is one word."""
    for noun in doc:
        if noun.dep_ != "pobj":
            continue
        preposition = noun.head
        while preposition.head.dep_ == "prep":
            preposition = preposition.head
        head = preposition.head
        if head.pos_ == "AUX":
            head = next((c for c in head.children if c.dep_ in ("attr", "acomp")), None)
        if head is not None and preposition.dep_ in ("prep", "agent", "dative"):
            currency = (c for c in noun.lefts if c.is_currency)  # "$" heads its number
            yield next(currency, noun).idx, head.idx


def work(kind: str, name: str) -> None:
    texts, start = json.load(sys.stdin), time.process_time()
    system = {"ours": ours, "spacy": spacys}[kind](name)
    system(["She sent the parcel to a friend."])
    ready = time.process_time()
    rows = system(texts)
    peak = peak_megabytes()
    json.dump({"rows": rows, "start": ready - start, "peak": peak}, sys.stdout)


def f1(rows: list[list[Row]], gold: list[Any]) -> float:
    """As `eval --from-text` defines it, for systems that it cannot run."""
    from pparc.corpus.conventions import Convention, case_pps, is_preposition
    from pparc.corpus.multiword import offsets_in_text

    listed = right = found = wanted = 0
    for own, sentence in zip(rows, gold, strict=True):
        starts = [-1, *(start for start, _ in offsets_in_text(sentence))]
        words = zip(sentence.tags, sentence.heads, sentence.relations, strict=True)
        objects = {noun for tag, noun, relation in words if noun and is_preposition(tag, relation)}
        arcs = {(starts[noun], starts[sentence.heads[noun - 1]]) for noun in objects}
        pps = {(starts[pp.object], starts[pp.head]) for pp in case_pps(sentence, Convention())}
        given = set(map(tuple, own))
        listed, right = listed + len(own), right + len(given & arcs)
        wanted, found = wanted + len(pps), found + len(given & pps)
    return 200 / (listed / right + wanted / found)


def measure(kind: str, name: str, gold: list[Any]) -> dict[str, Any]:
    done = subprocess.run(
        [sys.executable, __file__, "--worker", kind, name],
        input=json.dumps([sentence.text for sentence in gold]).encode(),
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        check=True,
    )
    run = json.loads(done.stdout)
    rows = run.pop("rows")
    return run | {"f1": f1(rows, gold)}


def draw(systems: dict[str, dict[str, Any]], path: Path) -> None:
    from matplotlib import pyplot, rcParams, ticker

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "pparc"})
    figure, axes = pyplot.subplots(figsize=(6.4, 4.2), layout="constrained")
    for title, run in systems.items():
        if run["f1"]:
            point = run["words_per_second"], run["f1"]
            axes.plot(*point, "o", color="#1f5fa8" if title.startswith("pparc") else "#777777")
            axes.annotate(title, point, (7, 0), textcoords="offset points", va="center")
    axes.set(xscale="log", xlabel="Words a second on one core", ylabel="PP F1 from raw text")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.25, y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spacy", nargs="*", default=["en_core_web_sm"], metavar="NAME")
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        work(*options.worker)
        return
    from common import ROOT, Results, data, publish

    def everything() -> dict[str, Any]:
        gold = data("ewt:test")
        systems = {f"pparc {name}": measure("ours", name, gold) for name in MODELS}
        systems |= {f"spaCy {name}": measure("spacy", name, gold) for name in options.spacy}
        return {"systems": list(systems.items())}

    systems = dict(Results("frontier").measure("ewt", everything)["systems"])
    if not (race := Results("speed").all().get("attach-text")):
        raise SystemExit("there are no speeds yet; run: python bench/throughput.py attach-text")
    rates = {run["name"]: run["rate"] for run in race["runs"]}
    systems = {
        title: run | {"words_per_second": rates[name]}
        for title, run in systems.items()
        if (name := NAMES_IN_THE_RACE.get(title, title)) in rates
    }
    table = [["System", "PP F1", "Words a second", "Start-up", "Peak memory"]]
    for title, run in systems.items():
        if run["f1"]:
            speed = f"{float(format(run['words_per_second'], '.3g')):,.0f}"
            costs = f"{run['start']:.1f} s", f"{run['peak']:.0f} MB"
            table.append([title, f"{run['f1']:.1f}", speed, *costs])
    publish("accuracy.md", "frontier", table)
    draw(systems, ROOT / "docs" / "images" / "frontier.svg")


if __name__ == "__main__":
    main()
