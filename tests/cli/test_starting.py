import subprocess
import sys

import pytest

INTERRUPTED_IMPORT = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(
    lambda event, args: event == "import" and args[0] == {!r} and signal.raise_signal(signal.SIGINT)
)
runpy.run_module("pparc", run_name="__main__")
"""


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("module", ["numpy", "numpy._core._multiarray_umath", "pparc.cli.options"])
def test_ctrl_c_during_imports_prints_one_word(module):
    done = python(INTERRUPTED_IMPORT.format(module), "attach", "Hi.")
    assert (done.returncode, done.stderr) == (130, "interrupted\n")


def test_names_load_at_first_use():
    done = python(
        "import sys, pparc; assert 'numpy' not in sys.modules\n"
        "from pparc import *; assert attach is pparc.attach and 'load' in dir(pparc)\n"
        "assert not hasattr(pparc, 'nonesuch')"
    )
    assert done.returncode == 0, done.stderr


def test_the_loader_alone_knows_every_kind_of_file():
    done = python(
        "import pparc.loading.files; from pparc.base.modelfile import Saveable\n"
        "before = set(Saveable._kinds); import pparc.api; print(set(Saveable._kinds) - before)"
    )
    assert done.stdout == "set()\n", done.stderr
