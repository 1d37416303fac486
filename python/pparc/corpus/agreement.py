"""How far a parse agrees with a gold tree, as the CoNLL 2018 scorer counts it."""

from pparc.corpus.sentence import BLANK, Sentence


def right_words(gold: Sentence, parse: Sentence) -> tuple[int, int]:
    """How many words have their head, and how many of those their relation, subtypes aside."""
    blanks = [BLANK] * len(gold)
    columns = (
        gold.heads or (),
        parse.heads or (),
        gold.relations or blanks,
        parse.relations or blanks,
    )
    attached = [(a, b) for wanted, head, a, b in zip(*columns, strict=False) if wanted == head]
    return len(attached), sum(
        a == b or a.partition(":")[0] == b.partition(":")[0] for a, b in attached
    )
