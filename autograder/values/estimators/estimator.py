"""A scikit-learn estimator as plain data, read through its public attributes and methods."""

from __future__ import annotations

import contextlib
import inspect
import numbers
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..display import printable, show
from ..snapshot import Snapshot, is_array, is_instance, is_list, leaves, restore
from .probes import is_estimator, outputs_of

_LEFT_OUT = re.compile(
    r"(n_iter|t|solver|dual_gap|loss_curve|refit_time|cv_results|best_index|scorer|support"
    r"|support_vectors|dual_coef|estimators?|output_indices|sparse_output|rank|singular)_"
)
"""Attributes that are large, or differ between right answers, as with the order of the rows."""
_PROPERTIES = ("coef_", "feature_importances_")


@dataclass(frozen=True)
class Estimator(Snapshot):
    """A judge reads parameters and fitted attributes as on the real one: `got.C`, `got.coef_`."""

    tag = "estimator"
    can_be_input = False

    class_name: str
    parameters: dict[str, Any]
    changed: list[str]
    """The parameters that are not at their defaults, which vary between versions."""
    fitted: dict[str, Any]
    iterative: bool
    """Whether a solver fitted it only up to a tolerance."""
    outputs: list[np.ndarray | None]
    """What it gives for each probe. The parts of a pipeline are not tried by themselves."""

    @classmethod
    def capture(cls, value: Any) -> Estimator | None:
        return replace(cls.of(value), outputs=outputs_of(value)) if is_estimator(value) else None

    @classmethod
    def of(cls, model: Any) -> Estimator:
        parameters = model.get_params(deep=False)
        declared = inspect.signature(type(model).__init__).parameters
        changed = [
            name
            for name, setting in parameters.items()
            if name not in declared or not _is_default(setting, declared[name].default)
        ]
        iterative = "tol" in parameters and getattr(model, "n_iter_", None) is not None
        if iterative and "max_iter" in changed and "max_iter" in declared:
            limits = parameters["max_iter"], declared["max_iter"].default
            if all(isinstance(limit, int) and np.max(model.n_iter_) < limit for limit in limits):
                changed.remove("max_iter")  # it converged before either limit
        fitted = _as_data(_fitted(model))
        return cls(type(model).__name__, _as_data(parameters), changed, fitted, iterative, [])

    def is_valid(self) -> bool:
        return (
            type(self.class_name) is str
            and type(self.iterative) is bool
            and is_list(self.changed, str)
            and all(type(part) is dict for part in (self.parameters, self.fitted))
            and is_list([*self.parameters, *self.fitted], str)
            and is_list(self.outputs)
            and all(output is None or is_array(output, "f", 2) for output in self.outputs)
        )

    def __getattr__(self, name: str) -> Any:
        for part in ("fitted", "parameters"):
            if not name.startswith("_") and name in vars(self).get(part, ()):
                return vars(self)[part][name]
        raise AttributeError(f"the estimator has no parameter or fitted attribute {name!r}")

    def parts(self) -> list[Estimator]:
        """Return this estimator and all those in it, in order. A search holds its best one."""
        fitted = [self.fitted.get(name) for name in ("best_estimator_", "transformers_")]
        inner = leaves(next(filter(_is_given, fitted), self.parameters))
        return [self, *(p for one in inner if isinstance(one, Estimator) for p in one.parts())]

    def is_fitted(self) -> bool:
        return any(part.fitted for part in self.parts())

    def restore(self) -> Estimator:
        parameters, fitted = restore((self.parameters, self.fitted), for_judge=True)
        return replace(self, parameters=parameters, changed=list(self.changed), fitted=fitted)

    def for_judge(self) -> Estimator:
        return self.restore()

    def meaning(self) -> Any:
        tried = any(output is not None for output in self.outputs)
        parts = [(p.class_name, p.settings(), None if tried else p.fitted) for p in self.parts()]
        return parts, self.outputs

    def settings(self) -> dict[str, Any]:
        """Return the parameters that were changed, apart from those that hold other estimators."""
        return {
            name: value
            for name, value in self.parameters.items()
            if name in self.changed and not any(isinstance(v, Estimator) for v in leaves(value))
        }

    def describe(self) -> str:
        return f"a {printable(self.class_name, 60)}"

    def noun(self) -> str:
        return "a scikit-learn estimator"

    def show(self) -> str:
        steps = [s for s in leaves(self.parameters.get("steps")) if isinstance(s, Estimator)]
        if steps:
            return printable(f"a Pipeline of {'; '.join(step.show() for step in steps[:8])}", 600)
        settings = [f"{name}={show(self.parameters.get(name), 1)}" for name in self.changed[:8]]
        state = "fitted" if self.fitted else "not fitted"
        return printable(f"{self.class_name}({', '.join(settings)}), {state}", 600)


def _is_given(value: Any) -> bool:
    return value is not None


def _is_default(setting: Any, default: Any) -> bool:
    if isinstance(setting, numbers.Real) and isinstance(default, numbers.Real):
        return bool(setting == default or (setting != setting and default != default))
    return not is_estimator(setting) and repr(setting) == repr(default)


def _fitted(model: Any) -> dict[str, Any]:
    """Return the attributes that fitting gave the estimator."""
    found = {
        name: value
        for name, value in vars(model).items()
        if name.endswith("_") and not name.startswith("_") and not _LEFT_OUT.fullmatch(name)
    }
    for name in _PROPERTIES:
        with contextlib.suppress(AttributeError, ValueError):  # not fitted, or not for this kernel
            found[name] = getattr(model, name)
    if hasattr(tree := found.pop("tree_", None), "threshold"):  # a tree of neighbours has none
        found["tree_"] = {"feature": tree.feature, "threshold": tree.threshold, "value": tree.value}
        found["n_samples_"] = tree.n_node_samples[0]
    results: Any = getattr(model, "cv_results_", None)
    if isinstance(results, dict) and "params" in results:
        # Without the names of a pipeline's steps, or a setting that is the same throughout.
        grid = [
            [f"{k.rpartition('__')[2]}={_text(v)}" for k, v in p.items()] for p in results["params"]
        ]
        fixed = set(grid[0]).intersection(*grid)
        tried = [", ".join(sorted(one for one in point if one not in fixed)) for point in grid]
        found["scores_"] = dict(zip(tried, results.get("mean_test_score", np.zeros(len(tried)))))
    return found


def _text(setting: Any) -> str:
    return f"{float(setting):.6g}" if isinstance(setting, numbers.Real) else str(setting)


def _as_data(value: Any) -> Any:
    """Return `value` with each object that cannot be captured replaced by its name."""
    if isinstance(value, dict):
        return {key: _as_data(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, (list, tuple, range)) or is_instance(value, "pandas", "Index"):
        return [_as_data(item) for item in value]
    if is_estimator(value):
        return Estimator.of(value)
    if (
        value is None
        or isinstance(value, (str, numbers.Real, np.bool_, np.ndarray))
        or is_instance(value, "scipy.sparse", "spmatrix", "sparray")
    ):
        return value
    if hasattr(value, "get_n_splits"):
        return repr(value)
    return getattr(value, "__name__", type(value).__name__)
