"""The `pparc` command: its arguments, and what becomes of errors."""

import argparse
import contextlib
import functools
import logging
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import pparc
from pparc.base import extension
from pparc.base.errors import InputError, PparcError, PparcWarning, SkippedInput
from pparc.base.progress import logger, note
from pparc.base.resources import thread_count
from pparc.cli import (
    attach,
    bench,
    data,
    experiments,
    models,
    parsing,
    predict,
    settings,
    treebanks,
    vectors,
)
from pparc.cli.outputs import check_outputs

_EXAMPLES = """examples:
  pparc attach "She ate the spaghetti with chopsticks."
  pparc repair parsed.conllu -o repaired.conllu
  pparc experiment --train train.conllu --test test.conllu --vectors en.100.bin

`pparc COMMAND --help` says more. `-` is standard input or output."""


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pparc",
        description=pparc.__doc__,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"pparc {pparc.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (attach, treebanks, experiments, parsing, predict, models, data, vectors, bench):
        group.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = argument_parser().parse_args(settings.with_bare_enrich(arguments))
    try:
        with _messages(options.quiet) as skipped:
            thread_count(vars(options).get("threads"))
            extension.instruction_set()
            check_outputs(options)
            options.run(options)
            if count := sum(reader.code_words for reader in options.readers):
                words = f"{count:,} word{'s' * (count > 1)}"
                note(f"left out {words} as code; --format text keeps everything")
    except PparcError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except MemoryError:
        print("out of memory; use less data, fewer dimensions or fewer threads", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 141
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except OSError as error:
        print(InputError(error.strerror or str(error), path=error.filename), file=sys.stderr)
        return 2
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        remedy = "please report it, with the traceback that PYTHONDEVMODE=1 shows"
        print(f"pparc has a bug: {error!r}; {remedy}", file=sys.stderr)
        return 1
    if skipped:
        counts = (f"{n:,} {unit}{'s' * (n > 1)}" for unit, n in skipped.items())
        print(f"skipped {' and '.join(counts)}; the rest is written", file=sys.stderr)
    return 3 if skipped and not vars(options).get("skip_invalid") else 0


@contextlib.contextmanager
def _messages(quiet: bool) -> Iterator[Counter[str]]:
    """Notes and warnings as lines on standard error, each warning once; and what was skipped."""
    handler, level = logging.StreamHandler(), logger.level
    say_once = functools.cache(lambda text: print(f"warning: {text}", file=sys.stderr))
    skipped: Counter[str] = Counter()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if isinstance(message, SkippedInput):
            skipped[message.unit] += 1
        say_once(str(message))

    logger.addHandler(handler)
    logger.setLevel(logging.ERROR if quiet else logging.INFO)
    try:
        with warnings.catch_warnings(action="always", category=PparcWarning):
            warnings.showwarning = show
            yield skipped
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
