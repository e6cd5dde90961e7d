"""A key, and a host in which to run students' code against it."""

from __future__ import annotations

from collections.abc import Mapping

from ..code.handout import Handout
from ..code.notebook import Document
from ..code.plan import Plan
from ..code.student_code import StudentCode
from ..run.process import Host
from .key import ScoringKey
from .observer import Log, Observer
from .replies import Replies
from .requests import CheckRequests


class Engine:
    """All that the submissions to one assignment have in common."""

    def __init__(self, key: ScoringKey, host: Host) -> None:
        self.key, self.host = key, host
        self.wrong_pictures, self.all_pictures = True, False
        """Whether a question's first wrong figure is drawn, and whether every figure is."""
        self.handout = Handout(key.cells, key.files, key.functions, key.checked_as)
        self.requests, self.replies = CheckRequests(), Replies()
        self.without_secrets = {
            q.id: sum(not c.hidden for c in q.checks)
            if any(map(key.is_secret, q.checks))
            else len(q.checks)
            for q in key.questions
        }
        """By question id: how many of its checks can run before any secret one does."""

    def read(self, document: Document, files: Mapping[str, bytes]) -> StudentCode:
        """Return the code of a document, among the `files` that were handed in with it."""
        names = {question.id: question.names for question in self.key.questions}
        return StudentCode(document, files, self.handout, names)

    def observer(self, plan: Plan, log: Log | None = None) -> Observer:
        """Return an observer that runs checks on a plan."""
        return Observer(self.host, self.key, self.requests, self.replies, plan, log or Log())
