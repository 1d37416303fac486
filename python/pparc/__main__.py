"""Starts the `pparc` command, also as `python -m pparc`."""

import gc
import os
import signal
import sys
from typing import NoReturn


def start() -> int:
    gc.set_threshold(20_000)  # Most of a batch's objects are then freed before they are searched.
    # Raised inside an import, KeyboardInterrupt may be swallowed or turned into an ImportError.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, _stop)
    from pparc.cli.main import main

    try:
        signal.signal(signal.SIGINT, usual)
        return main()
    except KeyboardInterrupt:  # while the arguments are read, or an error is reported
        _stop()


def _stop(*_: object) -> NoReturn:
    os.write(2, b"interrupted\n")
    os._exit(130)


if __name__ == "__main__":
    sys.exit(start())
