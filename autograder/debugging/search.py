"""Search for small edits to the student's own code that make the question pass.

Each edit first meets one trial that the answer fails, which rules out nearly all of them. The rest
meet every check and spare, and what is reported has also passed in a fresh sandbox. Where a result
has several parts, such as a loss and its gradient, an edit that puts one right is kept, and the
search goes on for the others. Nothing that these sandboxes say is shown to anyone.
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autograder.course.reference import gives_figure
from autograder.debugging.editable import PATCHER, EditableCode
from autograder.debugging.edits.guide import Guide, Reference
from autograder.debugging.edits.order import groups_of_edits
from autograder.debugging.edits.sites import Edit, Site
from autograder.debugging.runner import WrongAnswer, new_sandbox
from autograder.diagnosis.crashes import answer_frames
from autograder.diagnosis.parts import right_parts
from autograder.diagnosis.trials import Trial, all_right, single_trial
from autograder.records.questions import Check, Observation
from autograder.records.result import Status
from autograder.run.observe import MAIN
from autograder.scoring.observer import Task
from autograder.values.packing import pack

# Work is counted in steps: the blocks that the student's code enters.
BUDGET = 160_000
STEPS_PER_RUN = 60
"""What sending, compiling and judging an edit costs, apart from one step for every eight sites."""
LIBRARY_FACTOR, FIGURE_FACTOR = 8, 60
"""A run costs this many times more with a library other than NumPy, or if it draws."""
STEPS_PER_PROBE = 30_000
STEPS_PER_CHECK = 400_000
# Clocks, for the work that steps do not count. Ordinary answers never reach them.
TRIAL_SECONDS, SLOW_CALL_SECONDS, MAX_STOPS = 1.0, 2.5, 3
WALL_SECONDS = 30.0
MAX_SITES, MAX_EDITS = 3000, 4

_APPLY = f"{MAIN} = lambda code, **edit: {PATCHER}.apply(**edit)"
_ENTERED = f"{MAIN} = lambda code: sorted({PATCHER}.entered)"


@dataclass(frozen=True)
class Change:
    """An edit that the search kept."""

    edit: Edit
    changed_line: str
    suspect: str
    """The name that it takes out, if the reference does without that name."""


@dataclass(frozen=True)
class Progress:
    """How far a search came before its first edit that did any good."""

    blocks: frozenset[int] = frozenset()
    """The blocks that it edited, which decide the order of the edits."""
    edits: int = 0


@dataclass(frozen=True)
class Found:
    changes: list[Change]
    parts: list[str]
    """The parts of the result that the changes put right. Empty if they mend it all."""
    progress: Progress


@dataclass(frozen=True)
class _Probe:
    """One trial that the answer fails."""

    check: Check
    steps: int
    at_first: Observation

    def changes_only(self, parts: set[str], seen: Observation) -> bool:
        """Return whether all the other parts of the result are as they were at first."""
        if self.at_first.fault:
            return True
        as_it_was = dataclasses.replace(self.check, expected=self.at_first.values)
        return right_parts(as_it_was, self.at_first) <= parts | right_parts(as_it_was, seen)


class LineSearch:
    """One search, with its sandbox and what is left of its budget."""

    def __init__(
        self,
        answer: WrongAnswer,
        code: EditableCode,
        reference: Reference,
        failing: Sequence[Trial],
    ) -> None:
        self._answer, self._code, self._reference = answer, code, reference
        question, plan = answer.question, code.loading.plan
        self._failing = sorted(failing, key=lambda trial: len(pack(trial.inputs)))
        failed = {id(trial.check) for trial in failing}
        checks = [*question.checks, *question.spares]
        self._checks = sorted(checks, key=lambda check: id(check) not in failed)
        self._observer = answer.engine.observer(plan)
        self._probes: list[_Probe] = []
        self._right: set[str] = set()
        """The parts of the result that are right on every probe, with the edits kept so far."""
        self._stale: set[int] | None = None
        """The units that the sandbox has in another form; None if it is not ready for edits."""
        self._budget, self._stops = BUDGET, 0
        self._tried = self._to_skip = 0
        self._deadline = time.monotonic() + WALL_SECONDS
        libraries = {name.partition(".")[0] for name in plan.libraries}
        own = {name.partition(".")[0] for name in plan.modules}
        self._factor = (
            1 if libraries <= {"numpy", *own, *sys.stdlib_module_names} else LIBRARY_FACTOR
        )
        if gives_figure(question):
            self._factor = FIGURE_FACTOR
        self._run_cost = STEPS_PER_RUN * self._factor

    def find(self, groups: int, earlier: Progress) -> Found | None:
        """Return the edits that mend the answer, or some parts of it, from the first `groups`.

        Those that an `earlier` search, on fewer checks, has ruled out are not tried again.
        """
        self._probes = sorted(self._find_probes(), key=lambda probe: probe.steps)
        entered = self._entered_blocks() if self._probes else set()
        at_first = set(self._right)
        self._to_skip = earlier.edits if earlier.blocks == entered else 0
        faults = [trial.fault for trial in self._failing if trial.fault]
        crashes = {frame.line for fault in faults[:1] for frame in answer_frames(fault)[0][-1:]}
        kept: list[Change] = []
        with contextlib.ExitStack() as in_force:
            while self._probes and len(kept) < MAX_EDITS:
                # An edit to a block that no probe enters could not mend them.
                sites = [site for site in self._code.sites() if site.block in {-1, *entered}]
                sites.sort(key=lambda site: site.statement.lineno not in crashes)
                guide = Guide(self._reference, self._code.trees, self._code.known)
                edit, is_complete = self._best_edit(sites, guide, groups)
                if edit is None:
                    break
                kept.append(Change(edit, edit.describe(), guide.suspect(edit)))
                if is_complete:
                    useless = 0 if kept[1:] else self._tried - 1
                    return Found(kept, [], Progress(frozenset(entered), useless))
                in_force.enter_context(edit.applied())
                self._stale = None if self._stale is None else self._stale | _units_of(edit)
            # Taking out a line that crashes would put right whatever was computed above it.
            if faults:
                return None
            parts = sorted(self._right - at_first)
            is_sure = kept and self._is_confirmed(self._right)
            return Found(kept, parts, Progress()) if is_sure else None

    def _best_edit(self, sites: list[Site], guide: Guide, groups: int) -> tuple[Edit | None, bool]:
        """Return the first edit that passes, or else the one that puts the most parts right."""
        if not 0 < len(sites) <= MAX_SITES:
            return None, False
        self._run_cost = (STEPS_PER_RUN + len(sites) // 8) * self._factor
        best, most = None, self._right
        # Many edits get past a crash, so that alone says little.
        patience = 1 if not most and any(probe.at_first.fault for probe in self._probes) else 0
        all_groups = groups_of_edits(sites, guide, self._code.numpy)
        for number, group in enumerate(itertools.islice(all_groups, groups)):
            for edit in self._while_affordable(group):
                with edit.applied():
                    right = self._parts_right_on_probes(edit, most)
                    if right is None and self._passes_checks(edit) and self._is_confirmed():
                        return edit, True
                if right:
                    best, most = edit, right
            if best and number >= patience:
                break
        self._right = most
        return best, False

    def _while_affordable(self, edits: Iterable[Edit]) -> Iterator[Edit]:
        for edit in edits:
            self._tried += 1
            if self._tried <= self._to_skip:
                continue
            is_slow = self._observer.seconds_spent(self._answer.question) > SLOW_CALL_SECONDS
            if is_slow or self._budget <= 0 or self._stops >= MAX_STOPS:
                return
            if time.monotonic() > self._deadline:
                return
            yield edit

    def _find_probes(self) -> Iterator[_Probe]:
        """Yield a few small trials that the unedited code fails alone."""
        found = 0
        for trial in self._failing[:8]:
            if found == 3 or self._stops:
                return
            probe = single_trial(trial.check, trial.number)
            seen = self._run(probe, STEPS_PER_PROBE)
            before = self._budget
            self._run(None, 0)
            steps = before - self._budget
            if seen and not all_right(probe, seen):
                right = right_parts(probe, seen)
                self._right = self._right & right if found else right
                found += 1
                # For an endless loop, guess what a right answer needs.
                yield _Probe(probe, steps if steps < STEPS_PER_PROBE else 100, seen)
                if steps > STEPS_PER_PROBE // 10:
                    return

    def _entered_blocks(self) -> set[int]:
        task = self._task(Check("", True, 0, [{}], [0], "", 0, 0, _ENTERED, asserts=True))
        (seen,) = self._observer.observe([task])
        blocks = seen.values[0] if seen.values and type(seen.values[0]) is list else []
        return {block for block in blocks if type(block) is int}

    def _parts_right_on_probes(self, edit: Edit, so_far: set[str]) -> set[str] | None:
        """Return None if every probe passes, the right parts if they are more, or else none."""
        right: set[str] | None = None
        for probe in self._probes:
            seen = self._run(probe.check, 4 * probe.steps + 300, edit)
            if seen is None:
                return set()
            if not all_right(probe.check, seen):
                found = right_parts(probe.check, seen)
                right = found if right is None else right & found
                # An edit that also moves a wrong part may only be making up for the real error.
                if not (right > so_far and probe.changes_only(found, seen)):
                    return set()
        return right

    def _passes_checks(self, edit: Edit) -> bool:
        for check in self._checks:
            seen = self._run(check, STEPS_PER_CHECK, edit)
            if seen is None or not all_right(check, seen):
                # The check that rules out one near miss is the likeliest to rule out the next.
                self._checks.sort(key=lambda other: other is not check)
                return False
        return True

    def _is_confirmed(self, parts: set[str] | None = None) -> bool:
        """Return whether the code passes in a fresh sandbox, or has these parts right there."""
        question = self._answer.question
        checks = question.checks
        if parts is not None:
            checks = [c for c in self._checks if c.experiment == self._probes[0].check.experiment]
            checks.sort(key=lambda check: check.hidden)
        seen = new_sandbox(self._answer.engine, question, self._code.as_submitted())(checks)
        self._budget -= BUDGET // 10
        if parts is None:
            return all(map(all_right, checks, seen))
        return all(parts <= right_parts(check, got) for check, got in zip(checks, seen))

    def _run(self, check: Check | None, steps: int, edit: Edit | None = None) -> Observation | None:
        """Run a check on the trees as they are now. Return None if they are not valid Python.

        It also charges the steps of the run before, which is all that it does with no check.
        """
        edited = _units_of(edit) if edit else set()
        is_ready = self._stale is not None
        stale = set(range(len(self._code.units))) if self._stale is None else self._stale
        changes = self._code.changes(edited | stale)
        if changes is None:
            return None
        hidden = bool(check and check.hidden)  # so that the two tasks go together
        inputs = [{"steps": steps, **changes, **({} if check else {"rerun": []})}]
        apply = Check("", hidden, 0, inputs, [0], "", 0, 0, _APPLY, asserts=True)
        tasks = [self._task(apply, install=not is_ready), *([self._task(check)] if check else [])]
        applied, *seen = self._observer.observe(tasks)
        used = applied.values[0] if applied.values and type(applied.values[0]) is int else 0
        self._budget -= min(max(used, 0), STEPS_PER_CHECK)
        self._budget -= self._run_cost + len(check.inputs) * STEPS_PER_RUN // 5 if check else 0
        self._stale = edited
        stops = (Status.TIMEOUT, Status.CRASH, Status.NOT_RUN)
        if any(got.fault and got.fault.kind in stops for got in (applied, *seen)):
            self._stops, self._stale = self._stops + 1, None
        return seen[0] if seen and not applied.fault else None

    def _task(self, check: Check, install: bool = False) -> Task:
        first = self._code.installation() if install else None
        question, stop = self._answer.question, self._code.stop
        return Task(question, check, first, TRIAL_SECONDS, stop, discarded=True)


def _units_of(edit: Edit) -> set[int]:
    return {site.definition for site in (edit.site, *edit.also)}
