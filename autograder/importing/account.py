"""Tell the instructor what an import did, and what it left for them."""

from __future__ import annotations

from autograder.importing.convert import ImportedAssignment
from autograder.importing.source import SourceQuestion

MAX_LISTED = 12


def account_of(assignment: ImportedAssignment) -> str:
    source, tests = assignment.source, assignment.tests
    kept = [f"{test.place}: {test.why_kept}." for test in tests if not test.judge]
    automatic = [question for question in source.questions if question.tests]
    manual = [question for question in source.questions if not question.tests]
    lines = [
        f"Imported {source.path.name} from {source.tool} into solutions/{assignment.name}/.",
        f"  Automatic: {_size(automatic)}. Marked by staff: {_size(manual)}.",
    ]
    if tests:
        lines.append(
            f"  Lifted {len(tests) - len(kept)} of {_count(len(tests), 'test')}: their comparisons "
            "now run where students' code cannot reach them."
        )
    lines += _listed("Kept as they were, so they are weaker and run beside students' code:", kept)
    lines += _listed("Needs you:", list(dict.fromkeys(source.notes)))
    return "\n".join(lines)


def _size(questions: list[SourceQuestion]) -> str:
    if not questions:
        return "none"
    points = sum(question.points for question in questions)
    return f"{_count(len(questions), 'question')}, {_count(points, 'point')}"


def _count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'s' * (number != 1)}"


def _listed(heading: str, items: list[str]) -> list[str]:
    rest = [f"and {len(items) - MAX_LISTED} more."] * (len(items) > MAX_LISTED)
    return [f"  {heading}", *(f"    {item}" for item in items[:MAX_LISTED] + rest)] if items else []
