"""Learn which capitalised words start a sentence, from EWT train and the raw text in PPARC_DATA.

A capital is counted where a sentence surely starts, and where one surely does not. The tokeniser
consults the result after an abbreviation or an ellipsis, and where a space is missing.
"""

import os
import re
import textwrap
from collections import Counter
from pathlib import Path

import pparc
from pparc.base.files import atomic_write, read_lines

LEXICON = Path(__file__).parents[1] / "cpp/text/tables/learnt_lexicon.txt"
CAPITALISED = re.compile(r"(?:^|(?<=[a-z]{5}[.?!] )|(?P<inside>(?<=[a-z,] )))[A-Z][a-z]*\b(?!\.)")
FEWEST_STARTS, OPENER_ODDS = 20, 3
FEWEST_INSIDE, FEWEST_FOR_NEW_NAME = 3, 15


def main() -> None:
    texts = [sentence.text for sentence in pparc.read_data("ewt:train")]
    for path in sorted(Path(os.environ["PPARC_DATA"], "text").glob("*.txt.gz")):
        texts += (line for _, line in read_lines(path))
    starts, inside = Counter[str](), Counter[str]()
    for text in texts:
        for word in CAPITALISED.finditer(text):
            (starts if word["inside"] is None else inside)[word[0].lower()] += 1
    english = set((Path(pparc.__file__).parent / "text/english_words.txt").read_text().split())
    classes = {
        "Opener": [
            word
            for word in english
            if starts[word] >= max(FEWEST_STARTS, OPENER_ODDS * inside[word])
        ],
        "Name": [
            word
            for word, count in inside.items()
            if count > 2 * starts[word]
            and count >= (FEWEST_INSIDE if word in english else FEWEST_FOR_NEW_NAME)
        ],
    }
    with atomic_write(LEXICON) as file:
        file.write("# Written by bench/sentence_openers.py.\n")
        for name, words in classes.items():
            file.write(f"\n[{name}]\n{textwrap.fill(' '.join(sorted(words)), 100)}\n")


if __name__ == "__main__":
    main()
