"""Read and judge a sandbox's replies, once for each distinct small one.

Right answers to a check often agree to the last bit, and so do the replies of a second reading.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from autograder.judging.judge import judge
from autograder.records.questions import Check, Observation, parse_observation
from autograder.records.result import CheckResult
from autograder.sandbox.session import read_reply

MAX_REPLY_BYTES = 32_000
MAX_REMEMBERED = 500


@dataclass
class _KnownReply:
    observation: Observation
    results: dict[int, tuple[Check, CheckResult]] = field(default_factory=dict)
    """By the check's id. The check is kept so that its id cannot be reused."""


class Replies:
    """The replies that one grader has met lately, with the verdicts on them."""

    def __init__(self) -> None:
        self._by_payload: dict[bytes, _KnownReply] = {}
        """The least recently used first."""
        self._by_observation: dict[int, _KnownReply] = {}

    def read(self, payload: bytes) -> Observation:
        """Return the observation in a reply, or raise Malformed. Callers must not change it."""
        if len(payload) > MAX_REPLY_BYTES:
            return parse_observation(read_reply(payload))
        known = self._by_payload.pop(payload, None)
        known = known or _KnownReply(parse_observation(read_reply(payload)))
        self._by_payload[payload] = self._by_observation[id(known.observation)] = known
        if len(self._by_payload) > MAX_REMEMBERED:
            oldest = self._by_payload.pop(next(iter(self._by_payload)))
            del self._by_observation[id(oldest.observation)]
        return known.observation

    def judge(self, check: Check, observation: Observation) -> CheckResult:
        """Return the verdict on an observation."""
        known = self._by_observation.get(id(observation))
        if known is None:
            return judge(check, observation)
        if id(check) not in known.results:
            known.results[id(check)] = check, judge(check, observation)
        return known.results[id(check)][1]
