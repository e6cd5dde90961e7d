"""Name the lines on which a small change mends an answer. Equal answers share one search."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from autograder.debugging.editable import EditableCode, Unit, answer_units
from autograder.debugging.edits.guide import Reference
from autograder.debugging.runner import Loading, WrongAnswer
from autograder.debugging.search import Change, LineSearch, Progress
from autograder.debugging.source import source_lines
from autograder.diagnosis.trials import Trial, is_out_of_memory
from autograder.diagnosis.wording import listed
from autograder.files import digest
from autograder.records.feedback import Diagnosis
from autograder.values.display import printable

MAX_LINES = 6
MAX_DENOMINATOR = 5000


@dataclass(frozen=True)
class _Span:
    """Lines of a unit, given by the numbers of its nodes so as to hold under any layout."""

    unit: int
    first: int
    last: int


@dataclass(frozen=True)
class _Mend:
    spans: list[_Span]
    changed_lines: list[str]
    suspects: list[str]
    parts: list[str]
    progress: Progress


def find_line(answer: WrongAnswer, loading: Loading, failing: Sequence[Trial]) -> Diagnosis | None:
    """Return the lines on which small edits make the answer pass, if the search finds them."""
    # Nearly every edit would fill the memory again, which is slow.
    failing = [t for t in failing if not (t.fault and is_out_of_memory(t.fault.text))]
    plan = loading.plan
    loaded = {*plan.statements[: loading.stop], *plan.all_statements[len(plan.statements) :]}
    units = [unit for unit in answer_units(answer, answer.code) if unit.original in loaded]
    if not answer.is_function:
        # A literal has no working in which the error could lie.
        units = units if any(unit.original.reads for unit in units) else []
    if not (failing and units):
        return None
    mend = _mend(answer, loading, units, failing, _identity(answer, loading, units))
    return _describe(answer, units, mend) if mend else None


def _identity(answer: WrongAnswer, loading: Loading, units: Sequence[Unit]) -> str:
    """Return a digest that is equal for answers that differ only in comments and layout."""
    needed = [statement.node for statement in answer.code.needed(answer.question.names)]
    trees = [ast.dump(node) for node in dict.fromkeys([*(unit.node for unit in units), *needed])]
    files = loading.plan.files
    # In a plain run, the result may also depend on statements that it does not seem to need.
    context = [
        answer.question.id,
        list(answer.given),
        loading.plan.plain and answer.result.fingerprint,
    ]
    return digest(trees, len(units), context, list(files), *files.values())


def _mend(
    answer: WrongAnswer, loading: Loading, units: list[Unit], failing: list[Trial], identity: str
) -> _Mend | None:
    def search() -> _Mend | None:
        earlier = Progress()
        public = [trial for trial in failing if not trial.check.hidden]
        if answer.has_hidden_checks and public and not answer.result.before_publication().passed:
            # An edit must pass the public checks too, and they have been searched already.
            public_answer = dataclasses.replace(answer, question=answer.question.public())
            if not (public_mend := _mend(public_answer, loading, units, public, identity)):
                return None
            earlier = public_mend.progress
        code, reference = EditableCode(answer, loading, units), _reference(answer)
        found = LineSearch(answer, code, reference, failing).find(
            _groups(answer, reference), earlier
        )
        if not found:
            return None
        spans = [span for change in found.changes for span in _spans(units, change)]
        changed = [change.changed_line for change in found.changes]
        suspects = [change.suspect for change in found.changes]
        return _Mend(spans, changed, suspects, found.parts, found.progress)

    trials = tuple((trial.check.title, trial.check.hidden, trial.number) for trial in failing)
    return answer.remembered((identity, answer.has_hidden_checks, trials), search)


def _reference(answer: WrongAnswer) -> Reference:
    """Return the reference's code for this answer."""

    def read() -> Reference:
        own = answer_units(dataclasses.replace(answer, given={}), master) if master else []
        return Reference([unit.node for unit in own])

    master = answer.master
    return answer.remembered(("reference", answer.question.id), read)


def _groups(answer: WrongAnswer, reference: Reference) -> int:
    """Return how many groups of edits to try. The fewer, the fewer that could pass by luck."""
    if answer.is_function:
        return 3
    values = [check.expected[0] for check in answer.question.checks if check.weight]
    if any(map(_is_easily_hit, values)):
        return 1 if reference.words else 2
    return 3


def _is_easily_hit(value: Any) -> bool:
    """Return whether a value is one of few, as a count or an accuracy is, or is not known."""
    if isinstance(value, float) and abs(value) < 1e9:
        return abs(Fraction(value).limit_denominator(MAX_DENOMINATOR) - value) < 1e-13
    return value is None or isinstance(value, (int, str))


def _spans(units: Sequence[Unit], change: Change) -> Iterator[_Span]:
    edit = change.edit
    for site in (edit.site, *edit.also):
        first, nodes = site.node.lineno, list(ast.walk(units[site.definition].node))
        last = edit.last_line or (first if hasattr(site.node, "body") else site.node.end_lineno)
        if site.node is not site.statement and not hasattr(site.statement, "body"):
            lines = site.statement.lineno, site.statement.end_lineno or 0
            first, last = lines if lines[1] - lines[0] < 3 else (first, last)
        starts = [getattr(node, "lineno", 0) for node in nodes]
        ends = [getattr(node, "end_lineno", 0) for node in nodes]
        yield _Span(site.definition, starts.index(first), ends.index(last) if last > first else -1)


def _describe(answer: WrongAnswer, units: Sequence[Unit], mend: _Mend) -> Diagnosis:
    places = {}
    for span in sorted(mend.spans, key=lambda span: _lines(units, span)):
        statement, (first, last) = units[span.unit].original, _lines(units, span)
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        places[f"{statement.label}, {lines}"] = source_lines(statement.source, first, last)
    subject = "Small changes to {} make" if len(places) > 1 else "A small change to {} makes"
    checks = "checks" if answer.has_hidden_checks else "public checks"
    text = f"{subject.format(listed(list(places)))} all this question's {checks} pass."
    if mend.parts:
        text = f"{subject.format(listed(list(places)))} {listed(mend.parts)} right."
        text += " Something else is wrong too."
    if suspects := [f"`{printable(name, 40)}`" for name in dict.fromkeys(mend.suspects) if name]:
        text += f" Look at {listed(suspects)}."
    changed = "\n".join(mend.changed_lines)
    name = f"line: {answer.result.fingerprint or digest(changed)[:12]}"
    return Diagnosis("line", text, "\n".join(places.values()), name, changed)


def _lines(units: Sequence[Unit], span: _Span) -> tuple[int, int]:
    nodes: list[Any] = list(ast.walk(units[span.unit].node))
    first = nodes[span.first].lineno
    last = first if span.last < 0 else nodes[span.last].end_lineno
    return first, min(max(first, last), first + MAX_LINES - 1)
