"""Progress bars and notes on standard error.

Notes go to the `pparc` logger at level INFO. Setting that logger to ERROR hides the bars too.
"""

import io
import logging
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pparc.base.terminal import printable

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("pparc")

_SECONDS_BETWEEN_LINES = 60


def note(text: str) -> None:
    logger.info(printable(text))


def progress(
    iterable: Iterable[Any] | None = None,
    *,
    total: int | None = None,
    desc: str = "",
    unit: str = "it",
) -> "tqdm[Any]":
    """A bar on a terminal, once the work has taken a second; elsewhere, a note each minute."""
    from tqdm import tqdm

    how: dict[str, Any] = {"delay": 1, "disable": not logger.isEnabledFor(logging.WARNING)}
    if not (sys.stderr and sys.stderr.isatty()):
        how = {
            "file": _Notes(),
            "ncols": 0,  # This prints the figures without the bar.
            "delay": _SECONDS_BETWEEN_LINES,
            "mininterval": _SECONDS_BETWEEN_LINES,
            "miniters": 0,
            "position": 0,  # Otherwise a nested bar would move the cursor.
            "disable": not logger.isEnabledFor(logging.INFO),
        }
    return tqdm(
        iterable, total=total, desc=desc, unit=unit, unit_scale=unit == "B", leave=False, **how
    )


class _Notes(io.TextIOBase):
    """Turns each drawing of a bar into a note."""

    def write(self, text: str) -> int:
        if line := text.strip():
            logger.getChild("progress").info(printable(line))
        return len(text)
