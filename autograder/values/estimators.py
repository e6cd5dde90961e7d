"""scikit-learn estimators: the class, the parameters and the fitted attributes."""

from __future__ import annotations

import contextlib
import inspect
import numbers
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .display import printable, sentence, show
from .snapshot import Snapshot, is_array, is_instance, is_list, leaves, restore

if TYPE_CHECKING:
    from .compare import Comparison

_NO_EFFECT = re.compile(
    r"n_jobs|verbose.*|copy.*|memory|cache_size|pre_dispatch|leaf_size|sparse_(output|threshold)"
    r"|return_train_score"
)
"""Parameters that never change what is learned."""
_HOW_TO_FIT = re.compile(
    r"(svd_)?solver|algorithm|max_iter|tol|random_state|warm_start|n_init|dual|penalty|cv|func"
)
"""Parameters whose effect, if they have any, shows in the fitted attributes."""
_INCIDENTAL = re.compile(
    r"(n_iter|t|solver|dual_gap|loss_curve|refit_time|cv_results|best_index"
    r"|scorer|support|support_vectors|dual_coef|estimator|output_indices|sparse_output|rank"
    r"|singular)_"
)
"""Attributes that differ between right answers, for example with the order of the rows."""
_BY_FEATURE = re.compile(
    r"(coef|feature_importances|cluster_centers|components|theta|mean|var|scale"
    r"|training_data|support_mean|center|min|data_(min|max|range))_"
)
"""Attributes whose last axis has an entry for each feature."""
_SOLVER_SLACK = 3e-3
"""Iterative solvers stop about this far apart, relative to the size of the coefficients."""
_FEATURES = "feature_names_in_"
_PROPERTIES = ("coef_", "feature_importances_")
_NAMED_PARTS = ("steps", "transformers", "transformers_", "transformer_list", "estimators")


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

    @classmethod
    def capture(cls, value: Any) -> Estimator | None:
        if not is_instance(value, "sklearn.base", "BaseEstimator"):
            return None
        parts = [part[1] for part in getattr(value, "transformers_", ()) if part[1] != "drop"]
        if len(parts) == 1 and (only := cls.capture(parts[0])):
            return only  # a ColumnTransformer that only picks the columns for it
        parameters = value.get_params(deep=False)
        declared = inspect.signature(type(value).__init__).parameters
        changed = [
            name
            for name, setting in parameters.items()
            if name not in declared or repr(setting) != repr(declared[name].default)
        ]
        if hasattr(value, "effective_metric_"):  # "euclidean" is "minkowski" with p=2
            changed = [name for name in changed if name not in ("metric", "p")]
        iterative = "tol" in parameters and getattr(value, "n_iter_", None) is not None
        fitted = _as_data(_fitted(value))
        return cls(type(value).__name__, _as_data(parameters), changed, fitted, iterative)

    def is_valid(self) -> bool:
        return (
            type(self.class_name) is str
            and type(self.iterative) is bool
            and is_list(self.changed, str)
            and all(type(part) is dict for part in (self.parameters, self.fitted))
            and is_list([*self.parameters, *self.fitted], str)
        )

    def __getattr__(self, name: str) -> Any:
        for part in ("fitted", "parameters"):
            if not name.startswith("_") and name in vars(self).get(part, ()):
                return vars(self)[part][name]
        raise AttributeError(f"the estimator has no parameter or fitted attribute {name!r}")

    def restore(self) -> Estimator:
        parameters, fitted = restore((self.parameters, self.fitted), for_judge=True)
        return replace(self, parameters=parameters, changed=list(self.changed), fitted=fitted)

    def for_judge(self) -> Estimator:
        return self.restore()

    def conform(self, got: Any, comparison: Comparison, where: str) -> Estimator:
        if not isinstance(got, Estimator):
            raise comparison.wrong_type(got, self, where)
        return got

    def differ(self, got: Estimator, comparison: Comparison, where: str) -> str | None:
        problem = self._problem(got, comparison, where)
        theirs, ours = _feature_names(got), _feature_names(self)
        if not (problem and theirs and ours) or theirs == ours:
            return problem
        if sorted(theirs) != sorted(ours):
            return sentence(f"{where} should be fitted on the columns {show(ours)}.")
        order = [theirs.index(name) for name in ours]
        return self._problem(_with_features(got, order), comparison, where)

    def _problem(self, got: Estimator, comparison: Comparison, where: str) -> str | None:
        if got.class_name != self.class_name:
            return str(comparison.wrong_type(got, self, where))
        if self.fitted and not got.fitted:
            return sentence(f"{where} has not been fitted. Call its `fit` method.")
        settings = [
            name
            for name in self.parameters
            if (name in self.changed or name in got.changed)
            and not _NO_EFFECT.fullmatch(name)
            and not (self.fitted and _HOW_TO_FIT.fullmatch(name))
        ]
        # A setting such as alpha=1e-6 is exact, so the absolute tolerance must not hide it.
        parts = [(name, replace(comparison, atol=0.0)) for name in settings]
        parts += [(name, comparison) for name in self.fitted if name != _FEATURES]
        theirs, ours = {**got.parameters, **got.fitted}, {**self.parameters, **self.fitted}
        for name, rules in parts:
            place = f"`{name}` of the {self.class_name}"
            if name not in theirs:
                return f"{place} is missing."
            mine, model = (_without_names(name, side[name]) for side in (theirs, ours))
            if name in ("coef_", "intercept_"):  # a target given as one column adds an axis
                mine, model = _squeezed(mine), _squeezed(model)
            if self.iterative and name in ("coef_", "intercept_", "support_mean_"):
                rules = _with_solver_slack(rules, model, at_least=float(name != "coef_"))
            if name in _NAMED_PARTS:
                rules = comparison
            if problem := rules.problem(mine, model, place):
                return problem
        return None

    def describe(self) -> str:
        return f"a {printable(self.class_name, 60)}"

    def show(self) -> str:
        steps = [s for s in leaves(self.parameters.get("steps")) if isinstance(s, Estimator)]
        if steps:
            return printable(f"a Pipeline of {'; '.join(step.show() for step in steps[:8])}", 600)
        settings = [f"{name}={show(self.parameters.get(name), 1)}" for name in self.changed[:8]]
        state = "fitted" if self.fitted else "not fitted"
        return printable(f"{self.class_name}({', '.join(settings)}), {state}", 600)


def _with_solver_slack(comparison: Comparison, expected: Any, at_least: float) -> Comparison:
    if not isinstance(expected, (np.ndarray, float)):
        return comparison
    size = float(np.abs(expected).max(initial=at_least))
    return replace(comparison, atol=max(comparison.atol, _SOLVER_SLACK * size))


def _squeezed(value: Any) -> Any:
    return np.squeeze(value) if isinstance(value, np.ndarray) else value


def _feature_names(estimator: Estimator) -> list[str]:
    """Return the columns that an estimator, or a pipeline's first step, was fitted on, if known."""
    steps = [s for s in leaves(estimator.parameters.get("steps")) if isinstance(s, Estimator)]
    names = (steps[0] if steps else estimator).fitted.get(_FEATURES)
    return names if is_list(names, str) else []  # type: ignore[return-value]


def _with_features(value: Any, order: list[int]) -> Any:
    """Return the estimators in `value` as if they were fitted on their features in this order."""
    if isinstance(value, list):
        return [_with_features(item, order) for item in value]
    if not isinstance(value, Estimator):
        return value
    fitted = {name: item for name, item in value.fitted.items() if name != _FEATURES}
    for name, item in fitted.items():
        by_feature = _BY_FEATURE.fullmatch(name) and isinstance(item, np.ndarray)
        if by_feature and item.shape[-1:] == (len(order),):
            fitted[name] = item[..., order]
    tree = fitted.get("tree_")
    if isinstance(tree, dict) and is_array(tree.get("feature"), "i", 1):
        features = [order.index(n) if n in order else n for n in tree["feature"].tolist()]
        fitted["tree_"] = {**tree, "feature": np.array(features)}
    parameters = {name: _with_features(item, order) for name, item in value.parameters.items()}
    return replace(value, parameters=parameters, fitted=fitted)


def _fitted(estimator: Any) -> dict[str, Any]:
    """Return the attributes that fitting gave the estimator, apart from incidental ones."""
    found = {
        name: value
        for name, value in vars(estimator).items()
        if name.endswith("_") and not name.startswith("_") and not _INCIDENTAL.fullmatch(name)
    }
    for name in _PROPERTIES:
        with contextlib.suppress(AttributeError, ValueError):  # not fitted, or not for this kernel
            found[name] = getattr(estimator, name)
    if "feature_importances_" in found:  # an ensemble's trees are too large to keep
        members = np.ravel(np.array(found.pop("estimators_", []), object))
        if trees := [member.tree_ for member in members if hasattr(member, "tree_")]:
            found["mean_threshold_"] = np.mean([tree.threshold.mean() for tree in trees])
            found["mean_value_"] = np.mean([np.abs(tree.value).mean() for tree in trees])
    if "transformers_" in found:  # the columns that it drops do not matter
        found = {"transformers_": [part for part in found["transformers_"] if part[1] != "drop"]}
    if tree := found.pop("tree_", None):
        found["tree_"] = {"feature": tree.feature, "threshold": tree.threshold, "value": tree.value}
    return found | _summaries(estimator)


def _summaries(estimator: Any) -> dict[str, Any]:
    """Return figures for what a model keeps privately, or in the order of its training rows."""
    if hasattr(estimator, "_fit_X"):  # all that a nearest-neighbours model learns is its data
        X, y = estimator._fit_X, getattr(estimator, "_y", None)
        squares = X.multiply(X) if hasattr(X, "multiply") else np.square(X, dtype=float)
        ones = np.ones(X.shape[0])
        targets = ones if y is None else np.reshape(y, (len(ones), -1)).sum(axis=1)
        sums = [X.T @ ones, squares.T @ ones, X.T @ targets]
        return {"training_data_": np.array(sums) / len(ones)}
    vectors: Any = getattr(estimator, "support_vectors_", None)
    if is_array(vectors, "f", 2) and len(vectors):
        weights = np.abs(estimator.dual_coef_).sum(axis=0)
        return {"support_mean_": np.sqrt(weights @ np.square(vectors) / weights.sum())}
    if hasattr(estimator, "_baseline_prediction"):  # histogram gradient boosting
        return {"n_iter_": estimator.n_iter_, "baseline_": estimator._baseline_prediction}
    return {}


def _as_data(value: Any) -> Any:
    """Return `value` with each object that cannot be captured replaced by its name."""
    if isinstance(value, dict):
        return {key: _as_data(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, (list, tuple, range)) or is_instance(value, "pandas", "Index"):
        return [_as_data(item) for item in value]
    if (
        value is None
        or isinstance(value, (str, numbers.Real, np.bool_, np.ndarray))
        or is_instance(value, "sklearn.base", "BaseEstimator")
        or is_instance(value, "scipy.sparse", "spmatrix", "sparray")
    ):
        return value
    if hasattr(value, "get_n_splits"):
        return repr(value)
    return getattr(value, "__name__", type(value).__name__)


def _without_names(attribute: str, value: Any) -> Any:
    """Return the steps of a pipeline, or the like, without the names that their author chose."""
    if attribute not in _NAMED_PARTS or not is_list(value, list):
        return value
    return [part[1] if len(part) == 2 else part[1:] for part in value]
