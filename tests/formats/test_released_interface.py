"""A program written against a release must keep working: names may be added, never changed."""

import importlib
import json

import pytest

import released

NAMES, FLAGS = (
    json.loads((released.FOLDER / f"{name}.json").read_text()) for name in ("names", "flags")
)
# These may take a better bundled model by default; None leaves the choice to the input.
BEST_MODEL_BY_DEFAULT = {"attach", "repair", "audit"}
# Any other named tuple must keep its length, since programs unpack it.
NEVER_UNPACKED = {"read_treebank()[0].source"}
BUNDLED = (None, "fast", "balanced", "accurate", "multilingual")


def broken_calls(old, new, free_default=None):
    """The ways in which a call that suited the old signature fails, or changes its meaning."""
    by_name = {name: (place, kind, default) for place, (name, kind, *default) in enumerate(new)}
    for place, (name, kind, *default) in enumerate(old):
        if kind.startswith("VAR_"):
            if kind not in [kind for _, kind, *_ in new]:
                yield f"no longer takes *{name}"
            continue
        if name not in by_name:
            yield f"lost the argument {name}"
            continue
        new_place, new_kind, new_default = by_name[name]
        keeps_kind = new_kind in (kind, "POSITIONAL_OR_KEYWORD")
        if not keeps_kind or (kind != "KEYWORD_ONLY" and new_place != place):
            yield f"moved the argument {name}"
        is_free = name == free_default and new_default in ([repr(name)] for name in BUNDLED)
        is_free |= (name, new_default) == ("weight", ["None"])  # the model's own, else as released
        if default and default != new_default and not is_free:
            yield f"changed the default of {name} from {default} to {new_default}"
    old_names = [name for name, *_ in old]
    for name, kind, *default in new:
        if name not in old_names and not default and not kind.startswith("VAR_"):
            yield f"requires the new argument {name}"


def broken_promises(label, old, thing):
    new = released.describe(thing)
    for key, promise in old.items():
        if key not in new:
            # An attribute may have become one that only `__getattr__` knows.
            if not (promise == "attribute" and hasattr(thing, key[1:])):
                yield f"{label} lost {key}"
        elif key == "fields" and label in NEVER_UNPACKED:
            if new[key][: len(promise)] != promise:
                yield f"{label} reordered its fields"
        elif key == "fields" or not isinstance(promise, list) or new[key] == "attribute":
            if promise != new[key]:
                yield f"{label} {key} was {promise}, and is {new[key]}"
        else:
            free_default = "model" if label in BEST_MODEL_BY_DEFAULT else None
            yield from (f"{label}{key} {x}" for x in broken_calls(promise, new[key], free_default))


def broken_flags(command, old, new):
    for flag, was in old.items():
        if (now := new.get(flag)) is None:
            yield f"{command} lost {flag}"
            continue
        is_free = flag == "--model" and command.split()[-1] in BEST_MODEL_BY_DEFAULT
        kept = {
            "values": now["values"] == was["values"]
            or (was["values"], now["values"]) == (None, "?"),
            "default": now["default"] == was["default"]
            or (is_free and now["default"] in BUNDLED)
            or (flag, now["default"]) == ("--weight", None),
            "alone": now["alone"] == was["alone"],
            "choices": not now["choices"] or set(was["choices"] or [None]) <= set(now["choices"]),
            "required": now["required"] <= was["required"],
        }
        yield from (f"{command} {flag} changed its {key}" for key in kept if not kept[key])
    for flag in new.keys() - old.keys():
        if new[flag]["required"]:
            yield f"{command} requires the new {flag}"


@pytest.mark.filterwarnings("ignore::pparc.PparcWarning")
def test_names():
    objects = released.public_objects()
    ours = {label: facts for label, facts in NAMES.items() if not label.startswith("adapters.")}
    assert sorted(ours.keys() - objects.keys()) == []
    broken = [x for label in ours for x in broken_promises(label, ours[label], objects[label])]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize("name", released.ADAPTERS)
def test_adapters(name):
    if name not in ("marked", "rows"):
        pytest.importorskip(name)
    module = importlib.import_module(f"pparc.adapters.{name}")
    for member in released.ADAPTERS[name]:
        label = f"adapters.{name}.{member}"
        assert list(broken_promises(label, NAMES[label], getattr(module, member))) == []


def test_flags():
    now = released.commands()
    broken = [x for name in FLAGS for x in broken_flags(name, FLAGS[name], now.get(name, {}))]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize(
    ("new", "is_broken"),
    [
        (lambda a, b=1, *, c=2: 0, False),
        (lambda a=0, b=1, c=2, *, d=3: 0, False),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, d=3, b=1, *, c=2: 0, True),
        (lambda a, b=1: 0, True),
        (lambda a, b=2, *, c=2: 0, True),
        (lambda a, b=1, *, c=2, d: 0, True),
    ],
)
def test_additions_pass_and_changes_fail(new, is_broken):
    old = released.describe(lambda a, b=1, *, c=2: 0)
    assert any(broken_promises("f", old, new)) == is_broken
