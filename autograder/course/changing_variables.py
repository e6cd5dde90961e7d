"""Find the cells that change a graded variable without naming it, by running the master."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Mapping

from autograder.course.markers import solution_lines
from autograder.course.master import Master
from autograder.course.plain_run import plain_run
from autograder.files import digest
from autograder.settings import Settings
from autograder.values.figures import taking_pictures
from autograder.values.packing import pack


def finishing_cells(
    master: Master, starts: Mapping[str, int], answer_cells: Collection[int]
) -> dict[str, int]:
    """Return the cell that finishes each variable whose value changes below its cell in `starts`.

    `ax.plot(x)` changes `fig` without naming it, so the master is run to find out. A change is part
    of the answer if it comes before the next of `answer_cells`, or in a solution that is no other
    question's. Any other change belongs to later work.
    """
    code = [n for n, cell in enumerate(master.cells) if cell.kind == "code" and not cell.skipped]
    starts = {name: start for name, start in starts.items() if start < max(code, default=0)}
    if not starts:
        return {}

    def may_continue(name: str, index: int) -> bool:
        if index <= starts[name] or index in answer_cells:
            return False
        adjacent = not any(starts[name] < other < index for other in answer_cells)
        return adjacent or bool(solution_lines(master.cells[index].source))

    finished: dict[str, tuple[int, str]] = {}
    with plain_run(master, Settings()) as run, taking_pictures(False):

        def value(name: str) -> str:
            return digest(pack(run.namespace.get(name)))

        for index in code:
            before = {name: value(name) for name in starts if may_continue(name, index)}
            run.run_through(index)
            for name, start in starts.items():
                if (index == start or name in before) and (now := value(name)) != before.get(name):
                    finished[name] = index, now
        return {
            name: index
            for name, (index, then) in finished.items()
            if index != starts[name] or value(name) != then
        }


def with_explore_cells_that_matter(master: Master, cells: Mapping[str, int]) -> Master:
    """Return a master that runs the `explore` cells above a variable, if they change its value.

    `cells` has the cell of each graded variable. A draw from a seeded generator is such a change.
    """
    end = max(cells.values(), default=0)
    above = [dataclasses.replace(cell, matters=cell.explore) for cell in master.cells[:end]]
    if not any(cell.explore for cell in above):
        return master
    whole = dataclasses.replace(master, cells=[*above, *master.cells[end:]])
    return master if _values(master, cells) == _values(whole, cells) else whole


def _values(master: Master, cells: Mapping[str, int]) -> list[bytes]:
    values = []
    with plain_run(master, Settings()) as run, taking_pictures(False):
        for name in sorted(cells, key=cells.__getitem__):
            run.run_through(cells[name])
            values.append(pack(run.namespace.get(name)))
    return values
