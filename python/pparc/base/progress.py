"""Progress bars and notes on standard error.

Notes go to the `pparc` logger at level INFO. Setting that logger to ERROR hides the bars too.
"""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pparc.base.terminal import printable

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("pparc")


def note(text: str) -> None:
    logger.info(printable(text))


def progress(
    iterable: Iterable[Any] | None = None,
    *,
    total: int | None = None,
    desc: str = "",
    unit: str = "it",
) -> "tqdm[Any]":
    """A bar that appears on a terminal once the work has taken a second."""
    from tqdm import tqdm

    quiet = not logger.isEnabledFor(logging.WARNING)
    return tqdm(
        iterable, total=total, desc=desc, unit=unit, delay=1, leave=False, disable=quiet or None
    )
