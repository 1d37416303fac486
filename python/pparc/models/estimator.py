"""scikit-learn's conventions for settings, without importing it."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

from pparc.base.errors import InputError

_PLAIN_TYPES: dict[str, Any] = {
    "int": Integral,
    "float": Real,
    "bool": bool,
    "str": str,
    "None": type(None),
}


@dataclass(eq=False, repr=False)
class Estimator:
    """A subclass's dataclass fields are its settings: stored as given, and read by `fit`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        if unknown := sorted(settings.keys() - self.get_params().keys()):
            raise InputError(
                f"{type(self).__name__} has no setting {unknown[0]!r}",
                f"choose from {', '.join(sorted(self.get_params()))}",
            )
        for name, value in settings.items():
            setattr(self, name, value)
        return self

    def clone(self, **changes: Any) -> Self:
        """An untrained model with the same settings, apart from these changes."""
        return type(self)(**self.get_params()).set_params(**changes)

    def check_params(self) -> None:
        """Refuse a number, boolean or string setting whose value has another type."""
        for field in fields(self):
            value, names = getattr(self, field.name), str(field.type).split(" | ")
            if not set(names) <= _PLAIN_TYPES.keys():
                continue
            if not isinstance(value, tuple(_PLAIN_TYPES[name] for name in names)):
                raise InputError(f"{field.name} is {value!r}", f"give {' or '.join(names)}")
            if isinstance(value, int | float) and not 0 <= value < 2**63:
                raise InputError(f"{field.name} is {value}", "give a number from 0 up")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __repr__(self) -> str:
        values = self.get_params()
        changed = [
            f"{f.name}={values[f.name]!r}" for f in fields(self) if values[f.name] != f.default
        ]
        return f"{type(self).__name__}({', '.join(changed)})"
