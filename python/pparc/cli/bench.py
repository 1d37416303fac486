"""The command that measures speed."""

from collections.abc import Iterable
from functools import partial

from pparc.base.errors import InputError
from pparc.catalogue.stored import DATA
from pparc.cli import options as flags
from pparc.cli import settings
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.formats.treebank import iter_treebank
from pparc.corpus.sentence import Sentence
from pparc.loading.model_choice import default_model
from pparc.models.model import Model
from pparc.text.language import ENGLISH, document_language
from pparc.timing.benchmark import SECONDS, run_benchmark


def register(commands: Commands) -> None:
    shared = flags.reading, flags.raw_text, flags.threads, flags.model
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

    name, text = options.model, None
    if name is None and options.input is not None:
        language, text = document_language(flags.text_or_treebank(options))
        name = default_model(language)

    def read(model: Model) -> Iterable[Sentence]:
        if options.input is None:
            return (Sentence(s.words) for s in iter_treebank(DATA / "sample.conllu"))
        return text or flags.text_or_treebank(options, model)

    load = partial(settings.saved_model, options, name or default_model(ENGLISH))
    show(options, run_benchmark(load, read, options.threads, options.seconds))
