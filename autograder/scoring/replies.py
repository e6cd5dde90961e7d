"""Read and judge each distinct small reply once.

Even in a class of differently written answers, nine replies in ten agree with an earlier one to the
last bit, and judging them again would double the worker's time.
"""

from __future__ import annotations

from functools import lru_cache

from ..judging.judge import judge
from ..records.questions import Check, Observation, parse_observation
from ..records.result import CheckResult
from ..run.process import read_reply

MAX_REPLY_BYTES = 32_000
MAX_REMEMBERED = 500


class Replies:
    """The replies that one engine has met lately."""

    def __init__(self) -> None:
        self._remembered = lru_cache(MAX_REMEMBERED)(_observation)

    def read(self, payload: bytes) -> Observation:
        """Return the observation in a reply, or raise Malformed. Callers must not change it."""
        return (self._remembered if len(payload) <= MAX_REPLY_BYTES else _observation)(payload)


def _observation(payload: bytes) -> Observation:
    return parse_observation(read_reply(payload))


def judge_once(check: Check, seen: Observation) -> CheckResult:
    """Return `judge`'s verdict, which stays with the observation."""
    if id(check) not in seen.verdicts:
        seen.verdicts[id(check)] = check, judge(check, seen)  # so that the id cannot be reused
    return seen.verdicts[id(check)][1]
