"""The result of a submission's best file, with the notes and doubts about its files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from autograder.code.student_code import StudentCode
from autograder.grading.candidates import Candidates
from autograder.grading.documents import SubmittedFiles, listing
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme
from autograder.records.doubts import Alternative, Cause, Doubt
from autograder.records.questions import Question
from autograder.records.result import QuestionResult, Status
from autograder.scoring.guesses import guesses_in, two_guesses
from autograder.scoring.scorer import Scorer
from autograder.values.display import printable


def best_result(
    scheme: Scheme,
    found: SubmittedFiles,
    candidates: Candidates,
    scorers: list[Scorer],
    best: Scorer,
) -> SubmissionResult:
    """Return the result that `best`, one of the `scorers`, has reached so far."""
    code, results = best.code, best.results
    damage = [printable(problem) for problem in _damage(found, code)][:5]
    notes = [f"Graded file: {code.document.name}", *damage]
    doubts = [Doubt(Cause.FILES, problem) for problem in damage]
    if modules := [code.modules[n].path for n in code.graded_modules if n in code.modules]:
        notes.append(printable(f"Graded modules: {', '.join(modules)}"))
    if found.left_out:
        notes.append(
            printable(f"{listing(found.left_out)} was too large to read, and was left out.")
        )
        doubts += [Doubt(Cause.FILES, notes[-1])] * (not all(r.passed for r in results.values()))
    if candidates.untouched:
        names = listing(candidates.untouched)
        notes.append(f"{names} was not graded, because it is the untouched skeleton.")
    if others := [scorer for scorer in scorers if scorer is not best]:
        notes.append(
            f"{listing([other.code.document.name for other in others])} also holds answers, "
            "but does not score more. Only one file is graded, so put all your answers in one file."
        )
        doubts += [doubt for other in others for doubt in _split_answers(scheme, best, other)]
        results = {
            q.id: _with_guesses_elsewhere(q, results[q.id], candidates.written)
            for q in best.key.questions
        }
    if (count := len(candidates.written)) > len(scorers):
        doubts.append(
            Doubt(Cause.FILES, f"{count} files hold answers; only {len(scorers)} were tried.")
        )
    statuses = {check.status for result in results.values() for check in result.checks}
    return SubmissionResult(
        "graded",
        code.document.name,
        results,
        notes,
        doubts=doubts,
        code=code.sources,
        complete=Status.NOT_RUN not in statuses,
    )


def _damage(found: SubmittedFiles, code: StudentCode) -> Iterator[str]:
    yield from (f"{name} is damaged; only part of it could be unpacked." for name in found.damaged)
    if code.document.damaged:
        count = sum(cell.kind == "code" for cell in code.document.cells)
        yield (
            f"{code.document.name} is damaged: it is cut off or is not valid JSON. "
            f"{count} code cells were recovered from it and graded."
        )


def _split_answers(scheme: Scheme, best: Scorer, other: Scorer) -> Iterator[Doubt]:
    """Yield a doubt if a file that was not graded does better on some question."""
    better = {
        question: other.results[question].scores
        for question, points in scheme.automatic.items()
        if points.earned(other.results[question]) > points.earned(best.results[question])
    }
    if better:
        name = other.code.document.name
        reason = (
            f"Answers are split between files: {name} does better on {', '.join(better)} than "
            f"{best.code.document.name}, which was graded."
        )
        yield Doubt(Cause.FILES, reason, alternative=Alternative(f"{name} for those", better))


def _with_guesses_elsewhere(
    question: Question, result: QuestionResult, codes: list[StudentCode]
) -> QuestionResult:
    guesses = [
        guess._replace(
            place=f"{code.document.name}, {guess.place}" if code.document.notebook else guess.place
        )
        for code in codes
        for guess in guesses_in(code, question)
    ]
    if not (found := two_guesses(question.id, guesses)):
        return result
    return replace(
        result, doubts=[d for d in result.doubts if d.cause != Cause.TWO_GUESSES] + found
    )
