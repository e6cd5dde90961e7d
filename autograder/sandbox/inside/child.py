"""What a child does once it is confined: answer the grader's requests, one at a time."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from typing import Any, NoReturn

from autograder.sandbox import messages
from autograder.sandbox.inside import libraries
from autograder.sandbox.inside.access import AccessWatcher
from autograder.sandbox.inside.link import Link
from autograder.sandbox.scratch import Scratch


class ChildSetup:
    """All that children have in common. With fork, it is worked out once, in the first server."""

    def __init__(self, policy: dict[str, Any], home: str) -> None:
        self.policy, self.scratch = policy, Scratch(home)
        self.role = importlib.import_module(policy["role"]).Role
        self.role.warm([])
        allowed = policy["allowed"]
        names = None if allowed is None else libraries.with_dependencies(["numpy", *allowed])
        self.font_cache = os.path.realpath(os.environ["MPLCONFIGDIR"])
        self.readable = libraries.readable(names, policy["hide"])
        self.readable += [self.scratch.originals, self.font_cache]
        self.import_guard = None
        if names is not None and "imports" in policy["guards"]:
            self.import_guard = libraries.ImportGuard(allowed, names)

    def restrict_imports(self, gaps: list[str]) -> None:
        """Call once nothing more of the grader's own needs importing."""
        enforce = bool(gaps) and "audit" in self.policy["guards"]
        self.watcher = AccessWatcher(self.readable, self.scratch, enforce)
        if self.import_guard:
            sys.meta_path.insert(0, self.import_guard)
        sys.dont_write_bytecode = True

    def serve(self, link: Link) -> NoReturn:
        """Answer requests until the grader closes the link. Each names a method of the role."""
        os.chdir(self.scratch.path)
        self.watcher.install(link.report_refusal)
        if self.import_guard:
            self.import_guard.report = link.report_banned_import
        gc.enable()
        role = self.role(link)
        link.send(messages.READY, b"")
        while True:
            request = link.receive()
            link.reply(getattr(role, request.pop("op"))(**request))
