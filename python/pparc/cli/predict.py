"""The command that serves parsers written in other languages."""

from pparc.base.errors import InputError
from pparc.cli import options as flags
from pparc.cli.options import Commands, Options, command
from pparc.corpus.formats.treebank import write_treebank
from pparc.loading.files import able_to_tag
from pparc.models.training.folds import FOLDS
from pparc.parsing.hook import MODES, PPArcHook
from pparc.predicting.columns import annotate, annotate_out_of_fold
from pparc.predicting.streaming import serve
from pparc.text.shown import as_written


def register(commands: Commands) -> None:
    shared = flags.reading, flags.raw_text, flags.threads, flags.output_stream, flags.convention
    example = "predict train.conllu --model pp.pparc --out-of-fold -o marked.conllu"
    parser = command(commands, "predict", predict, example, *shared, flags.model)
    parser.add_argument("input", metavar="INPUT", help="a treebank or raw text")
    parser.add_argument(
        "--stream", action="store_true", help="answer each CoNLL-U sentence as soon as it arrives"
    )
    parser.add_argument("--out-of-fold", action="store_true", help="for a parser's training set")
    parser.add_argument(
        "--stack", action="store_true", help="also mark every word's head, relation and tag"
    )
    parser.add_argument("--folds", type=flags.positive, default=FOLDS)
    parser.add_argument("--mode", choices=MODES, default="rich", help="of the features")


def predict(options: Options) -> None:
    """Write PP predictions and arc features into CoNLL-U's MISC column, for any parser."""
    how = flags.chosen(options, "convention", "mode", "folds")
    if options.stream:
        if options.out_of_fold:
            raise InputError("--out-of-fold needs the whole treebank", "leave out --stream")
        if options.raw or options.format or options.one_per_line:
            raise InputError("--stream reads CoNLL-U, not raw text", "send a line for each word")
        choice = flags.model_choice(options)
        hook = PPArcHook(choice.for_language(choice.language), **how)
        if options.stack:
            hook.stacked()  # refuses a model of PPs only, before any request comes
        serve(hook, choice, options.input, options.output, options.encoding, stack=options.stack)
        return
    model, text = able_to_tag(*flags.model_and_text(options))
    hook = PPArcHook(model, **how)
    mark = annotate_out_of_fold if options.out_of_fold else annotate
    marked = mark(hook, flags.counted(text, "predicting"), stack=options.stack)
    write_treebank(map(as_written, marked), options.output)
