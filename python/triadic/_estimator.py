"""scikit-learn's estimator protocol, without importing it: that takes twice as long as pandas.

`clone`, pipelines and parameter searches need only the methods here. scikit-learn is imported
where one of its own objects is due: its tags, its exception and its warning.
"""

import inspect
import reprlib
import warnings
from typing import Any, Self


class Estimator:
    """Its parameters are the arguments of `__init__`, kept unchanged. Fitted names end in `_`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name. None is an estimator itself, so `deep` changes nothing."""
        return {name: getattr(self, name) for name in sorted(inspect.signature(type(self)).parameters)}

    def set_params(self, **params: Any) -> Self:
        """Change parameters, for the next `fit`."""
        known = self.get_params()
        if unknown := [name for name in params if name not in known]:
            raise ValueError(
                f"{type(self).__name__} has no parameter {unknown[0]!r}; it has {', '.join(known)}"
            )
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={_SHORT.repr(value)}"
            for name, value in self.get_params().items()
            if repr(value) != repr(parameters[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") and not name.startswith("__") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))


_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def check_fitted(estimator: Estimator) -> None:
    if not estimator.__sklearn_is_fitted__():
        from sklearn.exceptions import NotFittedError

        raise NotFittedError(f"this {type(estimator).__name__} is not fitted yet; call fit first")


def warn_unconverged(message: str) -> None:
    """Warn the caller of the `fit` that calls this."""
    from sklearn.exceptions import ConvergenceWarning

    warnings.warn(message, ConvergenceWarning, stacklevel=3)
