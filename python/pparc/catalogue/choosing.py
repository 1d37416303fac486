"""The base of a model that becomes an analyser or a ranker, as its data and settings allow."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

from pparc.analysers.analyser import Analyser
from pparc.analysers.model import AnalyserModel
from pparc.base.progress import note
from pparc.base.schema import State
from pparc.models.model import Model
from pparc.models.predictor import Predictor
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.model import RankerModel


@dataclass(eq=False, repr=False)
class EitherFamily(Model):
    """Training picks one of two classes, which have the same settings, and hands all work to it."""

    analyser_model: ClassVar[type[AnalyserModel]]
    ranker_model: ClassVar[type[RankerModel]]

    @property
    def chosen(self) -> Any:
        """This trained model, as an instance of the class that was picked."""
        is_analyser = isinstance(self.predictor, Analyser)
        return self.as_class(self.analyser_model if is_analyser else self.ranker_model)

    def describe(self) -> dict[str, Any]:
        return dict(self.chosen.describe())

    def _why_a_ranker(self, data: TrainingSet) -> str | None:
        """What rules an analyser out, if anything does."""
        raise NotImplementedError

    def _fit_predictor(self, data: TrainingSet, trainer: Trainer) -> Predictor:
        if reason := self._why_a_ranker(data):
            note(f"{reason}, so this is a ranker: it needs tags, and the C library cannot run it")
            return self.as_class(self.ranker_model)._fit_predictor(data, trainer)
        note("training an analyser, which gives tags, a tree and PPs from bare words")
        return self.as_class(self.analyser_model)._fit_predictor(data, trainer)

    def _refit_predictor(self, data: TrainingSet, trainer: Trainer) -> Predictor:
        refitted: Predictor = self.chosen._refit_predictor(data, trainer)
        return refitted

    def _fine_tune_predictor(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> Predictor:
        tuned: Predictor = self.chosen._fine_tune_predictor(data, trainer, epochs)
        return tuned

    def _settings(self) -> State:
        return dict(self.chosen._settings())

    @classmethod
    def _restore_predictor(cls, state: State) -> Predictor:
        chosen = cls.analyser_model if "network" in state else cls.ranker_model
        return chosen._restore_predictor(state)
