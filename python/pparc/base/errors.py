"""The exception family, and warnings."""

import importlib
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from pparc.base.terminal import printable


class PparcError(Exception):
    """The base of every error that pparc raises on purpose."""


class InputError(PparcError, ValueError):
    """Bad or ambiguous input.

    Its message is `path:line: finding; remedy`, without any part that is not known.
    """

    def __init__(
        self,
        finding: str,
        remedy: str = "",
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(finding, remedy, path, line)
        self.finding = finding
        self.remedy = remedy
        self.path = None if path is None else os.fspath(path)
        self.line = line

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path and self.line is not None else self.path
        message = f"{self.finding}; {self.remedy}" if self.remedy else self.finding
        return printable(f"{place}: {message}" if place else message)


class ModelFileError(InputError):
    """A model file that is damaged, of another kind, or from a newer pparc."""


class MissingExtra(PparcError, ImportError):
    """An optional dependency is needed and not installed."""


class PparcWarning(UserWarning):
    """The work goes on, but its result may not be what was meant."""


class SkippedInput(PparcWarning):
    """A part of the input gave no result. `unit` names it: a file, a document or a row."""

    def __init__(self, text: str, unit: str = "document") -> None:
        super().__init__(printable(text))
        self.unit = unit


@contextmanager
def located(path: str) -> Iterator[None]:
    """Add this path to any `InputError` from the block that does not name a file."""
    try:
        yield
    except InputError as error:
        error.path = error.path or path
        raise


def warn(text: str) -> None:
    warnings.warn(printable(text), PparcWarning, stacklevel=3)


def warn_skipped(unit: str, which: object, reason: object) -> None:
    """Warn that some input was skipped. The command line then ends with the exit status 3."""
    warnings.warn(SkippedInput(f"skipped the {unit} {which}: {reason}", unit), stacklevel=3)


def require_list(value: object, items: str) -> None:
    """Refuse a string where a list is expected, since it would be read as its letters."""
    if isinstance(value, str | bytes):
        raise InputError(f"expected {items}, but found the string {value[:40]!r}", "give a list")


def require(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of pparc's extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f'cannot import {module} ({error}); in pparc\'s folder, run: pip install ".[{extra}]"'
        ) from error


def require_gensim(module: str, purpose: str) -> ModuleType:
    """Import a module of gensim, which pparc installs only where it has wheels."""
    try:
        return importlib.import_module(f"gensim.{module}")
    except ImportError as error:
        remedy = "pip install gensim" if sys.version_info < (3, 14) else "use Python 3.11 to 3.13"
        raise MissingExtra(f"{purpose} needs gensim ({error}); {remedy}") from error
