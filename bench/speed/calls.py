"""What each documented call on text or sentences costs, with `fast` on one thread."""

import time
from collections.abc import Callable
from typing import Any

import pparc
from speed.race import Figures
from speed.setting import Setting, present

_SINGLES = 200


def _cpu_seconds(call: Callable[[Any], object], inputs: list[Any]) -> float:
    start = time.process_time()
    for given in inputs:
        call(given)
    return time.process_time() - start


def documented_calls(setting: Setting) -> Figures:
    """In microseconds of CPU time for each word. The sentences are from EWT's training set."""
    import pyarrow

    trees = setting.sentences("train", 4_000, 300)
    model = pparc.load_model(present(setting.parser), threads=1)
    parser, hook = pparc.load_parser(setting.parser, threads=1), pparc.PPArcHook(model)
    stack, output = pparc.StackHook(model), setting.temporary / "written.conllu"
    how = {"model": model, "language": "en"}

    def texts(part: list[pparc.Sentence]) -> list[str]:
        return [sentence.text for sentence in part]

    def text(part: list[pparc.Sentence]) -> str:
        return "\n\n".join(texts(part))

    def words(part: list[pparc.Sentence]) -> list[pparc.Sentence]:
        return [pparc.Sentence(sentence.words) for sentence in part]

    def file(part: list[pparc.Sentence]) -> Any:
        pparc.write_treebank(part, path := setting.temporary / f"{id(part)}.conllu")
        return path

    # For each call, what makes its input from some trees, which is not timed; and the call.
    calls: dict[str, tuple[Callable[..., Any], Callable[..., object]]] = {
        "tokenize": (text, pparc.tokenize),
        "attach": (text, lambda given: pparc.attach(given, **how)),
        "attach_many": (texts, lambda given: list(pparc.attach_many(given, **how))),
        "attach_table": (
            lambda part: pyarrow.table({"text": texts(part)}),
            lambda given: pparc.attach_table(given, **how),
        ),
        "Model.attach": (words, model.attach),
        "Model.tag": (words, model.tag),
        "Parser.parse": (words, parser.parse),
        "PPArcHook.features": (words, hook.features),
        "StackHook.features": (words, stack.features),
        "repair": (list, lambda given: list(pparc.repair(given, model))),
        "read_treebank": (file, pparc.read_treebank),
        "write_treebank": (list, lambda given: pparc.write_treebank(given, output)),
        "to_conllu": (list, lambda given: list(map(pparc.to_conllu, given))),
        "extract": (list, pparc.extract),
        "score": (list, lambda given: pparc.score(given, given)),
        "evaluate": (list, lambda given: pparc.evaluate(model, given)),
    }
    pparc.tokenize("Die Katze schläft im Garten.")  # This loads the language identifier.
    singles, rows = [[tree] for tree in trees[:: len(trees) // _SINGLES]], []
    for name, (prepare, call) in calls.items():
        call(prepare(trees[:20]))
        costs = (
            1e6
            * _cpu_seconds(call, list(map(prepare, parts)))
            / sum(len(s) for p in parts for s in p)
            for parts in (singles, [trees])
        )
        rows.append([f"`{name}`", *costs])
    columns = ["Call", "µs a word, a sentence at a time", "µs a word, on a corpus"]
    return {"title": "Documented calls", "columns": columns, "rows": rows}
