"""Tell the instructor what an import did, and what it left for them."""

from __future__ import annotations

from autograder.importing.convert import ImportedAssignment
from autograder.importing.proof import Proof
from autograder.importing.source import SourceQuestion

MAX_LISTED = 12


def account_of(assignment: ImportedAssignment) -> str:
    source, proof = assignment.source, assignment.proof
    automatic = [question for question in source.questions if question.tests]
    manual = [question for question in source.questions if not question.tests]
    lines = [
        f"Imported {source.path.resolve().name} from {source.tool} into "
        f"solutions/{assignment.name}/.",
        f"  Automatic: {_size(automatic)}. Marked by staff: {_size(manual)}.",
    ]
    if proof:
        lines.append(f"  {_agreement(proof)}")
        heading = "Not guarded against a forged pass, since nothing in them can be compared again:"
        lines += _listed(heading, proof.unguarded)
    lines += _listed("Look at:", list(dict.fromkeys(source.notes)))
    heading = "Your solution fails these, and `verify` will say so until you mend them:"
    lines += _listed(heading, source.failures)
    lines += _listed("Mend before you grade:", list(dict.fromkeys(source.errors)))
    return "\n".join(lines)


def _agreement(proof: Proof) -> str:
    graded = f"Graded the solution, the blank and {_count(proof.mutants, 'mutant')} both ways"
    if proof.disagreements:
        return f"{graded}: {proof.differing} of {proof.verdicts} verdicts differ."
    apart = " and ".join(f"{count} {cause}" for cause, count in proof.excused.items())
    return f"{graded}: every verdict agrees{f', apart from {apart}' * bool(apart)}."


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
