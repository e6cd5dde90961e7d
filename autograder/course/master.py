"""Read an assignment's master: the handout's prose and code, with the solutions marked."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.key import PLACEHOLDER
from autograder.errors import AutograderError
from autograder.files import read_text
from autograder.loading.needs import Program
from autograder.loading.statements import Statement, statements_in

_MARKER = re.compile(r"^([ \t]*)# *(BEGIN|END) SOLUTION\b.*$")
_ANSWER = re.compile(r"\*\*Answer \((\w+)\):?\*\*:?")


@dataclass(frozen=True)
class MasterCell:
    kind: str
    source: str
    line: int
    """Its first line in a .py master; in a notebook, its cell number."""
    explore: bool
    """It uses the student's answers, so it must cope with unfinished ones."""

    @property
    def written(self) -> str | None:
        """The id of the written question whose model answer this is."""
        match = _ANSWER.match(self.source) if self.kind == "markdown" else None
        return match[1] if match else None


@dataclass(frozen=True)
class Master:
    path: Path
    cells: list[MasterCell]

    def place(self, cell: MasterCell, offset: int = 0) -> str:
        if self.path.suffix == ".py":
            return f"{self.path}, line {cell.line + offset}"
        return f"{self.path}, cell {cell.line}, line {offset + 1}"

    def statements(self, cell: MasterCell) -> tuple[Statement, ...]:
        """With the line numbers of the master itself."""
        if cell.kind != "code":
            return ()
        if self.path.suffix == ".py":
            return statements_in("\n" * (cell.line - 1) + cell.source, str(self.path))
        return statements_in(cell.source, f"{self.path}, cell {cell.line}")

    @cached_property
    def program(self) -> Program:
        return Program(
            [s for cell in self.cells if not cell.explore for s in self.statements(cell)]
        )

    def solution_lines(self, statement: Statement) -> set[int]:
        """Which lines of a statement's text, counted from 1, are solution."""
        found = set()
        for cell in self.cells:
            own = self.statements(cell)
            if own and own[0].label == statement.label:
                shift = (cell.line if self.path.suffix == ".py" else 1) - statement.line + 1
                found |= {
                    n + shift for start, end in self.solutions(cell) for n in range(start, end)
                }
        return found

    def skeleton(self, cell: MasterCell) -> str:
        """The cell as students get it."""
        if cell.written:
            return f"**Answer ({cell.written}):**\n\n{PLACEHOLDER}"
        if cell.kind != "code":
            return cell.source
        lines = cell.source.split("\n")
        for start, end in reversed(self.solutions(cell)):
            lines[start : end + 1] = _stub(lines, start, end)
        return "\n".join(lines)

    def solutions(self, cell: MasterCell) -> list[tuple[int, int]]:
        """The first and last line of each marked region, counted from 0 within the cell."""
        found, start = [], None
        for number, line in enumerate(cell.source.split("\n")):
            match = _MARKER.match(line)
            if not match:
                if re.search(r"#\s*(begin|end)?[ _]?solutions?\s*$", line, re.I):
                    raise AutograderError(
                        f"{self.place(cell, number)}: this looks like a solution marker. Write "
                        "`# BEGIN SOLUTION` and `# END SOLUTION`, each on a line of its own."
                    )
            elif match[2] == "END" and start is not None:
                found.append((start, number))
                start = None
            elif match[2] == "END":
                raise AutograderError(
                    f"{self.place(cell, number)}: `# END SOLUTION` has no `# BEGIN SOLUTION` "
                    "before it in this cell. Add one."
                )
            elif start is not None:
                break
            else:
                start = number
        if start is not None:
            raise AutograderError(
                f"{self.place(cell, start)}: `# BEGIN SOLUTION` is never closed. "
                "Add `# END SOLUTION` in the same cell."
            )
        return found


def _stub(lines: list[str], start: int, end: int) -> list[str]:
    indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
    if indent:
        above = re.findall(r"^\s*def (\w+)", "\n".join(lines[:start]), re.M)
        name = f'"{above[-1]}"' if above else ""
        return [f"{indent}# Your code here", f"{indent}raise NotImplementedError({name})"]
    # At the top level, a region holds a variable's answer or helpers that students never see.
    body = ast.parse("\n".join(lines[start : end + 1])).body
    last = body[-1] if body else None
    if isinstance(last, ast.Assign):
        names = [n.id for n in ast.walk(last.targets[0]) if isinstance(n, ast.Name)]
        return [f"{name} = ...  # Your code here" for name in names]
    return ["# Add any helpers that you want here."]


def read_master(folder: Path) -> Master:
    script, notebook = folder / f"{folder.name}.py", folder / f"{folder.name}.ipynb"
    if script.exists() and notebook.exists():
        raise AutograderError(
            f"{folder} has both {script.name} and {notebook.name}. Keep one as the master."
        )
    master = Master(
        *((script, _script_cells(script)) if script.exists() else (notebook, _cells(notebook)))
    )
    for cell in master.cells:
        for statement in master.statements(cell):
            if statement.code is None and statement.broken:
                line, problem = statement.broken.error_line, statement.broken.problem
                raise AutograderError(f"{statement.label}, line {line}: {problem}. Mend this line.")
        if cell.kind == "code":
            master.solutions(cell)
    return master


def _script_cells(path: Path) -> list[MasterCell]:
    import jupytext

    text = read_text(path)
    lines, at, cells = text.split("\n"), 0, []
    for cell in jupytext.reads(text, fmt="py:percent").cells:
        source = cell.source.strip("\n")
        first = source.partition("\n")[0]
        at = next(
            (n for n in range(at, len(lines)) if first and lines[n] in (first, f"# {first}")), at
        )
        if source:
            explore = "explore" in cell.metadata.get("tags", ())
            cells.append(MasterCell(cell.cell_type, source, at + 1, explore))
            at += source.count("\n") + 1
    return cells


def _cells(path: Path) -> list[MasterCell]:
    import nbformat

    try:
        cells = nbformat.reads(read_text(path), as_version=4).cells
    except Exception as error:
        raise AutograderError(f"{path} is not a notebook ({error}). Save it again.") from None
    return [
        MasterCell(c.cell_type, c.source.strip("\n"), n, "explore" in c.metadata.get("tags", ()))
        for n, c in enumerate(cells, 1)
        if c.source.strip()
    ]
