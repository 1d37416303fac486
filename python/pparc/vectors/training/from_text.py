"""Training word vectors on a corpus, from linear or syntactic contexts.

A corpus is read once and spooled to a temporary file, so it may be a generator or a pipe, and
larger than memory. To adapt to a domain, chain source and target text.
"""

from __future__ import annotations

import marshal
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from pparc.base.errors import InputError, require_gensim
from pparc.base.limits import MAX_DIMENSIONS
from pparc.base.progress import progress
from pparc.base.resources import thread_count
from pparc.corpus.sentence import Sentence
from pparc.vectors.table import Vectors
from pparc.vectors.training.contexts import MARK, bansal_tuples, contexts_of, levy_goldberg_pairs
from pparc.vectors.training.counting import count_neighbours

METHODS = ("skipgram", "counts", "bansal", "levy-goldberg")

# gensim's threads race, so that their result differs from run to run. Up to this many tokens one
# thread is quick enough and is used, and rare words are kept, since a small corpus has few others.
SMALL_CORPUS = 2_000_000

_HIERARCHICAL = {"hs": 1, "negative": 0}
_SETTINGS: dict[str, dict[str, Any]] = {
    "skipgram": {"window": 5, **_HIERARCHICAL},
    "bansal": {"window": 2, **_HIERARCHICAL},
    # gensim has no separate context vocabulary: both ends of a pair are trained, and half of the
    # negative samples are words. That approximates Levy and Goldberg's word2vecf.
    "levy-goldberg": {"window": 1, "hs": 0, "negative": 10, "sample": 0},
}
_COUNTS_WINDOW = 2
_SPOOL_BATCH = 2000


def train_vectors(
    sentences: Iterable[Sequence[str] | Sentence],
    dim: int = 100,
    *,
    method: str = "skipgram",
    window: int | None = None,
    epochs: int | None = None,
    min_count: int | None = None,
    lower: bool = True,
    seed: int = 0,
    threads: int | None = None,
) -> Vectors:
    """Word vectors, commonest word first. All methods but "counts" need gensim.

    Args:
        sentences: Lists of words or `Sentence`s; for the syntactic methods, parsed `Sentence`s.
        dim: How many values each vector has.
        method: "skipgram" or "counts", from neighbouring words; or "bansal" or "levy-goldberg".
        window: By default 5 for "skipgram", and 2 for "counts" and "bansal".
        epochs: By default 5, and up to 20 for a corpus of under 600,000 tokens. "counts" has none.
        min_count: Rarer words are left out; by default 1 for a small corpus and otherwise 5.
        lower: Put words in lower case. Turn it off where capitals are letters, as in Buckwalter.
        seed: Of the first vectors and of the sampling.
        threads: With more than one, a corpus of over two million tokens gives varying results.

    Example:
        >>> vectors = pparc.train_vectors(pparc.iter_treebank("train.conllu"), 20, method="bansal")
    """
    _check(method, dim, window=window, epochs=epochs, min_count=min_count)
    if method != "counts":
        word2vec = require_gensim("models.word2vec", "training skip-gram vectors")
    workers = thread_count(threads)
    with tempfile.TemporaryFile() as file:
        spool = _Spool(file, _sequences(sentences, method, lower))
        tokens = spool.counts.total()
        is_small = tokens <= SMALL_CORPUS
        min_count = min_count or (1 if is_small else 5)
        counts = {token: n for token, n in spool.counts.items() if n >= min_count}
        if sum(not token.startswith(MARK) for token in counts) < 2:
            raise InputError(
                f"fewer than two words occur at least {min_count} times, too few to train vectors",
                "give more text",
            )
        if method == "counts":
            frequencies = dict(Counter(counts).most_common())
            with progress(total=spool.length, desc="counting", unit="seq") as bar:
                spool.on_batch = bar.update
                return count_neighbours(spool, frequencies, window or _COUNTS_WINDOW, dim, seed)
        model = word2vec.Word2Vec(
            vector_size=dim,
            sg=1,
            min_count=1,
            seed=seed % 2**32,
            workers=1 if is_small else workers,
            **_SETTINGS[method] | ({"window": window} if window else {}),
        )
        model.build_vocab_from_freq(counts)
        epochs = epochs or min(max(3_000_000 // tokens, 5), 20)
        with progress(total=epochs * spool.length, desc="training vectors", unit="seq") as bar:
            spool.on_batch = bar.update
            model.train(spool, total_examples=spool.length, epochs=epochs)
    rows = [row for row, token in enumerate(model.wv.index_to_key) if not token.startswith(MARK)]
    return Vectors([model.wv.index_to_key[row] for row in rows], model.wv.vectors[rows])


def _check(method: str, dim: int, **counts: int | None) -> None:
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}", f"choose from {', '.join(METHODS)}")
    if not 1 <= dim <= MAX_DIMENSIONS:
        raise InputError(f"cannot train {dim} dimensions", f"use from 1 to {MAX_DIMENSIONS:,}")
    for name, value in counts.items():
        if value is not None and value < 1:
            raise InputError(f"{name} cannot be {value}", "give 1 or more")


def _sequences(sentences: Iterable[Any], method: str, lower: bool) -> Iterator[list[str]]:
    is_linear = method in ("skipgram", "counts")

    def prepared(sentence: Any) -> Any:
        if isinstance(sentence, str):
            raise InputError("vectors are trained on lists of words", "tokenise the text first")
        words = sentence.words if isinstance(sentence, Sentence) else sentence
        words = list(map(str.lower if lower else str, words))
        if is_linear:
            return words
        return sentence.replace(words=words) if isinstance(sentence, Sentence) else Sentence(words)

    if is_linear:
        return map(prepared, sentences)
    rewrite = bansal_tuples if method == "bansal" else levy_goldberg_pairs
    return contexts_of(map(prepared, sentences), rewrite)


class _Spool:
    """Token sequences in a file, to be read once for each epoch."""

    def __init__(self, file: IO[bytes], sequences: Iterator[list[str]]) -> None:
        self.counts: Counter[str] = Counter()
        self.length = 0
        self.on_batch: Any = None
        self._file = file
        self._sizes: list[int] = []
        with progress(desc="reading", unit="seq") as bar:
            while batch := list(islice(sequences, _SPOOL_BATCH)):
                self.counts.update(chain.from_iterable(batch))
                self.length += len(batch)
                self._sizes.append(file.write(marshal.dumps(batch)))
                bar.update(len(batch))

    def __iter__(self) -> Iterator[list[str]]:
        self._file.seek(0)
        for size in self._sizes:
            # After Ctrl-C the file is closed while gensim's reading thread still runs.
            if self._file.closed:
                return
            batch = marshal.loads(self._file.read(size))
            yield from batch
            self.on_batch(len(batch))
