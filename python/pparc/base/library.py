"""Where the package keeps the C library, for programs that are not in Python."""

import sys
from pathlib import Path

from pparc._native import core_baseline

# In an editable install, what was compiled is not beside the sources.
_COMPILED = Path(core_baseline.__file__).parent
_NAMES = {"darwin": "libpparc.dylib", "win32": "pparc.dll"}


def get_include() -> str:
    """The folder of `pparc.h`, the header of the C library.

    Example:
        >>> flags = ["-I", pparc.get_include()]
    """
    return str(_COMPILED / "include")


def get_library() -> str:
    """The path of libpparc, the shared C library, which runs without Python.

    Example:
        >>> library = ctypes.CDLL(pparc.get_library())
    """
    return str(_COMPILED / _NAMES.get(sys.platform, "libpparc.so"))
