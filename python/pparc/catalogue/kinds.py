"""The models by name.

To add one, import its class here and list it in `MODELS`. Its `kind`, which must be unique, is then
a name for `--model`. The import also lets its files be loaded, and `tests/models/test_contract.py`
takes its cases from the list.

`pparc.api` imports this module, so a model's module must import `Model` from `pparc.models.model`.
Using `pparc.Model` there is a circular import.
"""

from typing import Any

from pparc.base.errors import InputError
from pparc.catalogue.context import ContextRanker
from pparc.catalogue.transformer import TransformerRanker
from pparc.models.model import Model
from pparc.rankers.baselines.backoff import BackOff
from pparc.rankers.baselines.closest import Closest
from pparc.rankers.baselines.svm import SVMRanker
from pparc.rankers.papers.hpcd import HC, HPC, HPCD, HPCDN, HPCL, HPCN, HPCT, Composition
from pparc.rankers.papers.tensor_product import TensorProduct

DEFAULT_MODEL = ContextRanker.kind
MODELS: dict[str, type[Model]] = {
    model.kind: model
    for model in (
        *(ContextRanker, TransformerRanker, HPCD, TensorProduct),
        *(HC, HPC, HPCT, HPCL, HPCN, HPCDN),
        *(Closest, SVMRanker, BackOff),
    )
}


def new_model(name: str, *, paper: bool = False, **settings: Any) -> Model:
    """An untrained model. `paper` starts from the hyperparameters of Belinkov et al.

    The class is called without arguments before `settings` are applied, so each of its fields
    needs a default.
    """
    if name not in MODELS:
        raise InputError(f"there is no model {name!r}", f"choose from {', '.join(MODELS)}")
    model = MODELS[name]
    if not paper:
        return model().set_params(**settings)
    if not issubclass(model, Composition):
        raise InputError(f"{name} has no preset", "it is for the composition models, such as hpcd")
    return model.paper().set_params(**settings)
