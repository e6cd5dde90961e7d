"""Record one question: draw its trials, and observe the reference and each mistake on them."""

from __future__ import annotations

import dataclasses
import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograder.code.rules import NO_MUTATION
from autograder.course.assignment import Assignment
from autograder.course.author_tests import record_test
from autograder.course.extract import source_of
from autograder.course.held_out import held_out_names
from autograder.course.isolation import TooSlow, in_folder, time_limit
from autograder.course.methods import plain_call
from autograder.course.plain_run import PlainRun, plain_run
from autograder.course.reference import is_repeatable, unusable_part, with_expected, with_topics
from autograder.course.spares import spare_checks
from autograder.course.variants import edits_of
from autograder.course.vocabulary import (
    Declaration,
    DeclaredCheck,
    DeclaredMistake,
    DeclaredQuestion,
)
from autograder.errors import AutograderError
from autograder.files import digest
from autograder.judging.judge import JudgeFailed, judge, problem_with
from autograder.records.questions import Check, Mistake, Observation, Question, parse_observation
from autograder.records.result import CheckResult, Status
from autograder.run.observe import look_up, observe
from autograder.settings import Settings
from autograder.values.packing import plain, restore, unpack

PUBLIC_SEED = "public"
Trials = list[dict[str, Any]]


def record_question(
    assignment: Assignment, run: PlainRun, settings: Settings, seed: str, question_id: str
) -> Question:
    """Return a question with its checks, recorded from the master as it stands in `run`."""
    name, about = assignment.names[question_id], assignment.all(DeclaredQuestion, question_id)
    question = Question(question_id, name, assignment.is_variable(name), [], [], [])
    recorder = _CheckRecorder(assignment, run, settings, question)
    entries: dict[str, DeclaredCheck] = {}
    draws = []
    for entry in sorted(assignment.all(DeclaredCheck, question_id), key=lambda d: not d.public):
        check = recorder.record(entry, PUBLIC_SEED if entry.public else seed)
        if entries.setdefault(check.title, entry) is not entry:
            entry.refuse(f"another check of '{question_id}' has this title. Reword it.")
        question.checks.append(check)
        if any(check.inputs):
            draws.append((check, partial(recorder.draw, entry)))
    for declared in about:
        if declared.choices:
            question.checks[:] = recorder.multiple_choice(declared)

    def record_spare(check: Check, inputs: Trials) -> Check | None:
        try:
            return recorder.with_results(check, inputs, entries[check.title])
        except AutograderError:
            return None

    program, at = assignment.master.program, assignment.statements_above(question_id)
    return dataclasses.replace(
        question,
        held_out=held_out_names(program, name, at, run.namespace) if question.variable else [],
        uses=_uses(assignment, question, about),
        forbid=[rule for declared in about for rule in declared.forbid],
        spares=spare_checks(draws, seed, record_spare),
    )


def _uses(assignment: Assignment, question: Question, about: list[DeclaredQuestion]) -> list[str]:
    """Return the other names that a question's experiments take from the student's code."""
    used = {assignment.names.get(name) or name for declared in about for name in declared.uses}
    for check in question.checks:
        used.update((check.test or {}).get("uses", ()))
        for chain in re.findall(r"\bcode\.([\w.]+)", check.experiment):
            name, *attributes = chain.split(".")
            while attributes and any(
                f"{m}.".startswith(f"{name}.") for m in assignment.master.modules
            ):
                name += f".{attributes.pop(0)}"
            used.add(name)
    return sorted(used - {question.name})


class _CheckRecorder:
    """Records the checks of one question, and refuses those that could not grade fairly."""

    def __init__(
        self, assignment: Assignment, run: PlainRun, settings: Settings, question: Question
    ) -> None:
        self.assignment, self.run, self.settings, self.question = (
            assignment,
            run,
            settings,
            question,
        )
        about = assignment.all(DeclaredQuestion, question.id)
        self.choices = [str(choice) for declared in about for choice in declared.choices]
        self.keep_inputs = any(NO_MUTATION in declared.forbid for declared in about)

    def record(self, entry: DeclaredCheck, seed: str) -> Check:
        if entry.weight < 0 or (not entry.judge and (entry.expect or entry.any_shape)):
            entry.refuse("`weight` must not be negative; `expect` and `any_shape` need a `judge`.")
        if entry.test:
            return self._authors_test(entry)
        if entry.asserts:
            return self._assertions(entry)
        question, inputs = self.question, self.draw(entry, seed)
        call, experiment = question.name, ""
        if entry.run:
            call = inspect.getdoc(entry.run) or f"{entry.run.__name__}(...)"
        elif self.assignment.master.split(question.name).method:
            owner = look_up(self.run.namespace, question.name.rpartition(".")[0])
            experiment, call = plain_call(owner, question.name, list(inputs[0]))
        elif not question.variable:
            _check_argument_order(look_up(self.run.namespace, question.name), inputs, entry)
            call = f"{question.name}({', '.join(inputs[0])})"
        check = self._unrecorded(entry, call)
        check = dataclasses.replace(check, experiment=check.experiment or experiment)
        check = self.with_results(check, inputs, entry)
        if not check.judge:
            again = _observe(self.run, question, check, entry, seed=1)
            if not is_repeatable(check, again):
                entry.refuse(
                    "the reference is not repeatable: it gives other results for the same inputs. "
                    "Pass its randomness in as an input, or decide this check with a judge."
                )
        return check

    def _unrecorded(self, entry: DeclaredCheck, call: str) -> Check:
        own, settings = self.settings.of(self.question.id), self.settings
        return Check(
            title=_title(entry.draw),
            hidden=not entry.public,
            weight=entry.weight,
            inputs=[{}],
            expected=[None],
            call=call,
            rtol=next(t for t in (entry.rtol, own.rtol, settings.rtol) if t is not None),
            atol=next(t for t in (entry.atol, own.atol, settings.atol) if t is not None),
            experiment=source_of(entry.run, entry) if entry.run else "",
            judge=source_of(entry.judge, entry, keep_data=not entry.public) if entry.judge else "",
            any_shape=entry.any_shape,
            hint=entry.hint,
            ordered=entry.ordered,
            dtypes=entry.dtypes,
            partial=entry.partial,
            choices=self.choices,
            fixed_atol=entry.atol is not None or own.atol is not None,
            keep_inputs=self.keep_inputs,
        )

    def draw(self, entry: DeclaredCheck, seed: str) -> Trials:
        """Return a check's inputs for a seed."""
        # Seeded by name, so that adding or editing one check leaves the others' inputs alone.
        name = digest(seed, self.assignment.folder.name, entry.question, entry.draw.__name__)
        arguments = (np.random.default_rng(int(name, 16)), self.run.reference)
        count = len(inspect.signature(entry.draw).parameters)
        inputs: list[Any] = []
        for _ in range(entry.trials):
            drawn = entry.draw(*arguments[:count])
            inputs += drawn if isinstance(drawn, list) else [{} if drawn is None else drawn]
        if not inputs or not all(isinstance(trial, dict) for trial in inputs):
            entry.refuse("a check must return a dict of arguments, or a list of them.")
        inputs = plain(inputs)
        if part := unusable_part(inputs, as_input=True):
            entry.refuse(
                f"inputs must be plain data, not {part}. Build functions and objects inside an "
                "experiment (`run=`)."
            )
        return inputs

    def with_results(self, check: Check, inputs: Trials, entry: DeclaredCheck) -> Check:
        """Return the check with these inputs, and with what the reference gives for them."""
        reference = self.run.reference
        facts = entry.expect and [plain(entry.expect(reference, **restore(t))) for t in inputs]
        check = dataclasses.replace(check, inputs=inputs, facts=facts)
        observe_reference = partial(self._observe_reference, entry=entry)
        check = with_expected(check, observe_reference, self.run.namespace, self.question.name)
        check = with_topics(check, *self.assignment.prompt(self.question.id))
        if part := unusable_part([check.expected, facts]):
            entry.refuse(
                f"the reference gives {part}, which is not plain data. Have the experiment return "
                "numbers, text, arrays, tables, figures, models, or lists and dicts of them."
            )
        self._require_pass(check, Observation(check.expected), entry)
        return check

    def _authors_test(self, entry: DeclaredCheck) -> Check:
        def observe_master(check: Check) -> Observation:
            with self.run.running_test(check.in_place):
                return _observe(self.run, self.question, check, entry)

        check = self._unrecorded(entry, "")
        return record_test(entry, check, self.assignment, self.run.namespace, observe_master)

    def _assertions(self, entry: DeclaredCheck) -> Check:
        """Return the check without the master's values, which a public one would give away."""
        test = source_of(entry.draw, entry)
        call = (inspect.getdoc(entry.run) or "") if entry.run else ""
        check = dataclasses.replace(self._unrecorded(entry, call), asserts=True)
        check = dataclasses.replace(check, **{"judge" if entry.run else "experiment": test})  # type: ignore[arg-type]
        self._require_pass(check, self._observe_reference(check, entry), entry)
        return check

    def multiple_choice(self, declared: DeclaredQuestion) -> list[Check]:
        """Return a public check that the answer is a choice, and a hidden one that it is right."""
        question = self.question
        if not question.variable:
            declared.refuse(f"`choices` is for a variable, but '{question.name}' is not one.")
        if not all(check.hidden and not check.experiment for check in question.checks):
            declared.refuse(
                "a @check of a multiple-choice question must be hidden and have no `run`, or it "
                "would give the answer away."
            )
        choices = self.choices
        valid = Check(
            "The answer is one of the choices", False, 0, [{}], [None], question.name, 0, 0,
            choices=choices,
        )  # fmt: skip
        seen = self._observe_reference(valid, declared)
        if problem := judge(valid, seen).failure:
            declared.refuse(f"the master's answer is wrong. {problem.problem}")
        if question.checks:
            return [valid, *question.checks]
        right = {"title": "The chosen answer", "hidden": True, "weight": 1, "expected": seen.values}
        return [valid, dataclasses.replace(valid, **right)]  # type: ignore[arg-type]

    def _observe_reference(self, check: Check, entry: Declaration) -> Observation:
        # A hidden check's values never leave the key, and staff see its picture beside students'.
        seen = _observe(self.run, self.question, check, entry, pictures=check.hidden)
        if seen.fault:
            entry.refuse(f"the reference fails this check. {seen.fault.text}\n{seen.fault.frames}")
        return seen

    def _require_pass(self, check: Check, seen: Observation, entry: Declaration) -> None:
        result = _judged(check, seen, entry)
        if not (result.passed or (result.unsure and not check.judge)):
            problem = result.detail or result.comment
            entry.refuse(f"the judge does not give the reference full marks.\n{problem}")


def record_mistakes(assignment: Assignment, settings: Settings, question: Question) -> Question:
    """Return the question with what each of its known mistakes gives."""
    spares = [check for check in question.spares if not check.hidden]
    mistakes = []
    for declared in assignment.all(DeclaredMistake, question.id):
        edits = edits_of(assignment, declared)
        with plain_run(assignment.master, settings, edits) as run:
            run.run_through(assignment.check_cells.get(question.id))
            run.import_modules(list(assignment.names.values()))
            for statement in edits.keys() & run.errors.keys():
                declared.refuse(
                    f"this mistake cannot be loaded ({run.errors[statement]!r}). Mend it."
                )
            observed, on_spares = (
                [_unless_it_passes(run, question, check, declared) for check in checks]
                for checks in (question.checks, spares)
            )
        mistakes.append(Mistake(declared.name, declared.hint, observed, on_spares))
    return dataclasses.replace(question, mistakes=mistakes)


def _unless_it_passes(
    run: PlainRun, question: Question, check: Check, entry: Declaration
) -> Observation | None:
    """Return what a mistake gives, without the traceback lines that would quote the solution."""
    seen = _observe(run, question, check, entry)
    try:  # not through `judge`: wording each failure would take a third of the recording's time
        wrong = any(problem_with(check, trial, got) for trial, got in enumerate(seen.values))
    except JudgeFailed:
        wrong = not _judged(check, seen, entry).passed
    if not (wrong or seen.fault):
        return None
    return Observation(seen.values, seen.fault and dataclasses.replace(seen.fault, frames=""))


def _observe(
    run: PlainRun,
    question: Question,
    check: Check,
    entry: Declaration,
    seed: int = 0,
    pictures: bool = False,
) -> Observation:
    name = "" if check.asserts else question.name
    arguments = name, question.variable, check.experiment, check.inputs
    try:
        with in_folder(run.folder), time_limit(), run.timing(question.id, len(check.inputs)):
            reply = observe(
                run.namespace, *arguments, False, seed=seed, pictures=pictures, **check.options
            )
    except TooSlow as error:
        entry.refuse(str(error))
    return parse_observation(unpack(reply))


def _judged(check: Check, seen: Observation, entry: Declaration) -> CheckResult:
    result = judge(check, seen)
    if result.status is Status.UNJUDGED and result.failure:
        entry.refuse(
            f"{result.failure.problem} A judge must cope with any values of the right shape."
        )
    return result


def _check_argument_order(answer: Callable[..., Any], inputs: Trials, entry: Declaration) -> None:
    parameters = list(inspect.signature(answer).parameters)
    for names in map(list, inputs):
        if set(names) <= set(parameters) and names != parameters[: len(names)]:
            entry.refuse(
                f"arguments are passed by position, but this check gives ({', '.join(names)}) "
                f"for ({', '.join(parameters)}). Put them in that order, leaving none out."
            )


def _title(function: Callable[..., Any]) -> str:
    text = inspect.getdoc(function) or function.__name__.replace("_", " ")
    return " ".join(text.split("\n\n")[0].split())
