"""Compare two tables: lay the answer out as expected, pair the rows, then compare the cells."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..difference import Difference, Mismatch, plainly, unsure, worst
from ..display import label, show
from ..fingerprint import fingerprint
from ..rules import Rules
from ..same_values import in_another_form
from ..snapshot import leaves
from ..times import name_same_periods
from ..topics import Topic
from .column import Column, is_missing
from .facts import restated
from .labels import has_real_labels
from .layout import Arranged, arrange, what_differs
from .order import order_problem
from .rows import Rows, place_of
from .table import Table

_MOST_CODES = 12


def conform(got: Any, expected: Table, rules: Rules, where: str) -> Table:
    """Return the answer in the expected layout, and with its labelled rows in that order."""
    arranged = arrange(got, expected, rules, where)
    table = arranged.table
    _check_types(table, expected, rules, where)
    if not rules.any_shape:
        _check_rows(table, expected, rules, where)
        if has_real_labels(expected, rules) and table.row_labels() != expected.row_labels():
            rows = Rows(arranged, expected, rules, where)
            if problem := order_problem(rows.got, rows.expected, rules, where):
                raise Mismatch(problem)
            table = table.take(rows.pairing())
    if doubt := worst(arranged.doubts):
        raise Mismatch(doubt)
    return table


def differ(got: Any, expected: Table, rules: Rules, where: str) -> Difference | None:
    """Return how an answer differs from the expected table, or None."""
    if rules.ordered is None and expected.columns and expected.columns == expected.row_labels():
        rules = replace(rules, ordered=False)  # a matrix of correlations, whose columns are free
    try:
        is_numbered = isinstance(got, Table) and got.numbered
        arranged = _relabelled(arrange(got, expected, rules, where), expected, rules, is_numbered)
        if arranged.doubts:  # the types may differ only because other columns stand in for ours
            _check_types(arranged.table, expected, rules, where)
        _check_rows(arranged.table, expected, rules, where)
    except Mismatch as mismatch:
        if found := _in_another_layout(got, expected, rules, where):
            return found.with_detail(mismatch.difference) if found.unsure else found
        raise
    _check_types(arranged.table, expected, rules, where)
    problem = Rows(arranged, expected, rules, where).problem()
    if problem and not problem.unsure and problem.cells:
        # What is no table was laid out by a guess, and numbers such as a cluster's are free.
        is_unsettled = _is_nested(got) or _are_codes(expected, rules)
        if is_unsettled and (doubt := in_another_form(got, expected, rules)):
            return doubt.with_detail(problem)
        if doubt := _merged_the_other_way(got, expected, rules, where):
            return doubt
        if arranged.doubts:
            return restated(got, expected, rules) or _renamed(got, expected, problem, where)
        # A function's names come from its inputs, but a student types those of a table of results.
        if rules.is_variable and all(
            column == arranged.positions[0] and expected.data[0].cells().dtype == object
            for _, column in problem.cells
        ):
            return restated(arranged.table, expected, rules) or problem
    return worst([problem, *arranged.doubts, *_unmet(arranged.table, expected, rules)])


def _unmet(got: Table, expected: Table, rules: Rules) -> Iterator[Difference]:
    """Yield doubts about what is free unless the question speaks of it: types and row numbers."""
    have, want = (
        [column.type_name().casefold().rstrip("0123456789") for column in table.data]
        for table in (got, expected)
    )
    numbers = ("int", "float", "bool", "category")
    differing = [a for a, b in zip(have, want) if a and b in numbers and not a.startswith(b)]
    if differing and rules.asks_for(Topic.TYPES):
        yield unsure("A column has another type than ours", "convert it as asked", differing)
    is_asked = expected.numbered and rules.asks_for(Topic.NEW_INDEX)
    if is_asked and got.row_labels() != list(range(len(got))):
        yield unsure("The rows are not numbered from 0", "reset the index")


def _in_another_layout(got: Any, expected: Table, rules: Rules, where: str) -> Difference | None:
    """Return what more can be said of a table that we cannot lay out as ours: mostly, a doubt."""
    if not isinstance(got, Table) or rules.dtypes:
        return None
    is_transposed = set(expected.row_labels()) == set(map(label, got.columns or ()))
    if is_transposed and expected.names != [None] and rules.asks_for(Topic.ROWS):
        return plainly(f"{where} has its rows and columns exchanged.")
    if doubt := restated(got, expected, rules):
        return doubt
    names = [label(name) for name in expected.columns or ()]
    have = {label(name) for name in (*got.index_names, *(got.columns or got.names))}
    asked = {name for name in names if rules.topics is None or rules.mentions(name)}
    kept = [n for n, name in enumerate(names) if name in have]
    # The columns of a pivot table or of an encoding are data, which no question lists.
    others = (set(column.labels()) for n, column in enumerate(expected.data) if n not in kept)
    are_data = expected.names != [None] or all(cells <= {0, 1} for cells in others)
    if 0 < len(kept) < len(names) and asked <= have and not are_data:
        columns, data = ([part[n] for n in kept] for part in (names, expected.data))
        lacking = sorted(map(str, set(names) - have))
        doubt = unsure("The table lacks some of our columns", "keep them", fingerprint(lacking))
        with contextlib.suppress(Mismatch):
            rest = differ(got, replace(expected, columns=columns, data=data), rules, where)
            return worst([rest, doubt])
    fields = [len(t.data) + len(t.index) * has_real_labels(t, rules) for t in (got, expected)]
    is_unselected = bool(names) and asked == set(names) <= have and fields[0] >= 2 * fields[1]
    if len(got) > len(expected) or fields[0] < fields[1] or is_unselected:
        return None
    return in_another_form(got, expected, rules)


def _merged_the_other_way(got: Any, expected: Table, rules: Rules, where: str) -> Difference | None:
    """Return a doubt if the answer fits once the suffixes that `merge` chose are exchanged."""
    names = expected.columns or []
    stems = [name[:-2] for name in names if isinstance(name, str) and name.endswith("_x")]
    other = {stem + a: stem + b for stem in stems for a, b in (("_x", "_y"), ("_y", "_x"))}
    if not other or not other.keys() <= set(map(label, names)):
        return None
    exchanged = replace(expected, columns=[other.get(label(name), name) for name in names])
    with contextlib.suppress(Mismatch):
        arranged = arrange(got, exchanged, rules, where)
        _check_rows(arranged.table, exchanged, rules, where)
        problem = Rows(arranged, exchanged, replace(rules, ordered=False), where).problem()
        if not problem or problem.unsure:
            reason = "The columns that end in _x and _y are exchanged"
            return unsure(reason, "merge the tables in the other order")
    return None


def _is_nested(value: Any) -> bool:
    parts = list(value.values()) if isinstance(value, dict) else value
    return isinstance(parts, (list, tuple)) and len(leaves(parts)) > len(parts)


def _are_codes(table: Table, rules: Rules) -> bool:
    """Return whether rows of lab work are labelled 0, 1, 2 and so on, as a few clusters are."""
    is_few = rules.is_lab_work and len(table) <= _MOST_CODES and not table.numbered
    return is_few and table.row_labels() == list(range(len(table)))


def _renamed(got: Any, expected: Table, problem: Difference, where: str) -> Difference:
    """Return that the columns are wrong if their names differ too, or else the cells' problem."""
    if isinstance(got, Table) and got.columns and expected.columns:
        have = [label(name) for name in (*got.index_names, *got.columns)]
        if missing := [name for name in map(label, expected.columns) if name not in have]:
            text = f"{where} has the wrong columns: it lacks {show(missing)}."
            return Difference(text, "The table does not have the right columns.")
    return problem


def _check_types(got: Table, expected: Table, rules: Rules, where: str) -> None:
    for position, (theirs, ours) in enumerate(zip(got.data, expected.data)):
        have, want = _contents(theirs), _contents(ours)
        if rules.dtypes and theirs.type_name() != ours.type_name():
            found = f"it is {theirs.type_name()[:40]}" if theirs.dtype else "it has none"
            problem = f"should have the type {ours.type_name()}, but {found}"
        elif have and want and have != want and theirs.dtype:
            problem = f"should hold {want}, but it holds {have}"
        else:
            continue
        place = place_of(expected, position, where)
        raise Mismatch(Difference(f"{place} {problem}.", f"{place} has the wrong type of values."))


def _contents(column: Column) -> str:
    """Return what sort of values a column holds, or nothing if all are missing."""
    cells = column.cells()
    if is_missing(cells).all():
        return ""
    if column.holds_dates():
        return "dates or times"
    return "text or other objects" if cells.dtype == object else "numbers"


def _check_rows(got: Table, expected: Table, rules: Rules, where: str) -> None:
    count = f"has {len(got)} rows, but should have {len(expected)}"
    if has_real_labels(expected, rules):
        if problem := what_differs(got.row_labels(), expected.row_labels(), "label"):
            problem += f". It {count}" * (len(got) != len(expected))
            text = f"The row labels of {where} are wrong: {problem}."
            raise Mismatch(Difference(text, "The row labels are not the right ones."))
    elif len(got) != len(expected):
        raise Mismatch(Difference(f"{where} {count}.", "The table has the wrong number of rows."))


def _relabelled(arranged: Arranged, expected: Table, rules: Rules, is_numbered: bool) -> Arranged:
    """Return the answer with the expected row labels, and a doubt, if it words them otherwise.

    Bins, months and codes have many spellings. Row numbers are none of them, and neither is
    another row's label.
    """
    got = arranged.table
    if len(got) != len(expected) or not has_real_labels(expected, rules):
        return arranged
    index, is_reworded = list(got.index), False
    for level, ours in enumerate(expected.index):
        have, want = index[level].labels(), ours.labels()
        one_to_one = len(set(zip(have, want))) == len(set(have)) == len(set(want))
        shared = set(have) & set(want)
        moved = any(a != b and {a, b} & shared for a, b in zip(have, want))
        counts_rows = is_numbered and have == list(range(len(have)))
        if one_to_one and have != want and not moved and not counts_rows:
            is_period = any(c.dtype.startswith("period") for c in (index[level], ours))
            is_free = name_same_periods(have, want, is_period)
            is_free &= not rules.asks_for(Topic.FORM_OF_DATES)
            index[level], is_reworded = ours, is_reworded or not is_free
    if all(a is b for a, b in zip(index, got.index)):
        return arranged
    have, want = got.row_labels(), expected.row_labels()
    reason, detail = (
        "The rows are labelled otherwise than ours",
        f"It has {show(have)} for {show(want)}.",
    )
    doubt = unsure(reason, "label them as the question says", fingerprint(have), detail)
    doubts = arranged.doubts + [doubt] * is_reworded
    relabelled = Arranged(replace(got, index=index), arranged.positions, doubts)
    problem = Rows(relabelled, expected, rules, "").problem()
    return arranged if problem and not problem.unsure else relabelled
