"""Commands that describe, convert and fetch data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from pparc.base.files import unless_erasing
from pparc.cli import options as flags
from pparc.cli.options import Commands, Options, command, show
from pparc.corpus.conventions import settle_convention
from pparc.corpus.extraction import CANDIDATE_RULES, extract
from pparc.corpus.formats.jsonl import write_instances
from pparc.corpus.formats.sources import FORMATS, open_data
from pparc.corpus.instances import Instances
from pparc.corpus.named.datasets import fetch, locate
from pparc.corpus.named.upstream import CATALOGUE
from pparc.corpus.sentence import batches
from pparc.evaluation.breakdown import percent
from pparc.loading.description import describe


def register(commands: Commands) -> None:
    parser = command(commands, "info", info, "info train.conllu", flags.reading, flags.convention)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--format", choices=(*FORMATS, "vectors"), help="by default, detected")
    parser.add_argument("--trust-pickle", action="store_true", help="load gensim's pickled vectors")

    example = "extract train.conllu -o train.jsonl"
    shared = flags.reading, flags.data_format, flags.convention, flags.output_stream
    parser = command(commands, "extract", run_extract, example, *shared)
    parser.add_argument("treebank", metavar="TREEBANK")
    parser.add_argument("--candidates", choices=CANDIDATE_RULES, default="wide")

    group = commands.add_parser("data", help="List and download public data sets.")
    actions = group.add_subparsers(metavar="ACTION", required=True)
    command(actions, "list", list_sets, "data list")
    parser = command(actions, "fetch", fetch_sets, "data fetch ewt wordnet UD_German-GSD")
    parser.add_argument("names", nargs="+", metavar="NAME", help="a set, set:part, or UD treebank")


def info(options: Options) -> None:
    """Read through a treebank, instance set, vector file or model, and describe it."""
    how = {name: vars(options)[name] for name in ("format", "convention", "trust_pickle")}
    show(options, describe(options.file, **how, **flags.how_to_read(options)))


def run_extract(options: Options) -> None:
    """Write a treebank's PPs and their candidate heads as JSON Lines."""
    data = open_data(options.treebank, format=options.format, **flags.how_to_read(options))
    parts: Iterable[Instances]
    if isinstance(data, Instances):
        parts = [data]
    else:
        data = unless_erasing(data, options.treebank, options.output)
        convention, trees = settle_convention(flags.counted(data, "extracting"), options.convention)
        parts = (
            extract(batch, candidates=options.candidates, convention=convention)
            for batch in batches(trees)
        )
    counts: Counter[str] = Counter()

    def counted(part: Instances) -> Instances:
        counts.update(reached=int((part.labels >= 0).sum()), total=len(part) + part.dropped)
        return part

    written = write_instances(map(counted, parts), options.output)
    recall = percent(counts["reached"], counts["total"])
    show(options, {"instances": written, "candidate_recall": recall})


def list_sets(options: Options) -> None:
    """List the data sets that can be named, and which parts are on this machine."""
    sets = [
        {
            "name": entry.name,
            "description": entry.description,
            "licence": entry.licence,
            "parts": list(entry.parts),
            "present": list(locate(entry.name)),
        }
        for entry in CATALOGUE.values()
    ]
    if options.json:
        return flags.print_json_list(sets)
    return flags.print_lines(
        f"{facts['name']:<13}{facts['description']}\n{'':<13}{facts['licence']}\n{'':<13}"
        + ", ".join(part + " (here)" * (part in facts["present"]) for part in facts["parts"])
        for facts in sets
    )


def fetch_sets(options: Options) -> None:
    """Download data sets into the cache, and print where they are."""
    paths = {
        f"{name.partition(':')[0]}:{part}": str(path)
        for name in options.names
        for part, path in fetch(name).items()
    }
    show(options, paths)
