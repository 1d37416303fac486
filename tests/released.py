"""What a release promises, as JSON: its names, its flags, and what its files decide.

`tests/formats/1` holds what these functions gave when they were run on release 0.1.0.
"""

import argparse
import inspect
from pathlib import Path
from unittest import mock

import numpy as np

import planted
import pparc
from pparc.cli.main import argument_parser

FOLDER = Path(__file__).parent / "formats" / "1"
PROTOCOLS = {
    *("__call__", "__len__", "__iter__", "__next__", "__getitem__", "__contains__"),
    *("_repr_html_", "_asdict", "_replace"),
}
ADAPTERS = {
    "marked": ["MarkedHook"],
    "rows": ["arc_rows", "from_columns"],
    "torch": ["ArcFeatures"],
    "spacy": ["PP", "PPAttacher", "make_component"],
    "stanza": ["LoadThisParserWithItsHook", "Pipeline", "hooked"],
    "supar": ["HookedParser"],
}


def is_ours(kind):
    return kind.__module__.startswith("pparc")


def signature(function):
    """Each parameter as [name, kind, default]; a required one has no default."""
    return [
        [p.name, p.kind.name, *([] if p.default is p.empty else [repr(p.default)])]
        for p in inspect.signature(function).parameters.values()
    ]


def describe(thing):
    """All that a program may rely on in a function, a class or an object."""
    if inspect.isroutine(thing):
        return {"()": signature(thing)}
    is_class = inspect.isclass(thing)
    kind = thing if is_class else type(thing)
    names = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    names |= {*getattr(kind, "__dataclass_fields__", ()), *getattr(thing, "__dict__", ())}
    if not is_class:  # attributes that `__getattr__` or a slot serves
        names |= set(dir(thing)) - set(dir(kind))
    facts = {}
    for name in sorted(name for name in names if name in PROTOCOLS or name[0] != "_"):
        member = getattr(kind, name, None)
        is_method = inspect.isroutine(member) and callable(member) and name not in PROTOCOLS
        facts[f".{name}"] = signature(member) if is_method else "attribute"
    for base in kind.__mro__[1:-1]:
        if base.__module__ == "builtins" or base.__name__ in pparc.__all__:
            facts[f"is a {base.__name__}"] = True
    if issubclass(kind, tuple):
        facts["fields"] = list(kind._fields)
    if is_class and (inspect.isfunction(kind.__init__) or issubclass(kind, tuple)):
        facts["()"] = signature(thing)
    if not is_class and hasattr(thing, "as_dict"):
        facts |= {f"as_dict()[{key!r}]": True for key in thing.as_dict()}
    return facts


def public_objects():
    """The exported names, and one of each object that they make or return."""
    objects = {name: getattr(pparc, name) for name in pparc.__all__}
    for path in sorted(FOLDER.glob("*.pparc")):
        objects[f"load({path.name})"] = pparc.load(path)
    gold, model = planted.sentences(24), objects["load(context.pparc)"]
    closest, hook = objects["load(closest.pparc)"], pparc.PPArcHook(model)
    instances, phrases = pparc.extract(gold), pparc.attach("she cut fish with the knife", model)
    audit, score = pparc.audit(gold, pparc.Closest(tagger=False)), pparc.score(gold, gold)
    evaluation = pparc.evaluate(model, gold)
    scorer, vector = pparc.Scorer("hpcd", 4), np.ones((1, 4))
    parser = pparc.Parser(order=1, epochs=1, bits=12, threads=1)
    return objects | {
        "attach()": phrases,
        "attach()[0]": phrases[0],
        "attach()[0].alternatives[0]": phrases[0].alternatives[0],
        "audit()": audit,
        "audit()[0]": audit[0],
        "audit()[0].pp": audit[0].pp,
        "compare()": pparc.compare(gold, gold, gold),
        "compare_models()": pparc.compare_models(closest, model, gold),
        "evaluate()": evaluation,
        "evaluate().decisions[0]": evaluation.decisions[0],
        "evaluate().reliability[0]": evaluation.reliability[0],
        "extract()": instances,
        "extract()[0]": instances[0],
        "read_taught()": pparc.read_taught(FOLDER / "taught.jsonl"),
        "read_treebank()[0].source": sentences()[0].source,
        "repair()": pparc.repair(gold, model),
        "run_experiment()": pparc.run_experiment(gold, gold, gold, model=closest, parser=parser),
        "score()": score,
        "score().by_preposition[word]": score.by_preposition["with"],
        "InputError()": pparc.InputError("finding"),
        "Model.decide()": hook.decide(gold),
        "Model.experience": model.experience,
        "Model.history[0]": model.history[0],
        "Parser.history[0]": objects["load(parser.pparc)"].history[0],
        "Scorer()": scorer,
        "Scorer.gradients()": scorer.gradients([1], vector, vector, vector, [1]),
    }


def commands(parser=None, name="pparc"):
    """For each command, its flags and, by their place, its positional arguments."""
    found, place = {name: {}}, 0
    for action in (parser or argument_parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                found |= commands(inner, f"{name} {word}")
            continue
        place += not action.option_strings
        for flag in action.option_strings or [f"argument {place}"]:
            found[name][flag] = {
                "values": action.nargs,
                "default": None if action.default in ([], argparse.SUPPRESS) else action.default,
                "alone": action.const,
                "choices": action.choices and list(action.choices),
                "required": action.required,
            }
    return found


def sentences():
    return pparc.read_treebank(FOLDER / "sentences.conllu")


def decisions(content):
    """What a model, hook, tagger or parser says of `sentences`, as rows of numbers or strings."""
    given = [sentence.blind() for sentence in sentences()]
    bare = [pparc.Sentence(sentence.words) for sentence in given]
    if isinstance(content, pparc.Tagger):
        return [[*s.tags, *s.fine_tags] for s in content.tag(bare)]
    if isinstance(content, pparc.Parser):
        # What its weights decide, before UD's rules overrule the relations that break them.
        with mock.patch("pparc.corpus.validity.is_universal", return_value=False):
            return [[*s.tags, *s.heads, *s.relations] for s in content.parse(bare)]
    if isinstance(content, pparc.Hook):
        return [rows.ravel().tolist() for rows in content.features(given)]
    if content.get_params().get("vectors").__class__ is pparc.TokenStates:
        given = [s.replace(states=token_states(s)) for s in given]
    return [
        [index, pp.preposition, pp.object, pp.object_probability, *_by_head(pp)]
        for index, found in enumerate(content.attach(given))
        for pp in found
    ]


def token_states(sentence):
    return np.sin(np.outer([len(word) + ord(word[0]) for word in sentence.words], range(1, 7)))


def _by_head(pp):
    """In the order of the sentence, since rounding may swap heads that are nearly tied."""
    return [x for pair in sorted([(pp.head, pp.probability), *pp.alternatives]) for x in pair]
