"""What a child does once it is confined: answer the grader's requests, one at a time."""

from __future__ import annotations

import gc
import os
import pkgutil
import sys
import tempfile
from collections.abc import Callable
from typing import Any, NoReturn

from autograder.code.libraries import with_dependencies
from autograder.run.imports import ImportGuard
from autograder.run.link import Link
from autograder.sandbox.inside import libraries
from autograder.sandbox.inside.access import AccessWatcher
from autograder.sandbox.inside.forking import FrozenProcessRequests
from autograder.sandbox.scratch import Scratch


class ChildSetup:
    """All that children have in common. With fork, it is worked out once, in the first server."""

    def __init__(self, policy: dict[str, Any], home: str) -> None:
        self.policy, self.scratch = policy, Scratch(home)
        tempfile.tempdir = self.scratch.path
        self.runner = pkgutil.resolve_name(policy["runner"])
        self.runner.warm()
        allowed = policy["allowed"]
        names = None if allowed is None else with_dependencies(["numpy", *allowed])
        self.font_cache = os.path.realpath(os.environ["MPLCONFIGDIR"])
        self.readable = libraries.readable_paths(names, policy["hide"])
        self.readable += [self.scratch.originals, self.font_cache]
        self.import_guard = None
        if names is not None and "imports" in policy["guards"]:
            self.import_guard = ImportGuard(allowed, names, self.scratch.path)

    def restrict_imports(self, gaps: list[str]) -> None:
        """Call once nothing more of the grader's own needs importing."""
        guarded = "audit" in self.policy["guards"]
        self.watcher = AccessWatcher(self.readable, self.scratch, guarded and bool(gaps))
        if self.import_guard:
            self.import_guard.install()
        sys.dont_write_bytecode = True

    def serve(self, link: Link, confine_copy: Callable[[], None] | None = None) -> NoReturn:
        """Answer requests until the grader closes the link. Each names a method of the runner.

        With `confine_copy`, this child is a frozen process, and answers FrozenProcessRequests too.
        """
        os.chdir(self.scratch.path)
        self.watcher.install(link.report_refusal)
        if self.import_guard:
            self.import_guard.report = link.report_banned_import
        gc.set_threshold(10_000)  # most children end before a collection could pay
        gc.enable()
        runner = self.runner(link)
        frozen = confine_copy and FrozenProcessRequests(link, self.watcher, confine_copy)
        link.serve(frozen, runner)
