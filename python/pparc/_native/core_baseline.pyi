"""Every `core_*` module has this interface."""

from pparc._native import models as models
from pparc._native import parser as parser
from pparc._native import text as text
from pparc._native import trees as trees

def instruction_sets() -> list[str]:
    """Those that this processor can run, fastest last."""
