"""The raw text that teachers label for their students, in a mixed order."""

import gzip
import os
import random
from collections.abc import Iterator
from pathlib import Path

ENGLISH_SHARD_WORDS = 100_000
LIKE_THE_WEB = ("blogs", "email", "forum", "questions", "reviews")


def english_shards() -> Iterator[str]:
    """Small genres and those like the web come sooner, so the first few are a good mixture."""
    shard, words = [], 0
    for paragraph in _mixed(_files("text", "*")):
        shard.append(paragraph)
        words += len(paragraph.split())
        if words >= ENGLISH_SHARD_WORDS:
            yield "\n\n".join(shard)
            shard, words = [], 0
    yield "\n\n".join(shard)


def foreign_languages() -> list[str]:
    return sorted({path.name[:2] for path in _files("text-many", "*")})


def foreign_paragraphs(language: str) -> list[str]:
    return _mixed(_files("text-many", f"{language}[.-]*"))


def _mixed(paths: list[Path]) -> list[str]:
    """Small sources come sooner, so that one large manual or debate does not fill the start."""
    draw, paragraphs = random.Random(0), []
    for path in paths:
        text = gzip.decompress(path.read_bytes()).decode()
        lateness = len(text) ** 0.5 / (2 if path.name.startswith(LIKE_THE_WEB) else 1)
        paragraphs += [(draw.random() * lateness, line) for line in text.split("\n") if line]
    return [paragraph for _, paragraph in sorted(paragraphs)]


def _files(folder: str, pattern: str) -> list[Path]:
    return sorted(Path(os.environ["PPARC_DATA"], folder).glob(f"{pattern}.gz"))
