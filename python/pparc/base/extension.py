"""Chooses the build of the compiled core: `extension.models`, `.parser` and `.text`."""

import functools
import importlib
import importlib.util
import os
from types import ModuleType
from typing import TYPE_CHECKING

from pparc.base.errors import InputError


@functools.cache
def available() -> tuple[str, ...]:
    """The instruction sets that are built and that this processor runs, fastest last."""
    from pparc._native.core_baseline import instruction_sets

    return tuple(
        name
        for name in instruction_sets()
        if importlib.util.find_spec(f"pparc._native.core_{name}")
    )


def instruction_set() -> str:
    """The instruction set in use. It is the fastest, unless `PPARC_ISA` names another."""
    name = os.environ.get("PPARC_ISA") or available()[-1]
    if name not in available():
        raise InputError(
            f"PPARC_ISA is {name!r}, which this build or processor lacks",
            f"choose from {', '.join(available())}",
        )
    return name


def kernels() -> str:
    """The name of the runtime's 8-bit kernels: the fastest that `PPARC_ISA` allows."""
    names: list[str] = _module("models", instruction_set()).kernel_names()
    wanted = {"baseline": "plain", "avx2": "avx2"}.get(os.environ.get("PPARC_ISA", ""))
    return wanted if wanted in names else names[-1]


@functools.cache
def _module(part: str, isa: str) -> ModuleType:
    module: ModuleType = getattr(importlib.import_module(f"pparc._native.core_{isa}"), part)
    return module


if TYPE_CHECKING:
    from pparc._native import models as models
    from pparc._native import parser as parser
    from pparc._native import text as text
else:

    def __getattr__(part: str) -> ModuleType:
        if part not in ("models", "parser", "text"):
            raise AttributeError(part)
        return _module(part, instruction_set())
