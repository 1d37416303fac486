"""What a PP means: a scene role of SNACS (Schneider et al. 2018), and the plain role above it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc._native.core_baseline import models
from pparc.corpus.sentence import Sentence

ROLE_OF = models.ROLE_OF  # cpp/runtime/rows/roles.cpp has the table.
ROLES = tuple(dict.fromkeys(ROLE_OF.values()))
SUPERSENSES = tuple(ROLE_OF)
SUPERSENSE_NUMBERS = {name: number for number, name in enumerate(SUPERSENSES)}
# for each supersense, the number of its role
ROLE_NUMBERS = np.array([ROLES.index(role) for role in ROLE_OF.values()])


def best_roles(supersenses: NDArray[Any]) -> list[tuple[str, float, str]]:
    """Each row's likeliest role, that role's probability, and its likeliest supersense."""
    return models.best_roles(supersenses.astype(np.float32, copy=False))


def with_supersenses(sentence: Sentence, labels: Mapping[int, str]) -> Sentence:
    """A copy in which the prepositions at these positions have these labels."""
    items = {position: {"Supersense": name} for position, name in labels.items()}
    return sentence.with_misc(items) if items else sentence


def gold_supersenses(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """The position and label of each word that has `Supersense=` in its MISC column."""
    for position, items in enumerate(sentence.misc or (), 1):
        name = f"|{items}".partition("|Supersense=")[2].partition("|")[0]
        if name in ROLE_OF:
            yield position, name
        elif name:
            remedy = "give a scene role of SNACS, such as Locus"
            raise sentence.error(f"there is no supersense {name!r}", remedy, position)
