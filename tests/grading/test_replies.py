"""A remembered reply gets the verdict that it would have got afresh."""

import numpy as np
import pytest

from autograder.grading.replies import MAX_REMEMBERED, MAX_REPLY_BYTES, Replies
from autograder.records.questions import Check
from autograder.run.observe import observe
from autograder.values.packing import Malformed


def reply(value):
    return observe({"f": lambda: value}, "f", False, "", [{}])


def expecting(value):
    return Check("A check", False, 1, [{}], [value], "f()", 1e-6, 1e-9)


def test_the_same_reply_is_read_once_but_judged_for_each_check():
    replies, wants_two, wants_three = Replies(), expecting(2.0), expecting(3.0)
    seen = replies.read(reply(2.0))
    assert replies.read(reply(2.0)) is seen
    verdicts = [replies.judge(check, seen).passed for check in (wants_two, wants_three) * 2]
    assert verdicts == [True, False, True, False]


def test_a_short_lived_check_does_not_inherit_the_verdict_of_another():
    replies = Replies()
    seen = replies.read(reply(2.0))
    assert [replies.judge(expecting(n), seen).passed for n in range(5)] == [0, 0, 1, 0, 0]


def test_verdicts_stay_right_as_old_replies_are_forgotten():
    replies, check, numbers = Replies(), expecting(7), range(2 * MAX_REMEMBERED)
    first = replies.read(reply(7))
    passing = [n for n in numbers if replies.judge(check, replies.read(reply(n))).passed]
    assert passing == [7]
    assert replies.read(reply(7)) is not first
    assert replies.judge(check, first).passed


def test_a_large_reply_is_judged_but_not_kept():
    replies, values = Replies(), np.arange(float(MAX_REPLY_BYTES))
    seen = replies.read(reply(values))
    assert replies.judge(expecting(values), seen).passed
    assert replies.read(reply(values)) is not seen


def test_a_garbled_reply_is_refused_every_time():
    replies = Replies()
    for _ in range(2):
        with pytest.raises(Malformed):
            replies.read(b"nonsense")
