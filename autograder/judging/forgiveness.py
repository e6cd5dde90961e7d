"""One error costs points once: weigh a question's own run against one with right helpers."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Collection, Mapping, Sequence

from ..records.feedback import Failure
from ..records.questions import Question
from ..records.result import CheckResult, Status

_ONLY_WITH_OWN = Failure("This passes only with your own, wrong, earlier answer.")
_UNSURE = "With a right earlier answer in place of yours, this is nearly right."


def choose_helpers(
    question: Question,
    failed: Mapping[str, str],
    reached: Collection[str],
    is_written: Callable[[str], bool],
    earlier: Collection[str],
    names_reached: Callable[[list[str]], Collection[str]],
) -> dict[str, str]:
    """Return those of the `failed` earlier answers that the reference's may stand in for.

    `failed` has the reference's source by name, in the handout's order. `reached` are the undotted
    names that the student's answer uses, and `names_reached` finds them for any other names.
    `earlier` are the names of all the earlier answers.
    """
    reached, chosen = set(reached), {}
    for name, source in reversed(list(failed.items())):
        if _undotted(name) in reached and not _defines(source, _undotted(question.name)):
            chosen[name] = source
            if "." in name:  # the reference imports the student's other modules
                reached.update(re.findall(r"\w+", source))
    own = [name for name in question.own_names if name not in chosen and is_written(name)]
    if not question.name:
        # Assertions that compare two earlier answers test them both: neither is a helper there.
        own = [n for n in own if n not in earlier or chosen.keys() & set(names_reached([n]))]
    # With nothing of the student's own left, the reference would be answering by itself.
    if not own:
        return {}
    return dict(reversed(chosen.items()))


def _defines(source: str, name: str) -> bool:
    """Return whether a helper's reference would bring the answer `name` along."""
    return bool(name and re.search(rf"^(def |class )?{name}\b", source, re.M))


def _undotted(name: str) -> str:
    return name.rpartition(".")[2]


def weighted_score(results: Sequence[CheckResult], points: Sequence[float]) -> float:
    """Return the points that `results` earn. Checks without points break ties."""
    return sum(result.score * (worth + 1e-9) for result, worth in zip(results, points))


def forgive(
    own: Sequence[CheckResult], helped: Sequence[CheckResult], points: Sequence[float]
) -> list[CheckResult]:
    """Return the scores of whichever run earns more, with only the text of the student's own.

    `helped` ran beside the reference's helpers, so nothing that it said or drew may be shown.
    """

    def rank(results: Sequence[CheckResult]) -> tuple[float, int]:
        return weighted_score(results, points), sum(bool(result.unsure) for result in results)

    if rank(helped) <= rank(own):
        return list(own)
    return [_with_score_of(mine, other) for mine, other in zip(own, helped)]


def _with_score_of(own: CheckResult, helped: CheckResult) -> CheckResult:
    if helped.score == own.score and not helped.unsure:
        return own
    if helped.passed:
        return CheckResult(own.title, own.hidden, Status.FORGIVEN, 1.0, metrics=own.metrics)
    if own.passed:
        return CheckResult(own.title, own.hidden, Status.WRONG, helped.score, _ONLY_WITH_OWN)
    return dataclasses.replace(
        own, score=helped.score, unsure=_UNSURE * bool(helped.unsure), group=helped.group
    )
