"""The raw text that teachers label for their students, shuffled into shards."""

import gzip
import os
import random
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

ENGLISH_SHARD_WORDS = 100_000
LIKE_THE_WEB = ("blogs", "email", "forum", "questions", "reviews")
FOREIGN_SHARD_BYTES = 200_000


def english_shards() -> Iterator[str]:
    """Small genres and those like the web come sooner, so the first few are a good mixture."""
    draw, paragraphs = random.Random(0), []
    for path in _files("text", "*"):
        text = _text_of(path)
        lateness = len(text) ** 0.5 / (2 if path.name.startswith(LIKE_THE_WEB) else 1)
        paragraphs += [(draw.random() * lateness, line) for line in text.split("\n") if line]
    sized = ((paragraph, len(paragraph.split())) for _, paragraph in sorted(paragraphs))
    return _shards(sized, ENGLISH_SHARD_WORDS)


def foreign_shards(languages: list[str]) -> Iterator[tuple[str, int, str]]:
    """Yield a language, a shard's number and its text: every language's first, then its second."""
    rounds = zip_longest(*map(_shards_of_language, languages))
    for number, shards in enumerate(rounds):
        pairs = zip(languages, shards, strict=True)
        yield from ((code, number, text) for code, text in pairs if text)


def _shards_of_language(code: str) -> Iterator[str]:
    """Small sources come sooner, so that one large manual or debate does not fill a shard."""
    draw, paragraphs = random.Random(0), []
    for path in _files("text-many", f"{code}[.-]*"):
        text = _text_of(path)
        lateness = len(text) ** 0.5
        paragraphs += [(draw.random() * lateness, line) for line in text.split("\n") if line]
    sized = ((paragraph, len(paragraph.encode())) for _, paragraph in sorted(paragraphs))
    return _shards(sized, FOREIGN_SHARD_BYTES)


def _shards(paragraphs: Iterator[tuple[str, int]], shard_size: int) -> Iterator[str]:
    shard, total = [], 0
    for paragraph, size in paragraphs:
        shard.append(paragraph)
        total += size
        if total >= shard_size:
            yield "\n\n".join(shard)
            shard, total = [], 0
    yield "\n\n".join(shard)


def _files(folder: str, pattern: str) -> list[Path]:
    return sorted(Path(os.environ["PPARC_DATA"], folder).glob(f"{pattern}.gz"))


def _text_of(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()
