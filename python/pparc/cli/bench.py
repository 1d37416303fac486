"""The command that measures speed."""

from collections.abc import Iterable
from functools import partial

from pparc.base.errors import InputError
from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.sentence import Sentence
from pparc.corpus.treebank import iter_treebank
from pparc.models.model import Model
from pparc.models.stored import DATA
from pparc.workflows.benchmark import SECONDS, run_benchmark


def register(commands: Commands) -> None:
    shared = flags.reading, flags.raw_text, flags.threads, flags.fast_model
    parser = command(commands, "bench", bench, "bench corpus.txt --model balanced", *shared)
    parser.add_argument(
        "input", nargs="?", metavar="INPUT", help="text or a treebank; by default, a small sample"
    )
    parser.add_argument(
        "--seconds", type=float, default=SECONDS, help="for the timed passes (default: %(default)g)"
    )


def bench(options: Options) -> None:
    """Measure a model's speed and memory on this machine."""
    if not 0 < options.seconds < 1e6:
        raise InputError(
            f"cannot measure for {options.seconds:g} seconds", "give a time such as 20"
        )

    def read(model: Model) -> Iterable[Sentence]:
        if options.input is None:
            return (Sentence(s.words) for s in iter_treebank(DATA / "sample.conllu"))
        return flags.text_or_treebank(options, options.input, model.tokenizers)

    load = partial(settings.saved_model, options, options.model)
    show(options, run_benchmark(load, read, options.threads, options.seconds))
