"""The text that `accurate` labels for its students: PPARC_DATA/text, shuffled into shards."""

import gzip
import os
import random
from collections.abc import Iterator
from pathlib import Path

SHARD_WORDS = 100_000
LIKE_THE_WEB = ("blogs", "email", "forum", "questions", "reviews")


def shards() -> Iterator[str]:
    """Small genres and those like the web come sooner, so the first few are a good mixture."""
    draw, paragraphs = random.Random(0), []
    for path in sorted(Path(os.environ["PPARC_DATA"], "text").glob("*.txt.gz")):
        text = gzip.decompress(path.read_bytes()).decode()
        lateness = len(text) ** 0.5 / (2 if path.name.startswith(LIKE_THE_WEB) else 1)
        paragraphs += [(draw.random() * lateness, line) for line in text.split("\n") if line]
    shard, size = [], 0
    for _, paragraph in sorted(paragraphs):
        shard.append(paragraph)
        size += len(paragraph.split())
        if size >= SHARD_WORDS:
            yield "\n\n".join(shard)
            shard, size = [], 0
    yield "\n\n".join(shard)
