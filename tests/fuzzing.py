"""What the fuzzers try. A target takes any bytes, and may raise nothing but `PparcError`.

    make fuzz                             # every target, for ten minutes each
    python tests/fuzzing.py models -max_total_time=60

An input that breaks a target is left in tests/findings/TARGET, where the tests replay it.
"""

import contextlib
import functools
import gzip
import json
import os
import sys
import tempfile
import warnings
from pathlib import Path

if __name__ == "__main__":
    import atheris

    instrumented = atheris.instrument_imports(include=["pparc"], enable_loader_override=False)
else:
    instrumented = contextlib.nullcontext()

with instrumented:
    import numpy as np
    import safetensors.numpy

    import planted
    import pparc
    from pparc.base import modelfile
    from pparc.corpus.formats.treebank import format_treebank
    from pparc.corpus.formats.tuples import BELINKOV_PARTS
    from pparc.corpus.multiword import offsets_in_text
    from pparc.text.reading import TextReader
    from pparc.text.shown import as_written
    from pparc.vectors.lexicon import read_lexicon

FORMATS = Path(__file__).parent / "formats" / "1"
FINDINGS = Path(__file__).parent / "findings"
MODELS = [
    *(FORMATS / f"{name}.pparc" for name in ("closest", "backoff", "svm", "hpcd", "tensor")),
    *(FORMATS / f"{name}.pparc" for name in ("context", "parser", "transformer")),
    *(path for path in sorted(FORMATS.parent.glob("2/*.pparc")) if path.stem != "corrected"),
]
ODD_VALUES = (None, True, -1, 0, 1, 3, 2**31, 2**70, 0.5, float("nan"), "", "x", [], [0], {})


def written(path, data):
    path.write_bytes(data)
    return path


def labelled_data(data, folder, skip_invalid=False):
    """Whatever is read can be written, and then reads as the same."""
    found = pparc.read_data(written(folder / "data", data), skip_invalid=skip_invalid)
    if isinstance(found, pparc.Instances):
        pparc.write_instances(found, folder / "again")
        assert len(pparc.read_data(folder / "again")) == len(found)
    else:
        again = written(folder / "again", "".join(format_treebank(found)).encode())
        assert pparc.read_data(again, skip_invalid=skip_invalid, format="conllu") == found
        list(pparc.extract(found))


def belinkov(data, folder):
    for part, text in zip(BELINKOV_PARTS, data.split(b"\f") * 7, strict=False):
        written(folder / f"set.{part}", text)
    list(pparc.read_data(folder / "set"))


def raw_text(data, folder):
    """Offsets index the file, and what `parse` would write is CoNLL-U with a true `# text`."""
    sentences = list(TextReader(raw=True).file(written(folder / "text", data)))
    text = (folder / "text").read_text("utf-8-sig")
    for sentence in sentences:
        excerpt = sentence.source.excerpt
        assert text.startswith(excerpt.text, excerpt.start)
        assert all(excerpt.start <= start < end <= len(text) for start, end in sentence.spans)
    try:
        pparc.write_treebank(map(as_written, sentences), folder / "again")
        lengths = [len(offsets_in_text(s)) for s in pparc.read_treebank(folder / "again")]
    except pparc.InputError as error:
        raise AssertionError(error) from None
    assert lengths == list(map(len, sentences))


def documents(data, folder, name):
    for sentence in TextReader().corpus([written(folder / name, data)]):
        assert sentence.source.excerpt.document is not None


def vectors(data, folder, name="vectors", **options):
    found = pparc.load_vectors(written(folder / name, data), **options)
    assert found.matrix.shape == (len(found.words), found.dim)
    assert np.isfinite(found.matrix).all()


def reader(read):
    return lambda data, folder: read(written(folder / "file", data))


@functools.cache
def model_parts(path):
    with safetensors.safe_open(path, "np") as file:
        return file.metadata()["pparc"].split(" ", 2), safetensors.numpy.load_file(path)


def places(node):
    """Each value in a JSON tree as (its container, its key), but only the start of a long list."""
    keys = list(node) if isinstance(node, dict) else range(min(len(node), 6))
    for key in keys:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def spoilt(array, how):
    ways = [
        lambda: array[:-1],
        lambda: array[:0],
        lambda: array.reshape(-1),
        lambda: array.astype(np.float64),
        lambda: array.astype(np.int8),
        lambda: np.full_like(array, -1 if array.dtype.kind == "i" else 1),
        lambda: np.full_like(array, np.iinfo(array.dtype).max if array.dtype.kind in "iu" else 9e9),
    ]
    return np.ascontiguousarray(ways[how % len(ways)]())


def forged_model(data, folder):
    """A released file with some values changed and its checksum made right: three bytes a change.

    It may be refused or be of no use, but must not take the interpreter down.
    """
    (version, _, text), arrays = model_parts(MODELS[sum(data[:1]) % len(MODELS)])
    tree, arrays = json.loads(text), dict(arrays)
    values = list(places(tree))
    for high, low, how in zip(data[1::3], data[2::3], data[3:12:3], strict=False):
        node, key = values[(256 * high + low) % len(values)]
        if key == "$array" and isinstance(node[key], str) and node[key] in arrays:
            arrays[node[key]] = spoilt(arrays[node[key]], how)
        else:
            node[key] = ODD_VALUES[how % len(ODD_VALUES)]
    text = json.dumps(tree)
    label = {"pparc": f"{version} {modelfile.checksum(text, arrays)} {text}"}
    model = pparc.load(written(folder / "model", safetensors.numpy.save(arrays, label)))
    with contextlib.suppress(Exception):
        (model.parse if isinstance(model, pparc.Parser) else model.attach)(planted.sentences(2))


TREEBANK = "\n\n".join(planted.SAMPLE.read_text().split("\n\n")[:2]).encode() + b"\n\n"
PLUS = b"# global.columns = FORM ID UPOS HEAD\nGo\t1\tVERB\t0\n\n"
RANGES = b"1-2\tdu" + b"\t_" * 8 + b"\n1\tde\t_\tADP\t_\t_\t2\tcase\t_\t_\n"
RANGES += b"2\tle\t_\tNOUN\t_\t_\t0\troot\t_\t_\n2.1\tx" + b"\t_" * 8 + b"\n\n"
TUPLE = b'{"preposition": "in", "object": "a", "candidates": ["b", "c"], "label": 0}\n'
DATA = [TREEBANK, PLUS, RANGES, TUPLE, b"0 join board as director V\n1 is a of b N\n"]
DATA += [(FORMATS / "instances.jsonl").read_bytes()]
TABLES = [b"2 2\nthe 0.1 -2e-1\nof 1 2\n", b"the 0.1 0.2\nof 1 2\n"]
TABLES += [b"2 2\n" + b"".join(w + np.float32([0.5, -1]).tobytes() for w in (b"a ", b"\nb "))]

MARKDOWN = (
    "# A \ufb01g 🎉\n- **Don't** [go](a.md) &amp; `x`\n1. trans-\nport\xad :) No\u200b.\n> It's"
)

# A target's first byte picks one of its readers, each listed with some sound inputs.
TARGETS = {
    "corpora": [
        (labelled_data, DATA),
        (functools.partial(labelled_data, skip_invalid=True), DATA),
        (belinkov, [b"with\n\ffork\n\fate pie\n\f1 -1\n\fNN\n\f1\n\f2\n"]),
        (raw_text, [b"Dr. Lee can't go. \"It's 3.5%,\" she said.\n\nSee a@b.org (well-known)."]),
        (reader(pparc.read_taught), [(FORMATS / "taught.jsonl").read_bytes()]),
    ],
    "text": [
        (raw_text, [MARKDOWN.encode()]),
        (functools.partial(documents, name="a.jsonl"), [b'{"id": 1, "text": "Go to bed."}\n{}\n']),
        (functools.partial(documents, name="a.csv"), [b'id,text\r\na,"Go, ""now""\nto it."\r\n']),
    ],
    "words": [
        (vectors, TABLES),
        (functools.partial(vectors, words=["of", "b"]), TABLES),
        (functools.partial(vectors, name="vectors.gz"), [gzip.compress(TABLES[0], mtime=0)]),
        (reader(pparc.read_clusters), [b"0101\tthe\t20\n011\tof\t9\n", b"the\t0101\nof\t011\n"]),
        (reader(read_lexicon), [b"eat\twith\tat\nfork\ttool\n"]),
    ],
    "models": [
        (reader(pparc.load), [(FORMATS / "closest.pparc").read_bytes()]),
        (forged_model, [bytes([number]) for number in range(len(MODELS))]),
    ],
}


def seeds(target):
    readers = enumerate(TARGETS[target])
    return [bytes([number]) + data for number, (_, inputs) in readers for data in inputs]


def attempt(target, data, folder):
    readers = TARGETS[target]
    with warnings.catch_warnings(action="ignore"):
        readers[sum(data[:1]) % len(readers)][0](data[1:], folder)


def fuzz(target, *flags):
    def one(data):
        with contextlib.suppress(pparc.PparcError):
            attempt(target, data, Path(folder))

    (FINDINGS / target).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as corpus:
        os.environ["PPARC_CACHE"] = folder  # where forged encoders are merged
        for number, data in enumerate(seeds(target)):
            written(Path(corpus, str(number)), data)
        fixed = [f"-artifact_prefix={FINDINGS / target}/", "-timeout=10", "-max_len=2000"]
        atheris.Setup([sys.argv[0], *fixed, *flags, corpus], one)
        atheris.Fuzz()


if __name__ == "__main__":
    fuzz(*sys.argv[1:])
