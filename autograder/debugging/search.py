"""Search for a small edit to the student's own code that makes the question pass.

Each edit first meets one trial that the answer fails, which rules out nearly all of them. The rest
meet every check and spare, and the one that is reported has also passed in a fresh sandbox.
Nothing that these sandboxes say is shown to anyone.
"""

from __future__ import annotations

import ast
import dataclasses
import itertools
import sys
import time
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from autograder.debugging.editable import STEPS_LEFT_EXPERIMENT, EditableCode
from autograder.debugging.edits import candidate_edits
from autograder.debugging.runner import Loading, WrongAnswer
from autograder.debugging.sites import Edit
from autograder.debugging.source import source_lines
from autograder.diagnosis.trials import Trial, all_right, is_out_of_memory, single_trial
from autograder.files import digest
from autograder.grading.grader import KeyGrader
from autograder.grading.observer import Task
from autograder.records.questions import Check, Observation
from autograder.records.result import Diagnosis, Status
from autograder.values.packing import pack

# Work is counted in steps: calls of the student's functions, and turns of their loops.
BUDGET = 160_000
STEPS_PER_RUN = 50
"""What sending, compiling and judging an edit costs, apart from one step for every four sites."""
LIBRARY_FACTOR = 5
"""A run costs this many times more if the code imports a library other than NumPy."""
STEPS_PER_PROBE = 30_000
STEPS_PER_CHECK = 400_000
# Clocks, for the work that steps do not count. Ordinary answers never reach them.
TRIAL_SECONDS, SLOW_CALL_SECONDS, MAX_STOPS = 0.5, 1.5, 3
WALL_SECONDS = 30.0
MAX_SITES = 3000
MAX_REMEMBERED = 10_000

_searches: WeakKeyDictionary[KeyGrader, dict[str, int | None]] = WeakKeyDictionary()
"""For each grader: by all that a search depends on, the number of the edit that it found."""


def find_line(answer: WrongAnswer, loading: Loading, failing: Sequence[Trial]) -> Diagnosis | None:
    """Return the line on which a small edit makes the answer pass, if the search finds one."""
    # Nearly every edit would fill the memory again, which is slow.
    failing = [t for t in failing if not (t.fault and is_out_of_memory(t.fault.text))]
    code = EditableCode(answer, loading)
    if not failing or not 0 < len(code.sites) <= MAX_SITES:
        return None
    number = _first_passing_edit(answer, code, failing, _identity(answer, loading))
    if number is None:
        return None
    edit = next(itertools.islice(candidate_edits(code.sites, code.numpy), number, None))
    return _describe(answer, code, edit)


def _first_passing_edit(
    answer: WrongAnswer, code: EditableCode, failing: Sequence[Trial], identity: str
) -> int | None:
    """Return the number of the first edit that passes, searching once for each distinct answer."""
    remembered = _searches.setdefault(answer.grader, {})
    if len(remembered) > MAX_REMEMBERED:
        remembered.clear()
    key = digest(identity, _has_hidden_checks(answer), [(t.check.title, t.number) for t in failing])
    if key not in remembered:
        start: int | None = 0
        public = [trial for trial in failing if not trial.check.hidden]
        if _has_hidden_checks(answer) and not answer.result.before_publication().passed and public:
            # An edit must pass the public checks too, so go on from where their search ended.
            public_answer = dataclasses.replace(answer, question=answer.question.public())
            start = _first_passing_edit(public_answer, code, public, identity)
        if start is not None:
            start = LineSearch(answer, code, failing).first_passing_edit(start)
        remembered[key] = start
    return remembered[key]


def _has_hidden_checks(answer: WrongAnswer) -> bool:
    return any(check.hidden for check in answer.question.checks)


def _identity(answer: WrongAnswer, loading: Loading) -> str:
    """Return a digest that is equal for answers that differ only in comments and layout."""
    plan = loading.plan
    trees = [ast.dump(statement.node) for statement in plan.all_statements]
    context = [answer.question.id, loading.stop, plan.plain, list(answer.given), list(plan.files)]
    return digest(trees, context, *plan.files.values())


def _describe(answer: WrongAnswer, code: EditableCode, edit: Edit) -> Diagnosis:
    statement, node = code.originals[edit.site.definition], edit.site.node
    first = node.lineno
    last = min(edit.last_line or (first if hasattr(node, "body") else node.end_lineno), first + 5)
    place = f"line {first}" if first == last else f"lines {first} to {last}"
    checks = "checks" if _has_hidden_checks(answer) else "public checks"
    text = f"A small change to {statement.label}, {place} makes all this question's {checks} pass."
    changed = edit.describe()
    name = f"line: {answer.result.fingerprint or digest(changed)[:12]}"
    return Diagnosis("line", text, source_lines(statement.source, first, last), name, changed)


class LineSearch:
    """One search, with its sandbox and what is left of its budget."""

    def __init__(self, answer: WrongAnswer, code: EditableCode, failing: Sequence[Trial]) -> None:
        self.answer, self.code = answer, code
        question = answer.question
        self._failing = sorted(failing, key=lambda trial: len(pack(trial.inputs)))
        failed = {id(trial.check) for trial in failing}
        checks = [*question.checks, *question.spares]
        self._checks = sorted(checks, key=lambda check: id(check) not in failed)
        self._loading = code.loading()
        self._observer = answer.grader.observer(self._loading.plan)
        self._steps_left_check = Check("", False, 0, [{}], [0], "", 0, 0, STEPS_LEFT_EXPERIMENT)
        self._edited = code.sites[0].definition
        self._budget, self._stops = BUDGET, 0
        libraries = {name.partition(".")[0] for name in self._loading.plan.libraries}
        is_light = libraries <= {"numpy", *sys.stdlib_module_names}
        self._run_cost = (STEPS_PER_RUN + len(code.sites) // 4) * (
            1 if is_light else LIBRARY_FACTOR
        )

    def first_passing_edit(self, start: int) -> int | None:
        """Return the number of the first edit, from `start` on, that makes every check pass."""
        probes = sorted(self._probes(), key=lambda pair: pair[1])
        if not probes:
            return None
        deadline = time.monotonic() + WALL_SECONDS
        edits = enumerate(candidate_edits(self.code.sites, self.code.numpy))
        for number, edit in itertools.islice(edits, start, None):
            if self._is_used_up() or time.monotonic() > deadline:
                break
            if edit.site.definition != self._edited:
                self._run(self._steps_left_check, 0)  # puts the last edit's definition back
                self._edited = edit.site.definition
            with edit.applied():
                if self._passes_probes(probes) and self._passes_checks() and self._is_confirmed():
                    return number
        return None

    def _is_used_up(self) -> bool:
        is_slow = self._observer.seconds_spent(self.answer.question) > SLOW_CALL_SECONDS
        return is_slow or self._budget <= 0 or self._stops >= MAX_STOPS

    def _probes(self) -> Iterator[tuple[Check, int]]:
        """Yield a few small trials that the unedited code fails alone, each with its steps."""
        found = 0
        for trial in self._failing[:8]:
            if found == 3 or self._stops:
                return
            probe = single_trial(trial.check, trial.number)
            seen = self._run(probe, STEPS_PER_PROBE)
            steps = self._charge_steps(STEPS_PER_PROBE)
            if seen and not all_right(probe, seen):
                found += 1
                # For an endless loop, guess what a right answer needs.
                yield probe, steps if steps < STEPS_PER_PROBE else 100
                if steps > STEPS_PER_PROBE // 10:
                    return

    def _passes_probes(self, probes: Sequence[tuple[Check, int]]) -> bool:
        for probe, steps in probes:
            allowed = 4 * steps + 300
            seen = self._run(probe, allowed)
            if seen is None:
                return False
            ran_out = seen.fault and "StopIteration" in seen.fault.text
            if ran_out or steps > STEPS_PER_RUN:
                self._charge_steps(allowed)
            else:  # asking would cost more than the trial did
                self._budget -= steps
            if not all_right(probe, seen):
                return False
        return True

    def _passes_checks(self) -> bool:
        for check in self._checks:
            seen = self._run(check, STEPS_PER_CHECK)
            self._charge_steps(STEPS_PER_CHECK)
            if seen is None or not all_right(check, seen):
                # The check that rules out one near miss is the likeliest to rule out the next.
                self._checks.sort(key=lambda other: other is not check)
                return False
        return True

    def _is_confirmed(self) -> bool:
        """Return whether the edit passes as it would in a submission, without earlier edits."""
        loading, question = self.code.loading(), self.answer.question
        tasks = [Task(question, check, stop=loading.stop) for check in question.checks]
        seen = self.answer.grader.observer(loading.plan).observe(tasks)
        self._budget -= BUDGET // 10
        return all(map(all_right, question.checks, seen))

    def _run(self, check: Check, steps: int) -> Observation | None:
        """Run a check on the trees as they are now. Return None if they are not valid Python."""
        redefinition = self.code.redefinition(self._edited, steps)
        self._budget -= self._run_cost + len(check.inputs) * STEPS_PER_RUN // 5
        if not redefinition.code:
            return None
        stop, question = self._loading.stop, self.answer.question
        task = Task(question, check, redefinition, TRIAL_SECONDS, stop, discarded=True)
        (seen,) = self._observer.observe([task])
        if seen.fault and seen.fault.kind in (Status.TIMEOUT, Status.CRASH, Status.NOT_RUN):
            self._stops += 1
        return seen

    def _charge_steps(self, allowed: int) -> int:
        """Take the steps of the last run from the budget, and return their number."""
        stop, question = self._loading.stop, self.answer.question
        task = Task(question, self._steps_left_check, stop=stop, discarded=True)
        (seen,) = self._observer.observe([task])
        left = seen.values[0] if seen.values and type(seen.values[0]) is int else 0
        used = allowed - min(max(left, 0), allowed)
        self._budget -= used
        return used
