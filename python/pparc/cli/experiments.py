"""Commands that measure what a PP model does for a parser."""

from pparc.base.errors import InputError
from pparc.cli import options as flags
from pparc.cli.options import Commands, Options, command, show
from pparc.cli.parsing import parser_flags, treebanks, untrained_parser
from pparc.experiment.demo import run_demo
from pparc.experiment.running import run_experiment


def register(commands: Commands) -> None:
    training = flags.reading, flags.convention, flags.threads, flags.seed, parser_flags
    example = "experiment --train ewt:train --dev ewt:dev --test ewt:test"
    parser = command(commands, "experiment", experiment, example, *training, flags.html)
    parser.add_argument("--train", required=True, metavar="TREEBANK")
    parser.add_argument("--test", required=True, metavar="TREEBANK")
    parser.add_argument("-o", "--output", dest="folder", help="keep the models and parses here")

    parser = command(commands, "demo", demo, "demo", flags.threads, flags.html)
    parser.add_argument("--sample", action="store_true", help="use the small bundled treebank")


def experiment(options: Options) -> None:
    """Compare a parser alone, with a model's PP arcs, stacked on it, and with oracle arcs."""
    train, dev, test = treebanks(options, options.train, options.dev, options.test)
    parser, model = untrained_parser(options, train)
    if model is None:
        raise InputError("the experiment needs a PP model", "leave out --pp none")
    how = flags.chosen(options, "mode", "stack", "folds", "convention", "folder")
    show(options, run_experiment(train, dev or None, test, model=model, parser=parser, **how))


def demo(options: Options) -> None:
    """Run the experiment on English web text, or offline on a small bundled treebank."""
    show(options, run_demo(sample=options.sample, threads=options.threads))
