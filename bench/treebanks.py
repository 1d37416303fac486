"""Repair, parse and audit with one bundled model, for docs/treebanks.md and docs/parser.md.

weights   chooses the model's default weights for repair, and writes them into the package
repair    repairs other parsers' output on EWT test
parse     parses EWT test
choose    compares the models that an audit could train, on EWT dev with errors planted in it
audit     audits EWT test, with errors and a change of convention planted in it
validity  repairs and audits every UD v2 file under PPARC_DATA

Each stage measures anew. The exit status is 1 if any output fails UD's validator where it must not.
"""

import functools
import io
import json
import math
import os
import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from udtools.validator import Validator

import pparc
from common import Results, arguments, change, data, figures, must_build, publish
from pparc.catalogue.stored import BUNDLED, REPAIR_WEIGHTS
from pparc.corpus.conventions import PP, base_relation, gold_pps
from pparc.corpus.formats.treebank import format_treebank
from pparc.corpus.tree import DependencyTree, is_universal
from pparc.parsing.editor import Move, TreeEditor
from pparc.parsing.scheme import Scheme

RESULTS = Results("treebanks")
PARSERS = {"rbg-standard": "RBGParser, third order", "udpipe": "UDPipe"}
MODES = {"default": False, "--rebuild": True}
PLANTED_SHARE, TOP = 0.04, 50
UD = pparc.Convention()
# The one with the highest mean average precision is `default_ranker` in treebanks/auditing.py.
OWN_MODELS = {
    "context as an analyser": pparc.ContextRanker(),
    "context as a ranker": pparc.ContextRanker(enrich="pos"),
    "hpcd": pparc.HPCD(),
}

Treebank = list[pparc.Sentence]
validator = Validator(lang="ud", level=3, output=None)


@functools.cache
def errors_in(text: str) -> Counter[str]:
    incidents = validator.validate_file_handle(io.StringIO(text)).error_tracker
    return Counter(incident.testid for incident in incidents if incident.is_error())


def text_of(sentence: pparc.Sentence) -> str:
    return "".join(format_treebank([sentence]))


def damage(before: Treebank, after: Treebank) -> dict[str, int]:
    """What an edit has added in errors at level 3, and left in DEPS of the arcs that it moved."""
    found = {"sentences_changed": 0, "errors_added": 0, "stale_deps": 0}
    for old, new in zip(before, after, strict=True):
        if new is not old:
            was, now = text_of(old), text_of(new)
            added = errors_in(now) and errors_in(now) - errors_in(was)
            found["sentences_changed"] += 1
            found["errors_added"] += added.total()
            found["stale_deps"] += sum(map(is_stale, was.split("\n"), now.split("\n")))
    return found


def is_stale(was: str, now: str) -> bool:
    """Whether a moved word's DEPS keeps its old arc or, unless it is a `ref`, lacks its new one."""
    if "\t" not in was or (row := now.split("\t"))[8] == "_":
        return False
    old, new = ((r[6], base_relation(r[7])) for r in (was.split("\t"), row))
    arcs = {tuple(arc.split(":")[:2]) for arc in row[8].split("|")}
    return old != new and (old in arcs or (new not in arcs and ":ref" not in row[8]))


def crossing(treebank: Treebank) -> int:
    return sum(bool(DependencyTree(sentence).nonprojective()) for sentence in treebank)


def choose_weights(name: str, work: Path) -> dict[str, Any]:
    """On the dev output of our first-order parser without hooks, a typical parser at PPs."""
    if must_build(path := work / "parses" / "repair.dev.conllu"):
        parser = pparc.Parser(order=1, threads=1).fit(data("ewt:train"))
        pparc.write_treebank(parser.parse(data("ewt:dev")), path)
    model, gold = pparc.load_model(name), data("ewt:dev")
    weights = [pparc.tune_repair_weight(gold, data(path), model, rebuild=r) for r in MODES.values()]
    chosen = json.loads(REPAIR_WEIGHTS.read_text()) | {name: weights}
    REPAIR_WEIGHTS.write_text(json.dumps(chosen, sort_keys=True) + "\n")
    return dict(zip(MODES, weights, strict=True))


def repair(name: str, parser: str, rebuild: bool) -> dict[str, Any]:
    parsed = data(Path(os.environ["PPARC_DATA"], "parsed", f"{parser}.en_ewt-test.conllu.gz"))
    repaired = list(pparc.repair(parsed, pparc.load_model(name), rebuild=rebuild))
    result = figures(pparc.compare(data("ewt:test"), parsed, repaired)) | damage(parsed, repaired)
    return result | {"crossing": [crossing(parsed), crossing(repaired)]}


def parse(name: str, bare: bool) -> dict[str, Any]:
    gold, parser = data("ewt:test"), pparc.load_parser(name)
    blank = dict.fromkeys(["tags", "fine_tags", "lemmas", "morphology"] if bare else [])
    parsed = parser.parse(sentence.replace(**blank) for sentence in gold)
    score = pparc.score(gold, parsed)
    invalid = sum(bool(errors_in(text_of(sentence))) for sentence in parsed)
    return {"uas": score.uas, "las": score.las, "pp_accuracy": score.pp_accuracy} | {
        "invalid_percent": 100 * invalid / len(gold)
    }


def planted(treebank: Treebank, seed: int = 0) -> tuple[Treebank, set[Any], set[Any]]:
    """The treebank with errors and another convention, and the lines of each.

    An error moves a PP to one of the three nearest other nouns and verbs. The convention
    attaches "of" to a verb wherever it modifies one of that verb's dependents.
    """
    rng, scheme = random.Random(seed), Scheme.of(treebank, UD)
    changed, errors, conventional = [], set(), set()
    for sentence in treebank:
        editor = TreeEditor(sentence, scheme, crossing_cost=math.inf)
        tree = editor.tree
        for pp in gold_pps(sentence, UD):
            if sentence.words[pp.preposition - 1] == "of" and tree.tags[pp.head] == "NOUN":
                lines, heads = conventional, [tree.heads[pp.head]]
                heads = [head for head in heads if tree.tags[head] == "VERB"]
            elif rng.random() < PLANTED_SHARE:
                lines, heads = errors, nearest_rivals(tree, pp)
                rng.shuffle(heads)
            else:
                continue
            if any(editor.move(Move(1, pp._replace(head=head))) is None for head in heads):
                lines.add(sentence.place(pp.object)[1])
        changed.append(editor.result())
    return changed, errors, conventional


def nearest_rivals(tree: DependencyTree, pp: PP) -> list[int]:
    rivals = [w for w in tree.words if tree.tags[w] in ("NOUN", "PROPN", "VERB") and w not in pp]
    return sorted(rivals, key=lambda word: abs(word - pp.preposition))[:3]


def try_own_model(name: str, own: str, seed: int) -> dict[str, Any]:
    """Audit EWT dev as the default does, with a model of the treebank beside the bundled one."""
    treebank, errors, conventional = planted(data("ewt:dev"), seed)
    model = OWN_MODELS[own].clone(seed=seed, tagger=False)
    suspects = pparc.audit(treebank, model, pretrained=pparc.load_model(name))
    ranks = [rank for rank, suspect in enumerate(suspects, 1) if suspect.line in errors]
    precision = sum(found / rank for found, rank in enumerate(ranks, 1)) / len(errors)
    return found_by(suspects, errors, conventional) | {"average_precision": 100 * precision}


def audit(name: str, models: str) -> dict[str, Any]:
    treebank, errors, conventional = planted(data("ewt:test"))
    bundled = pparc.load_model(name)
    if models == "bundled":
        suspects = pparc.audit(treebank, bundled)
    else:
        suspects = pparc.audit(treebank, pretrained=models == "both" and bundled)
    return found_by(suspects, errors, conventional)


def found_by(suspects: list[Any], errors: set[Any], conventional: set[Any]) -> dict[str, Any]:
    top = {suspect.line for suspect in suspects[:TOP]}
    counts = {"errors": len(errors), "conventional": len(conventional), "suspects": len(suspects)}
    return counts | {"top_errors": len(top & errors), "top_conventional": len(top & conventional)}


def validity(name: str, path: Path, limit: int | None) -> dict[str, Any]:
    """Outside English the model is mostly wrong, which tests the editor all the harder."""
    treebank, model = pparc.read_treebank(path)[:limit], pparc.load_model(name)
    if not is_universal({relation for s in treebank for relation in s.relations}):
        return {}
    edits = [list(pparc.repair(treebank, model, rebuild=rebuild)) for rebuild in MODES.values()]
    suspects = pparc.audit(
        treebank, pparc.Closest() if model.metadata.has_seen(treebank) else model
    )
    edits.append(pparc.apply_audit(treebank, suspects).sentences)
    totals: Counter[str] = Counter(sentences=len(treebank))
    for edited in edits:
        totals.update(damage(treebank, edited))
    return dict(totals)


def runs(stage: str, name: str, options: Any) -> Iterator[tuple[str, Callable[[], dict[str, Any]]]]:
    if stage == "weights":
        yield "dev", partial(choose_weights, name, options.work)
    elif stage == "repair":
        for parser in PARSERS:
            for mode, rebuild in MODES.items():
                yield f"{parser}/{mode}", partial(repair, name, parser, rebuild)
    elif stage == "parse":
        yield "bare words", partial(parse, name, bare=True)
        yield "gold tags", partial(parse, name, bare=False)
    elif stage == "choose":
        for seed in options.seeds:
            for own in OWN_MODELS:
                yield f"{own}/{seed}", partial(try_own_model, name, own, seed)
    elif stage == "audit":
        for models in ("own", "bundled", "both"):
            yield models, partial(audit, name, models)
    elif stage == "validity":
        folder = Path(os.environ["PPARC_DATA"])
        for path in sorted([*folder.glob("ud/*.conllu"), *folder.glob("parsed/*.gz")]):
            yield path.name, partial(validity, name, path, options.sentences)
    else:
        raise SystemExit(f"there is no stage {stage!r}")


def write_tables() -> None:
    def results(stage: str) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
        for name in BUNDLED:
            for key, run in RESULTS.all().items():
                if key.startswith(f"{stage}/{name}/"):
                    yield f"`{name}`", key.split("/")[2:], run

    measures = "uas", "las", "pp_accuracy"
    repairs = {
        (PARSERS[parser], name, mode): run for name, (parser, mode), run in results("repair")
    }
    rows = [
        [
            *(parser, name, change(repairs[parser, name, "default"], "pp_accuracy")),
            *(change(run, "pp_accuracy").split()[-1], change(run, "las")),
        ]
        for (parser, name, mode), run in sorted(repairs.items(), key=lambda item: item[0][0])
        if MODES[mode]
    ]
    heading = ["Parser", "Model", "PP accuracy", "With `--rebuild`", "LAS with `--rebuild`"]
    publish("treebanks.md", "repair", [heading, *rows])
    rows = [
        [name, given, *(f"{run[m]:.1f}" for m in measures), f"{run['invalid_percent']:.2f}%"]
        for name, (given,), run in results("parse")
    ]
    publish(
        "parser.md", "parse", [["Parser", "Input", "UAS", "LAS", "PP accuracy", "Invalid"], *rows]
    )
    rows = []
    for name in BUNDLED:
        for own in OWN_MODELS:
            if seeds := RESULTS.over_seeds(f"choose/{name}/{own}"):
                precision = statistics.mean(run["average_precision"] for run in seeds)
                top, errors = (sum(run[key] for run in seeds) for key in ("top_errors", "errors"))
                rows.append([f"`{name}`", own, f"{precision:.1f}", f"{top} of {errors}"])
    heading = ["Bundled model", "Own model", "Average precision", f"Errors in the top {TOP}"]
    publish("treebanks.md", "choose", [heading, *rows])
    cells = "{top_errors} of {errors}", "{top_conventional} of {conventional}", "{suspects}"
    rows = [
        [name, models, *(cell.format_map(run) for cell in cells)]
        for name, (models,), run in results("audit")
    ]
    heading = ["Bundled model", "Scored by", f"Errors in the top {TOP}", "Convention in it"]
    publish("treebanks.md", "audit", [[*heading, "Suspects"], *rows])


def main() -> None:
    stages = dict.fromkeys(["weights", "repair", "parse", "choose", "audit", "validity"])
    parser = arguments(__doc__, stages)
    parser.add_argument("--model", choices=BUNDLED, default="fast")
    parser.add_argument("--sentences", type=int, help="validity: the first so many of each file")
    options, failed = parser.parse_args(), []
    for stage in options.stages or stages:
        for key, run in runs(stage, options.model, options):
            result = RESULTS.measure(f"{stage}/{options.model}/{key}", run, again=True)
            damaged = result.get("errors_added") or result.get("stale_deps")
            if damaged or result.get("invalid_percent", 0) >= 1:
                failed.append(f"{stage}/{key}")
        write_tables()
    if failed:
        raise SystemExit(f"invalid output: {', '.join(failed)}")


if __name__ == "__main__":
    main()
