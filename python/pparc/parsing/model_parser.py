"""A PP model that predicts whole trees, used as a parser."""

from collections.abc import Iterable, Iterator

from pparc.base.errors import InputError
from pparc.corpus.enhanced import without_tree
from pparc.corpus.sentence import Sentence, batches
from pparc.models.model import Model
from pparc.parsing.parser import only_sentences


class ModelParser:
    """The `parse` and `iter_parse` of a `Parser`, for a model that has `knows_heads`.

    Example:
        >>> (tree,) = pparc.load_parser("balanced").parse(pparc.tokenize("Put it on the shelf."))
    """

    def __init__(self, model: Model) -> None:
        self.model, self.tokenizers = model, model.tokenizers

    def parse(self, sentences: Iterable[Sentence], pinned: None = None) -> list[Sentence]:
        """Copies with predicted heads and relations, and with tags where they had none."""
        return list(self.iter_parse(sentences, pinned))

    def iter_parse(self, sentences: Iterable[Sentence], pinned: None = None) -> Iterator[Sentence]:
        """`parse` for a stream of any length, in constant memory."""
        if pinned is not None:
            raise InputError("a PP model cannot parse with pinned arcs", "use a pparc.Parser")
        for batch in batches(map(without_tree, only_sentences(sentences))):
            yield from self.model.decide(batch, trees=True).trees or ()
