"""Compare two models: what they do first, and their recipes to explain or to doubt it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..difference import Difference, Mismatch, plainly, unsure, wrong_type
from ..display import show
from ..fingerprint import fingerprint
from ..rules import Rules
from ..snapshot import is_array, leaves
from .estimator import Estimator

_PLUMBING = ("Pipeline", "ColumnTransformer", "FeatureUnion", "FunctionTransformer")
_NO_EFFECT = re.compile(
    r"n_jobs|verbose.*|copy.*|memory|cache_size|pre_dispatch|leaf_size|sparse(_output|_threshold)?"
    r"|return_train_score|error_score|probability|dtype|param_(grid|distributions)"
)
"""Parameters that never change what is learned, or that a search's results repeat."""
_HOW_TO_FIT = re.compile(
    r"(svd_)?solver|algorithm|max_iter|tol|random_state|warm_start|n_init|dual|cv|include_bias"
)
"""Parameters that a question usually leaves to the student."""
_SYNONYMS = re.compile(r"metric|p|penalty|l1_ratio|drop|init|categories|stop_words|class_weight")
"""Parameters in which one setting has several spellings."""
_ROW_COUNTS = ("n_samples_", "n_samples_seen_", "n_samples_fit_")
_STATISTICS = ("statistics_", "scores_", "variances_", "mean_", "means_")
_WEIGHTS = ("coef_", "cluster_centers_", "components_", "feature_importances_", "theta_")
_SOLVER_SLACK = 3e-3
"""Iterative solvers stop about this far apart, relative to the size of the outputs."""
_NEAR = 0.01
"""Outputs within this share of their spread belong to nearly the same model."""
_OTHER_DATA = "What the model learned is not right. Check the data that it was fitted on."


def conform(got: Any, expected: Estimator, rules: Rules, where: str) -> Estimator:
    """Return the answer if it is an estimator, or raise Mismatch."""
    if not isinstance(got, Estimator):
        raise wrong_type(got, expected, where)
    return got


def differ(got: Any, expected: Estimator, rules: Rules, where: str) -> Difference | None:
    """Return how a model differs from the expected one, or None."""
    got = conform(got, expected, rules, where)
    pairs, missing, extra = _paired_steps(got, expected)
    if expected.is_fitted() and not got.is_fitted():
        raise Mismatch(plainly(f"{where} has not been fitted. Call its `fit` method."))
    settings = list(_other_settings(pairs))
    chosen = [found for name, found, _ in settings if not _HOW_TO_FIT.fullmatch(name)]
    other_steps = _other_steps(missing, extra, where)
    if not expected.is_fitted():
        problems = [other_steps, *(found for _, found, _ in settings)]
        if _wiring(got) != _wiring(expected):
            problems.append(plainly("The model's steps have the wrong order or columns."))
        return next(filter(None, problems), None)
    if problem := _other_facts(pairs):
        return problem
    distance = _distance(got, expected, pairs, rules)
    asked = [found for name, found, is_asked in settings if is_asked and not _is_free(name, rules)]
    cause = next(filter(None, [other_steps, *chosen, *(found for _, found, _ in settings)]), None)
    is_renamed = bool(_other_columns(got, expected, where))
    if distance == "same":
        cause = other_steps if missing else next(iter(asked), _other_classes(pairs))
        reason = "The model predicts as ours does, but is built otherwise"
        if not cause:
            return None
    elif distance == "unknown" and not (other_steps or chosen):
        reason = "We could not try the model on our rows"
    elif distance == "near" and set(asked).isdisjoint(chosen):
        reason = "The model is nearly ours, but not quite"
    elif _has_same_weights(got, expected, bool(extra) or is_renamed) and not (asked or missing):
        reason = "The model learned what ours did, but takes its input or labels in another form"
    elif (settings or _is_reshuffled(pairs)) and not (other_steps or chosen):
        reason = "The model differs from ours, perhaps only through how it was fitted"
    else:
        return _other_columns(got, expected, where) or cause or plainly(_OTHER_DATA)
    doubt = unsure(reason, "build and fit it exactly as the question says", fingerprint(got))
    return doubt.with_detail(cause) if cause else doubt


def _is_reshuffled(pairs: Pairs) -> bool:
    """Return whether a forest, which draws columns at random, got ours in another order."""
    return any(
        "max_features" in ours.parameters and have != want and sorted(have) == sorted(want)
        for theirs, ours in pairs
        for have, want in [[leaves(p.fitted.get("feature_names_in_", [])) for p in (theirs, ours)]]
    )


def _is_free(name: str, rules: Rules) -> bool:
    is_fixed = rules.mentions(name) and name != "cv"  # the same folds have several spellings
    is_left_open = _HOW_TO_FIT.fullmatch(name) and not is_fixed
    return bool(is_left_open or _SYNONYMS.fullmatch(name))


Pairs = list[tuple[Estimator, Estimator]]


def _paired_steps(got: Estimator, expected: Estimator) -> tuple[Pairs, list[str], list[str]]:
    """Pair steps of one class, whatever holds them. Also return the missing and extra classes."""
    left = [part for part in got.parts() if part.class_name not in _PLUMBING]
    pairs, missing = [], []
    for ours in (part for part in expected.parts() if part.class_name not in _PLUMBING):
        same = [n for n, part in enumerate(left) if part.class_name == ours.class_name]
        same.sort(key=lambda n: fingerprint(left[n].settings()) != fingerprint(ours.settings()))
        if same:
            pairs.append((left.pop(same[0]), ours))
        elif all(theirs.class_name != ours.class_name for theirs, _ in pairs):
            missing.append(ours.class_name)
    known = {ours.class_name for _, ours in pairs}
    return pairs, missing, [part.class_name[:60] for part in left if part.class_name not in known]


def _wiring(model: Estimator) -> Any:
    """Return the order of a model's steps, and the columns that each is given."""
    inner = [_wiring(one) for one in leaves(model.parameters) if isinstance(one, Estimator)]
    if model.class_name == "ColumnTransformer":
        entries = model.parameters["transformers"]
        return sorted(
            (str(_wiring(step) if isinstance(step, Estimator) else step), str(column))
            for _, step, columns in entries
            for column in leaves(columns)
        )
    return (
        inner[0]
        if model.class_name == "Pipeline" and len(inner) == 1
        else [model.class_name, inner]
    )


def _other_steps(missing: list[str], extra: list[str], where: str) -> Difference | None:
    if missing and extra:
        text = f"{where} should use a {missing[-1]}, but it uses a {extra[-1]}."
        return Difference(text, "The model is not of the right class.")
    if missing:
        return Difference(
            f"{where} lacks a {missing[0]}.", "The model lacks a step of its pipeline."
        )
    if extra:
        return Difference(f"{where} should have no {extra[0]}.", "The model has a step too many.")
    return None


def _other_settings(pairs: Pairs) -> Iterator[tuple[str, Difference, bool]]:
    """Yield each parameter that differs, how, and whether it plainly departs from a choice."""
    for theirs, ours in pairs:
        asked = ours.settings()
        for name in asked | theirs.settings():
            have, want = theirs.parameters.get(name), ours.parameters.get(name)
            are_default_folds = name == "cv" and {str(have), str(want)} == {"None", "5"}
            if are_default_folds or (name == "scoring" and _score_alike(theirs, ours)):
                continue
            if not _NO_EFFECT.fullmatch(name) and fingerprint(have) != fingerprint(want):
                text = f"`{name[:60]}` of the {ours.class_name} is {show(have)}, not {show(want)}."
                outline = (
                    f"The model's parameter `{name}` is not right."
                    if name in ours.parameters
                    else ""
                )
                is_plain = all(isinstance(v, (str, int, float, type(None))) for v in (have, want))
                yield name, Difference(text, outline), name in asked and is_plain


def _score_alike(theirs: Estimator, ours: Estimator) -> bool:
    """Return whether two searches use the default measure, or two that gave the same scores."""
    have, want = (part.fitted.get("scores_") for part in (theirs, ours))
    is_telling = isinstance(want, dict) and len(set(want.values())) > 1
    names = {str(part.parameters.get("scoring")) for part in (theirs, ours)}
    return names <= {"None", "accuracy", "r2"} or (
        is_telling and fingerprint(have) == fingerprint(want)
    )


def _other_facts(pairs: Pairs) -> Difference | None:
    """Return a difference in fitting that no other route to the same model would have."""
    for theirs, ours in pairs:
        have, want = _row_count(theirs), _row_count(ours)
        if have and want and have != want:
            text = f"The {ours.class_name} was fitted on {have} rows, not {want}."
            return Difference(text, _OTHER_DATA)
        have, want = (len(part.fitted.get("classes_", ())) for part in (theirs, ours))
        if have and want and have != want:
            return Difference(f"The model has {have} classes, not {want}.", _OTHER_DATA)
        for name, noun in (("n_splits_", "number of folds"), ("scores_", "grid")):
            have, want = (part.fitted.get(name) for part in (theirs, ours))
            if isinstance(have, dict) and isinstance(want, dict):
                if _searched(have) != _searched(want) and _scores(have) == _scores(want):
                    continue  # the same models, however the grid spells them
                have, want = sorted(map(str, have)), sorted(want)
            is_grid = "param_grid" in ours.parameters  # a selector has `scores_` too
            if is_grid and fingerprint(have) != fingerprint(want):
                text = f"The {noun} of the search is {show(have)}, not {show(want)}."
                return Difference(text, f"The {noun} of the search is not right.")
    return None


def _searched(by_setting: dict[Any, Any]) -> set[str]:
    return {name for setting in by_setting for name in re.findall(r"(\w+)=", str(setting)[:1000])}


def _scores(by_setting: dict[Any, Any]) -> list[str]:
    return sorted(map(fingerprint, by_setting.values()))


def _row_count(step: Estimator) -> Any:
    counts = [step.fitted.get(name) for name in _ROW_COUNTS]
    labels: Any = step.fitted.get("labels_")
    counts.append(len(labels) if is_array(labels, "iu", 1) else None)
    return next((int(n) for n in counts if isinstance(n, (int, float)) and 0 < n < 2**53), None)


def _other_classes(pairs: Pairs) -> Difference | None:
    for theirs, ours in pairs:
        have, want = (part.fitted.get("classes_") for part in (theirs, ours))
        if have is not None and want is not None and fingerprint(have) != fingerprint(want):
            return Difference(f"Its classes are {show(have)}, not {show(want)}.")
    return None


def _other_columns(got: Estimator, expected: Estimator, where: str) -> Difference | None:
    have, want = _columns(got), _columns(expected)
    if have and want and have != want:
        text = f"{where} should be fitted on the columns {show(want)}, not {show(have)}."
        return Difference(text, "The model was fitted on other columns.")
    return None


def _columns(model: Estimator) -> list[str]:
    """Return the named columns that a model's steps were fitted on."""
    steps = [part for part in model.parts() if part.class_name not in _PLUMBING]
    names = leaves([step.fitted.get("feature_names_in_") for step in steps])
    return sorted({name for name in names if isinstance(name, str)})


def _distance(got: Estimator, expected: Estimator, pairs: Pairs, rules: Rules) -> str:
    """Return whether the models do the 'same', are 'near' or 'far', or that it is 'unknown'."""
    tried = [
        (theirs, ours)
        for theirs, ours in zip(got.outputs, expected.outputs)
        if theirs is not None and ours is not None
    ]
    if not tried:
        widths = {_learned(model, "n_features_in_") for model in (got, expected)}
        picks = any(p.class_name == "ColumnTransformer" for p in got.parts() + expected.parts())
        if not picks and (len(widths) > 1 or _other_columns(got, expected, "")):
            return "far"
        if (labels := _learned(expected, "labels_")) is not None:
            return "same" if labels == _learned(got, "labels_") else "far"
        same = all(fingerprint(theirs.fitted) == fingerprint(ours.fitted) for theirs, ours in pairs)
        return "same" if same and not any(o is not None for o in expected.outputs) else "unknown"
    iterative = any(part.iterative for model in (got, expected) for part in model.parts())
    share = max(rules.rtol, _SOLVER_SLACK * iterative)
    verdicts = {_closeness(theirs, ours, share) for theirs, ours in tried}
    for theirs, ours in pairs:
        have, want = (part.fitted.get("scores_") for part in (theirs, ours))
        if isinstance(want, dict) and fingerprint(have) != fingerprint(want):
            verdicts.add("near")
    if len(got.parts()) == len(expected.parts()) and _has_other_statistics(pairs):
        verdicts.add("near")
    return next(verdict for verdict in ("far", "near", "same") if verdict in verdicts)


def _has_other_statistics(pairs: Pairs) -> bool:
    """Return whether a step saw other data, which an imputer's output, say, may not show."""
    for theirs, ours in pairs:
        for name in _STATISTICS:
            found: list[Any] = [step.fitted.get(name) for step in (theirs, ours)]
            have, want = (np.sort(one if is_array(one, "f") else [], axis=None) for one in found)
            if have.size == want.size and not np.allclose(have, want, _NEAR, 1e-6, True):
                return True
    return False


def _closeness(got: np.ndarray, expected: np.ndarray, share: float) -> str:
    if got.shape != expected.shape or not got.size:
        return "same" if got.shape == expected.shape else "far"
    got, expected = np.nan_to_num(got), np.nan_to_num(expected)
    with np.errstate(all="ignore"):
        gaps, tolerance = np.abs(got - expected).max(axis=1), share * np.abs(expected).max()
        if (gaps <= tolerance).all():
            return "same"
        # Trees and neighbours break ties by the order of the data, which changes a few rows.
        few_rows = (gaps > tolerance).mean() <= 0.05
        return "near" if few_rows or (gaps <= tolerance + _NEAR * expected.std()).all() else "far"


def _learned(model: Estimator, name: str) -> Any:
    """Return a fitted attribute of the first step that has it. Clusters get numbers of our own."""
    value: Any = next((part.fitted[name] for part in model.parts() if name in part.fitted), None)
    if is_array(value, "iu", 1):
        numbers: dict[int, int] = {}
        return [numbers.setdefault(cluster, len(numbers)) for cluster in value.tolist()]
    return value if isinstance(value, int) else None


def _has_same_weights(got: Estimator, expected: Estimator, is_fed_otherwise: bool) -> bool:
    """Return whether the last steps learned the same numbers, from input in another form.

    That is so if it has further steps or other names, or its columns or classes are reordered.
    """
    theirs, ours = (model.parts()[-1] for model in (got, expected))
    name = next((name for name in _WEIGHTS if name in ours.fitted), "")
    weights: list[Any] = [step.fitted.get(name) for step in (theirs, ours)]
    have, want = (np.sort(np.abs(w if is_array(w, "f") else []), axis=None) for w in weights)
    if theirs.class_name != ours.class_name or not have.size == want.size > 0:
        return False
    slack = _SOLVER_SLACK * np.median(want)
    is_in_place = np.allclose(np.ravel(weights[0]), np.ravel(weights[1]), _SOLVER_SLACK, slack)
    return np.allclose(have, want, _SOLVER_SLACK, slack) and (is_fed_otherwise or not is_in_place)
