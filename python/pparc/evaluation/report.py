"""Results as JSON, as text and as a self-contained HTML page."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from typing import Any, NamedTuple

from pparc.base.files import StrPath, atomic_write
from pparc.evaluation.breakdown import Breakdown, Counts
from pparc.evaluation.diagrams import Diagrams
from pparc.evaluation.reliability import Bin


class Figure(NamedTuple):
    name: str
    value: str
    note: str = ""


class Report(ABC):
    """A result that can show itself as a page, in a file or in a notebook."""

    @abstractmethod
    def page(self) -> Page: ...

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        from jinja2 import Environment, PackageLoader, StrictUndefined

        environment = Environment(
            loader=PackageLoader("pparc.evaluation"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return environment.get_template("page.html").render(page=self.page())

    def write_html(self, path: StrPath) -> None:
        with atomic_write(path) as stream:
            stream.write(self.to_html())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<iframe srcdoc="{html.escape(self.to_html())}" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width:100%;height:36rem;border:0;resize:vertical"></iframe>'
        )


@dataclass(frozen=True)
class Page(Report):
    title: str
    subtitle: str = ""
    _: KW_ONLY
    figures: Sequence[Figure] = ()
    table: Sequence[Sequence[str]] = ()  # with its heading first
    charts: dict[str, dict[str, Breakdown]] | None = None  # by title, then by system
    reliability: Sequence[Bin] = ()
    diagrams: Diagrams | None = None

    def page(self) -> Page:
        return self


def as_json(value: Any) -> Any:
    """A result in JSON's types, without the fields that take no part in comparing it."""
    if is_dataclass(value):
        return {f.name: as_json(getattr(value, f.name)) for f in fields(value) if f.compare}
    if isinstance(value, Counts):
        return {"accuracy": value.accuracy, "instances": value.total}
    if isinstance(value, Bin):
        return value._asdict()
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return list(map(as_json, value)) if isinstance(value, list | tuple) else value


def format_figures(figures: Sequence[Figure]) -> str:
    width = max(len(figure.name) for figure in figures) + 1
    return "\n".join(f"{name:<{width}}{value:>7}  {note}".rstrip() for name, value, note in figures)
