"""Short sentences made from the frames and the classes of nouns in bench/data.

They show a student far more objects of each kind than the written sentences of contrasts.py do.
"""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from pparc.corpus.conventions import PP

NOUNS, FRAMES = (
    tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text())
    for name in ("nouns", "frames")
)
DETERMINERS = {
    "count": ["a"] * 10 + ["the"] * 8 + ["her", "his"],
    "mass": [""] * 14 + ["the"] * 5 + ["some"],
    "fixed": [""],
}
SUBJECTS = "I, We, They, She, He, She, He, You, John, Mary, Sam, Alice, My sister, Our neighbor"


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def noun_phrase(classes: str, generator: random.Random) -> list[str]:
    kinds = NOUNS[generator.choice(classes.split())]
    kind, noun = generator.choice([(k, noun) for k, text in kinds.items() for noun in items(text)])
    phrase = f"{generator.choice(DETERMINERS[kind])} {noun}"
    return re.sub(r"^a (?=[aeio]|u[^nst]|unk)", "an ", phrase).split()


def subject_and_verb(verbs: str, generator: random.Random) -> list[str]:
    base, _, irregular = generator.choice(items(verbs)).partition("/")
    past = irregular or re.sub(r"(?<![aeiou])y$", "i", base).removesuffix("e") + "ed"
    subject = generator.choice(items(SUBJECTS))
    if generator.random() < 0.4:
        subject = " ".join(noun_phrase("person worker", generator)).capitalize()
    forms = [f"{subject} {past}"] * 12 + [f"{subject} {m} {base}" for m in ("will", "tried to")]
    return generator.choice([*forms, f"They {base}", base.capitalize()]).split()


def generate(per_reading: int) -> Iterator[tuple[list[str], PP]]:
    """Each reading gets that many sentences if the preposition has a rival one, or else a few."""
    generator = random.Random(0)
    for frame in FRAMES["frames"]:
        readings = {key: value for key, value in frame.items() if key not in ("verbs", "nouns")}
        for preposition, both in readings.items():
            for _ in range(per_reading if all(both) else per_reading // 6):
                start = subject_and_verb(frame["verbs"], generator)
                clause = start + noun_phrase(frame["nouns"], generator)
                for head, classes in zip((len(start), len(clause)), both, strict=True):
                    if classes:
                        words = [*clause, preposition, *noun_phrase(classes, generator)]
                        yield [*words, "."], PP(head, len(clause) + 1, len(words))
