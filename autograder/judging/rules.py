"""Apply a question's rules to the statements that ran."""

from __future__ import annotations

import dataclasses

from autograder.checker.questions import Question
from autograder.checker.rules import BrokenRule, find_broken_rule
from autograder.course.key import Key
from autograder.loading.handout import Handout
from autograder.loading.plan import Plan


def broken_rule(
    key: Key, handout: Handout, question: Question, plan: Plan, stop: int | None
) -> BrokenRule | None:
    """Return the first rule that an answer breaks when a plan is run up to `stop`.

    An earlier answer that has the same rule is not followed: its own question pays for it.
    """
    modules = {"": plan.statements[:stop], **plan.modules}
    for rule in question.forbid:
        with_rule = {other.id for other in key.questions if rule in other.forbid}
        exempt = [name for name, owner in key.helpers[question.id].items() if owner in with_rule]
        one_rule = dataclasses.replace(question, forbid=[rule])
        if broken := find_broken_rule(one_rule, modules, handout.all_nodes, exempt):
            return broken
    return None
