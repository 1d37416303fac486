"""What a PP means: a scene role of SNACS (Schneider et al. 2018), and the plain role above it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.sentence import Sentence

_SUPERSENSES_BY_ROLE = {
    "time": ("Time", "StartTime", "EndTime", "Frequency", "Duration", "Interval"),
    "place": ("Locus",),
    "source": ("Source",),
    "goal": ("Goal", "Direction", "Path"),
    "means": ("Means", "Instrument", "Manner"),
    "reason": ("Explanation", "Purpose"),
    "agent": ("Agent", "Originator", "Causer", "Force"),
    "recipient": ("Recipient", "Beneficiary", "Experiencer"),
    "topic": ("Theme", "Topic", "Content", "Stimulus"),
    "comparison": ("ComparisonRef",),
    "amount": ("Cost", "Extent", "QuantityItem", "QuantityValue", "Approximator", "SetIteration"),
    "attribute": (
        *("Characteristic", "Possession", "PartPortion", "Stuff", "OrgMember", "Identity"),
        *("Species", "Gestalt", "Possessor", "Whole", "Org", "SocialRel"),
    ),
    "other": ("Circumstance", "Ancillary", "Ensemble"),
}

ROLES = tuple(_SUPERSENSES_BY_ROLE)
ROLE_OF = {name: role for role, names in _SUPERSENSES_BY_ROLE.items() for name in names}
SUPERSENSES = tuple(ROLE_OF)  # Model files depend on this order.
SUPERSENSE_NUMBERS = {name: number for number, name in enumerate(SUPERSENSES)}
# for each supersense, the number of its role
ROLE_NUMBERS = np.array([ROLES.index(role) for role in ROLE_OF.values()])

_FIRST_OF_ROLE = ROLE_NUMBERS.searchsorted(np.arange(len(ROLES)))


def role_probabilities(supersenses: NDArray[Any]) -> NDArray[Any]:
    """Add up the probabilities of `SUPERSENSES` into a column for each of `ROLES`."""
    return np.add.reduceat(supersenses, _FIRST_OF_ROLE, axis=1)


def best_roles(supersenses: NDArray[Any]) -> Iterator[tuple[str, float, str]]:
    """Each row's likeliest role, that role's probability, and its likeliest supersense."""
    roles = role_probabilities(supersenses)
    best = roles.argmax(axis=1)
    finer = np.where(best[:, None] == ROLE_NUMBERS, supersenses, -1).argmax(axis=1)
    return zip(
        [ROLES[number] for number in best.tolist()],
        roles.max(axis=1).clip(max=1).tolist(),
        [SUPERSENSES[number] for number in finer.tolist()],
        strict=True,
    )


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
