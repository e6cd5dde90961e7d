"""Apply a question's rules to the statements that ran."""

from __future__ import annotations

from autograder.code.handout import Handout
from autograder.code.plan import Plan
from autograder.code.rules import BrokenRule, first_broken_rule
from autograder.course.key import Key
from autograder.records.questions import Question


def broken_rule(
    key: Key, handout: Handout, question: Question, plan: Plan, stop: int | None
) -> BrokenRule | None:
    """Return the first rule that an answer breaks when a plan is run up to `stop`."""
    if not question.forbid:
        return None
    modules = {"": plan.statements[:stop], **plan.modules}
    rules = {other.id: other.forbid for other in key.questions}
    earlier = {name: rules[owner] for name, owner in key.helpers[question.id].items()}
    return first_broken_rule(question, modules, handout.all_nodes, earlier)
