"""Prepositional phrase attachment, and arc features that bring it to dependency parsers."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from pparc.api import *  # noqa: F403
else:
    # The names load at first use, so that the command can handle Ctrl-C before NumPy is imported.
    def __getattr__(name):
        api = importlib.import_module("pparc.api")
        for public in ["__all__", *api.__all__]:
            globals().setdefault(public, getattr(api, public))
        if name not in globals():
            raise AttributeError(f"module 'pparc' has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return sorted({*__getattr__("__all__"), *globals()})
