"""A PP model that predicts whole trees, used as a parser."""

from collections.abc import Iterable, Iterator

from pparc.corpus.sentence import Sentence
from pparc.models.model import Model
from pparc.parsing.base_parser import BaseParser, pinned_batches
from pparc.parsing.constraints import ForcedArcs

_BATCH_WORDS = 20_000


class ModelParser(BaseParser):
    """Parses with a model that has `knows_heads`.

    Example:
        >>> (tree,) = pparc.load_parser("balanced").parse(pparc.tokenize("Put it on the shelf."))
    """

    def __init__(self, model: Model) -> None:
        self.model, self.tokenizers = model, model.tokenizers

    @property
    def languages(self) -> tuple[str, ...]:
        return self.model.languages

    def iter_parse(
        self, sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs] | None = None
    ) -> Iterator[Sentence]:
        for batch, pins in pinned_batches(sentences, pinned, _BATCH_WORDS):
            yield from self.model.decide(batch, trees=True, morphology=True, pins=pins).trees or ()
