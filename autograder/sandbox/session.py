"""A confined child: a process whose memory and files are limited too."""

from __future__ import annotations

from collections.abc import Callable

from autograder.run.channels import Channel
from autograder.run.process import Process
from autograder.sandbox.policy import Policy
from autograder.sandbox.scratch import Scratch

_MARGIN_MEGABYTES = 150
"""For the code of libraries that the child loads, which the hard limit leaves out too."""


class Session(Process):
    """One child of a sandbox."""

    def __init__(
        self,
        channel: Channel,
        pid: int,
        end: Callable[[], int],
        policy: Policy,
        scratch: Scratch,
        base_megabytes: float,
    ) -> None:
        """`end` kills the child and returns its status. `base_megabytes` is its size at birth."""
        super().__init__(channel, pid, end, forked="fork" in policy.guards)
        self.policy, self.scratch, self.base_megabytes = policy, scratch, base_megabytes

    def excess(self, megabytes: float) -> str:
        policy = self.policy
        if megabytes > self.base_megabytes + policy.memory_mb + _MARGIN_MEGABYTES:
            return f"Your code used more memory than the limit of {policy.memory_mb} MB."
        if self.scratch.megabytes() > policy.disk_mb:
            return f"Your code wrote more files than the limit of {policy.disk_mb} MB allows."
        return ""
