"""Choose the rows on which models are tried, and try a model on them."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from ..snapshot import is_instance

_ROWS, _MOST_PROBES, _MOST_COLUMNS = 60, 4, 200
_METHODS = ("decision_function", "predict_proba", "transform", "predict", "score_samples")
"""The first that a model has says most about it."""
_probes: ContextVar[Sequence[Any]] = ContextVar("probes", default=())
_captured: ContextVar[list[Any] | None] = ContextVar("captured", default=None)


@contextlib.contextmanager
def collecting_estimators() -> Iterator[list[Any]]:
    """Yield a list that receives each real estimator that is captured in this block."""
    estimators: list[Any] = []
    token = _captured.set(estimators)
    try:
        yield estimators
    finally:
        _captured.reset(token)


@contextlib.contextmanager
def probing(probes: Sequence[Any]) -> Iterator[None]:
    """Try the estimators that are captured in this block on these tables or arrays."""
    token = _probes.set(probes)
    try:
        yield
    finally:
        _probes.reset(token)


def probes_for(answers: list[Any], sources: list[Any]) -> list[Any]:
    """Return rows that the real estimators among `answers` accept, from `sources` or made up.

    Nobody records what a model was fitted on, so each source of another scale gives a probe, and
    standard normal rows stand for data that was scaled on the way in.
    """
    probes: dict[Any, Any] = {}
    for model in (one for one in answers if is_estimator(one)):
        names, width = list(getattr(model, "feature_names_in_", ())), _width(model)
        normal: Any = np.random.RandomState(0).standard_normal((_ROWS, width))
        if names:
            import pandas as pd

            normal = pd.DataFrame(normal, columns=names)
        # The widest table serves a student who fitted on more columns, too.
        columns = [c for s in sources if hasattr(s, "columns") and not width for _, c in s.items()]
        widest_first = sorted([*sources, *columns], key=lambda one: -_breadth(one, width))
        found: dict[Any, Any] = {}
        for source in [*widest_first, normal]:
            rows = _rows_of(source, names, width)
            if rows is None or (len(found) >= _MOST_PROBES and source is not normal):
                continue
            scale = _scale(rows, width)
            if scale not in found and _output(model, rows) is not None:
                found[scale] = rows
        probes = found | probes
    return list(probes.values())


def outputs_of(model: Any) -> list[np.ndarray | None]:
    """Return what a model gives for each of the current probes; None where it refuses one."""
    if (estimators := _captured.get()) is not None:
        estimators.append(model)
    return [_output(model, probe) for probe in _probes.get()]


def is_estimator(value: Any) -> bool:
    return is_instance(value, "sklearn.base", "BaseEstimator")


def _width(model: Any) -> int:
    return int(getattr(model, "n_features_in_", 0))


def _breadth(source: Any, width: int) -> int:
    """Return a source's columns, or for a model of text its length: names would try nothing."""
    if width:
        return sum(getattr(source, "shape", ())[1:])
    return sum(len(text) for text in _rows_of(source, [], 0) or () if isinstance(text, str))


def _rows_of(source: Any, names: list[str], width: int) -> Any:
    """Return some rows of a source that could be a model's input, with its features first."""
    if isinstance(source, dict) or not len(source):
        return None
    rows = np.unique(np.linspace(0, len(source) - 1, _ROWS).astype(int))
    if not width:  # a model of text
        items = list(source) if getattr(source, "ndim", 1) == 1 else [None]
        return [items[row] for row in rows] if isinstance(items[0], str) else None
    if not hasattr(source, "columns"):
        return source[rows] if getattr(source, "shape", ())[1:] == (width,) and not names else None
    if not (set(names) <= set(source.columns) if names else source.shape[1] == width):
        return None
    others = [name for name in source.columns if name not in names][:_MOST_COLUMNS]
    table = source[names + others] if names else source
    complete = table.dropna(subset=names or None)
    table = complete if len(complete) else table
    return table.iloc[np.unique(rows * len(table) // len(source))]


def _scale(rows: Any, width: int) -> Any:
    """Return something that is equal for samples of much the same data."""
    if not width:
        return None
    numbers = rows.iloc[:, :width].select_dtypes("number") if hasattr(rows, "iloc") else rows
    with contextlib.suppress(TypeError, ValueError):
        sizes = np.abs(np.asarray(numbers, float)).mean(axis=0)
        return width, *np.round(np.log10(sizes + 1e-300)).tolist()
    return width


def _output(model: Any, probe: Any) -> np.ndarray | None:
    """Return a matrix with a row for each of the probe's, whatever order the model's are in."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            names = list(getattr(model, "feature_names_in_", ()))
            if hasattr(probe, "columns") and names:  # a column that it drops may be missing
                probe = probe.reindex(columns=names)
            elif hasattr(probe, "columns"):
                probe = probe.iloc[:, : _width(model)].to_numpy()
            method = next(name for name in _METHODS if hasattr(model, name))
            output = getattr(model, method)(probe)
        output = np.asarray(output.toarray() if hasattr(output, "toarray") else output)
        if method == "predict" and hasattr(model, "classes_"):
            output = np.searchsorted(model.classes_, output)
        output = np.array(output, float).reshape(len(probe), -1)
    except Exception:  # it is not fitted, or not on such rows
        return None
    if hasattr(model, "classes_") or method in ("predict", "score_samples"):
        return output
    # Clusters, components and encoded columns have no order of their own, nor components a sign.
    if hasattr(model[-1] if hasattr(model, "steps") else model, "components_"):
        output = np.abs(output)
    weights = np.random.RandomState(0).uniform(1, 2, len(output))
    return output[:, np.argsort(weights @ np.nan_to_num(output))[-_MOST_COLUMNS:]]
