"""The flags that several commands share, and the printing of results."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from pparc.attaching.output import as_one_list, write_lines
from pparc.base.files import StrPath, open_binary, unless_erasing
from pparc.base.kinds import Kind, binary_kind
from pparc.base.progress import progress
from pparc.base.terminal import printable
from pparc.corpus.conventions import HEAD_CONVENTIONS
from pparc.corpus.formats.sources import FORMATS, iter_named_treebank, read_data
from pparc.corpus.instances import Instances
from pparc.corpus.named.datasets import resolve
from pparc.corpus.sentence import Sentence
from pparc.loading.model_choice import ModelChoice
from pparc.models.model import Model
from pparc.text.language import in_language
from pparc.text.markup.formats import READERS
from pparc.text.reading import TextReader

Options = argparse.Namespace
Flags = Callable[[argparse.ArgumentParser], object]
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def command(
    commands: Commands, name: str, run: Callable[[Options], None], example: str, *flags: Flags
) -> argparse.ArgumentParser:
    """A command that `run` carries out, and whose docstring describes."""
    description = run.__doc__ or ""
    parser = commands.add_parser(
        name,
        help=description.partition("\n")[0],
        description=description,
        epilog=f"example: pparc {example}",
    )
    parser.set_defaults(command=name, run=run, readers=[])
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("-q", "--quiet", action="store_true", help="no notes or progress bars")
    for add in flags:
        add(parser)
    return parser


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def positive(text: str) -> int:
    return natural(str(int(text) - 1)) + 1


def file(name: str) -> str:
    if name == "-":
        raise ValueError(name)
    return name


def flag(*names: str, **settings: Any) -> Flags:
    """One flag, with the arguments of `add_argument`, to be added to any command."""
    return lambda parser: parser.add_argument(*names, **settings)


threads = flag("--threads", type=positive, help="by default, all that are available")
seed = flag("--seed", type=natural, default=0)
output_file = flag("-o", "--output", required=True, metavar="OUT")
output_stream = flag("-o", "--output", default="-", metavar="OUT", help="default: print it")
checkpoint = flag("--checkpoint", type=file, metavar="FILE", help="keep progress here, and resume")
html = flag("--html", metavar="FILE", help="also write a self-contained page")
_BY_LANGUAGE = "a file or a bundled name; by default, balanced for English and else multilingual"
model = flag("--model", help=_BY_LANGUAGE)
parser_name = flag("--parser", help=_BY_LANGUAGE)
language = flag("--language", help="a code such as fr; by default, it is detected")
data_format = flag("--format", choices=FORMATS, help="by default, told from the content")
convention = flag(
    "--convention",
    choices=HEAD_CONVENTIONS,
    help="whether the object (ud) or the preposition heads a PP; by default, detected",
)


def reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the input (default: utf-8)")
    parser.add_argument(
        "--skip-invalid", action="store_true", help="pass over bad input, count it, and succeed"
    )


def raw_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--raw", action="store_true", help="the input is plain text, whatever it seems"
    )
    parser.add_argument(
        "--format", choices=READERS, help="of the text; by default, a file's extension says"
    )
    parser.add_argument("--one-per-line", action="store_true", help="each line is one sentence")
    parser.add_argument("--text-field", metavar="F", help="in JSON or a table (default: text)")
    parser.add_argument("--id-field", metavar="F", help="in JSON or a table (default: id)")
    parser.add_argument("--language-field", metavar="F", help="has each record's language code")
    language(parser)


def chosen(options: Options, *names: str) -> dict[str, Any]:
    """These options, as keyword arguments."""
    return {name: getattr(options, name) for name in names}


def how_to_read(options: Options) -> dict[str, Any]:
    return chosen(options, "encoding", "skip_invalid")


def side_encoding(options: Options, path: StrPath) -> str:
    """Vectors and taught files are UTF-8 whatever the input is, unless they plainly are not."""
    if options.encoding != "utf-8" and os.path.isfile(path):
        with open_binary(path) as stream:
            if binary_kind(stream.read(8)) is Kind.UTF16:
                return str(options.encoding)
    return "utf-8"


def treebank(options: Options, name: str) -> Iterator[Sentence]:
    sentences = _in_given_language(options, iter_named_treebank(name, **how_to_read(options)))
    return unless_erasing(sentences, name, _output(options))


def labelled_data(options: Options, name: str) -> list[Sentence] | Instances:
    data = read_data(name, format=options.format, **how_to_read(options))
    if isinstance(data, Instances):
        return replace(data, sentences=list(_in_given_language(options, data.sentences)))
    return list(_in_given_language(options, data))


def _in_given_language(options: Options, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    language = vars(options).get("language")
    return in_language(sentences, language) if language else iter(sentences)


def text_reader(
    options: Options, model: Any = None, choice: ModelChoice | None = None
) -> TextReader:
    """For the model or parser that the user named, or else for those that `choice` will open.

    It is kept in `options.readers`, for the closing note.
    """
    fields = chosen(options, "text_field", "id_field", "language_field")
    how = chosen(options, "format", "one_per_line", "raw") | fields | how_to_read(options)
    reader = (
        choice.reader(**how) if choice and not model else TextReader(model, options.language, **how)
    )
    options.readers.append(reader)
    return reader


def text_or_treebank(
    options: Options, model: Any = None, choice: ModelChoice | None = None
) -> Iterator[Sentence]:
    sentences = text_reader(options, model, choice).file(resolve(options.input))
    return unless_erasing(sentences, options.input, _output(options))


def model_choice(options: Options) -> ModelChoice:
    return ModelChoice(options.model, options.language, options.threads)


def model_and_text(options: Options) -> tuple[Model, Iterator[Sentence]]:
    """The model that is named or that suits the input; and the input, raw text or a treebank."""
    choice = model_choice(options)
    return choice.for_document(text_or_treebank(options, choice.model))


def _output(options: Options) -> str:
    return vars(options).get("output") or "-"


def counted(sentences: Iterable[Sentence], doing: str) -> Iterable[Sentence]:
    return progress(sentences, desc=doing, unit="sentence")


def print_lines(lines: Iterable[str]) -> None:
    write_lines(lines, "-")


def print_json_list(items: Iterable[dict[str, Any]]) -> None:
    """One item a line, as they come."""
    print_lines(as_one_list(json.dumps(item, ensure_ascii=False) for item in items))


def show(options: Options, result: Any) -> None:
    """Print a dictionary of facts, or a result that has `as_dict`; write its page if asked."""
    if vars(options).get("html"):
        result.write_html(options.html)
    facts = result if isinstance(result, dict) else result.as_dict()
    if options.json:
        text = json.dumps(facts, ensure_ascii=False)
    elif isinstance(result, dict):
        text = "\n".join(f"{name.replace('_', ' ')}: {_plain(facts[name])}" for name in facts)
    else:
        text = str(result)
    if vars(options).get("output") == "-":  # Standard output is taken.
        print(printable(text), file=sys.stderr)
    else:
        print_lines([text])


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
