"""The sandbox for an answer key. It can be started before the rest of the grader is imported."""

from __future__ import annotations

from autograder.course.key import Key
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox


def sandbox_for(key: Key, hide: tuple[str, ...] = (), other_user: bool = False) -> Sandbox:
    """Return a sandbox with the key's files. `hide` and `other_user` are as in its Policy."""
    limits = key.settings.limits
    policy = Policy(
        key.allowed_imports, limits.memory_mb, limits.disk_mb, hide, other_user=other_user
    )
    return Sandbox(policy, key.files | key.grader_files)
