"""Rebuild the list of common English words, from EWT's training set and the raw text in PPARC_DATA.

The tokeniser uses it to mend words that are broken at a line end, and to notice other languages.
"""

import os
import re
from collections import Counter
from pathlib import Path

import pparc
from pparc.base.files import atomic_write, read_lines
from pparc.text.language import WORD_LIST

LEAST_COUNT = 2  # in lower case, which keeps names out


def main() -> None:
    texts = [sentence.text for sentence in pparc.read_data("ewt:train")]
    for path in sorted(Path(os.environ["PPARC_DATA"], "text").glob("*.txt.gz")):
        texts += (line for _, line in read_lines(path))
    counts = Counter(re.findall(r"\b[a-z]+\b", "\n".join(texts)))
    words = sorted(word for word, count in counts.items() if count >= LEAST_COUNT)
    with atomic_write(WORD_LIST) as file:
        file.write("\n".join(words) + "\n")


if __name__ == "__main__":
    main()
