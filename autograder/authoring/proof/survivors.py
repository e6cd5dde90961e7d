"""Describe the mutants that keep full marks."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.code.mutations import Mutation

MAX_SHOWN_PER_LINE = 5

_MARKER = re.compile(r"\s*# ?SOLUTION( NO PROMPT)?\s*$")
_FREE_SETTING = re.compile(
    r"\b(max_iter|tol|n_jobs|verbose|random_state|n_init|figsize|s|linewidth|lw|markersize"
    r"|fontsize|rotation|rot)=(\([^()]*\)|[^,()]+)|\s"
)
_DECORATING = re.compile(r"[\w.\[\]]+\.(legend|(set_|sup)?title|grid|tight_layout|show|colorbar)\(")
_TOKEN = re.compile(r"\d+\.?\d*(?:e-?\d+)?|\w+|[-+*/<>=!%@&|]=|\*\*|//|\S")


@dataclass(frozen=True)
class GradedMutant:
    question: str
    place: str
    solution_line: str
    mutation: Mutation
    loses_points: bool

    @property
    def shown(self) -> str:
        """The changed line, without needless brackets or a solution marker."""
        removed = self.mutation.after.startswith("pass  # was:")
        return _MARKER.sub("", self.mutation.after if removed else self.mutation.after_for_reading)

    @property
    def prints(self) -> bool:
        """Whether the changed line only shows something, which is seldom part of an answer."""
        return self.solution_line.startswith(("print(", "display("))

    @property
    def changes_only_what_is_free(self) -> bool:
        """Whether the change is to a figure's decoration or to a solver's setting."""
        before, after = (
            _FREE_SETTING.sub("", _MARKER.sub("", line).replace("'", '"'))
            for line in (self.solution_line, self.shown)
        )
        return before == after or bool(_DECORATING.match(self.solution_line))

    @property
    def names(self) -> set[tuple[str, str]]:
        """The pairs of question and line by which equivalent.yaml may list this mutant."""
        return {(self.question, self.mutation.after), (self.question, self.shown)}


def warnings_by_line(mutants: list[GradedMutant]) -> list[str]:
    """Return a warning for each mutant that keeps full marks."""
    return [
        f"{m.place}: {m.question} keeps full marks with: {m.mutation.after}\n"
        f"    in place of: {m.solution_line}"
        for m in mutants
        if not m.loses_points
    ]


def report_by_question(mutants: list[GradedMutant]) -> str:
    """Return the changed lines that imported tests let through, under their questions."""
    missed = [mutant for mutant in mutants if not mutant.loses_points]
    if not missed:
        return ""
    lines = [
        f"The old tests give full marks to {len(missed)} of {len(mutants)} altered solutions "
        f"({len(missed) / len(mutants):.0%}).",
        "Each has one small change. Most such changes are bugs, but some may be harmless.",
    ]
    for question in dict.fromkeys(mutant.question for mutant in missed):
        own = [mutant for mutant in missed if mutant.question == question]
        tried = sum(mutant.question == question for mutant in mutants)
        lines += ["", f"{question}: {len(own)} of {tried} get full marks"]
        for place in dict.fromkeys(mutant.place for mutant in own):
            lines += _lines_for([mutant for mutant in own if mutant.place == place])
    return "\n".join(lines)


def _lines_for(mutants: list[GradedMutant]) -> list[str]:
    """Return one line of the solution, and below it the changes to it that pass."""
    solution = _MARKER.sub("", max((mutant.solution_line for mutant in mutants), key=len))
    lines = [f"  {Path(mutants[0].place).name}", f"    solution:     {solution}"]
    shown, rest = mutants[:MAX_SHOWN_PER_LINE], mutants[MAX_SHOWN_PER_LINE:]
    width = min(60, max(len(mutant.shown) for mutant in shown))
    lines += [f"    also passes:  {m.shown:{width}}   <- {describe_change(m)}" for m in shown]
    if rest:
        changes = dict.fromkeys(map(describe_change, rest))
        lines.append(f"    and {len(rest)} more: {'; '.join(changes)}")
    return lines


def describe_change(mutant: GradedMutant) -> str:
    """Return a few words on what differs from the solution, such as "`<` became `<=`"."""
    if mutant.shown.startswith("pass  # was:"):
        return "left out"
    texts = [line.replace('"', "'") for line in (mutant.solution_line, mutant.shown)]
    tokens = [list(_TOKEN.finditer(_MARKER.sub("", text))) for text in texts]
    words = [[token[0] for token in line] for line in tokens]
    start = _alike_at_start(*words)
    end = _alike_at_start(*(line[start:][::-1] for line in words))
    old, new = (
        text[part[0].start() : part[-1].end()] if (part := line[start : len(line) - end]) else ""
        for text, line in zip(texts, tokens)
    )
    if not (old and new):
        return f"without `{old}`" if old else f"with `{new}`"
    return f"`{old}` became `{new}`"


def _alike_at_start(one: list[str], other: list[str]) -> int:
    """Return how many words the two lists share before they first differ."""
    pairs = list(zip(one, other))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))
