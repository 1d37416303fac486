"""A model's decision about one prepositional phrase."""

from typing import NamedTuple


class Attachment(NamedTuple):
    """Where a PP attaches, free of any head convention. Words count from 1.

    `object_probability` is the chance that the preposition opens a PP with this object at all.
    Given that, `probability` is the chance of `head`, and `alternatives` holds the other
    candidates with theirs, best first. `role` is what the PP means, such as "time", and
    `supersense` is a finer label of SNACS. A model that knows no roles leaves them None.
    """

    head: int
    preposition: int
    object: int
    probability: float
    alternatives: tuple[tuple[int, float], ...] = ()
    object_probability: float = 1.0
    role: str | None = None
    role_probability: float | None = None
    supersense: str | None = None
