"""Read an otter zip's test files with otter's classes. They are programs, so a child does it."""

from __future__ import annotations

import importlib.util
import inspect
import sys
from typing import Any

from autograder.run.link import Link
from autograder.values.packing import pack


class OtterFiles:
    """Answers the request `describe_test`."""

    formats: Any

    @classmethod
    def warm(cls) -> None:
        """Import otter's test formats, but not its exporters and widgets, which take a second."""
        spec = importlib.util.find_spec("otter")
        assert spec
        sys.modules["otter"] = importlib.util.module_from_spec(spec)
        # jsonschema would prepare to check dates and addresses, if JupyterLab is installed.
        unused: dict[str, Any] = dict.fromkeys(("rfc3987_syntax", "isoduration"))
        sys.modules.update(unused)
        cls.formats = importlib.import_module("otter.test_files")

    def __init__(self, link: Link) -> None:
        sys.path.append(".")

    def describe_test(self, path: str, source: str) -> bytes:
        """Reply with a test file's name, rule and cases; or with why it cannot be loaded."""
        try:
            test = self._read(path, source)
        except Exception as error:
            return pack(f"{type(error).__name__}: {error}")
        cases = []
        for case in test.test_cases:
            if isinstance(case.body, str):
                how: dict[str, Any] = {"style": "doctest", "source": case.body}
            else:
                function = case.body.test_func
                uses = [name for name in inspect.signature(function).parameters if name != "env"]
                how = {
                    "style": "function",
                    "source": source,
                    "name": function.__name__,
                    "uses": uses,
                }
            how["success"] = case.success_message or ""
            cases.append(
                [case.name, case.points, bool(case.hidden), case.failure_message or "", how]
            )
        return pack([test.name, bool(test.all_or_nothing), cases])

    def _read(self, path: str, source: str) -> Any:
        scope: dict[str, Any] = {}
        exec(source, scope)
        # Before version 4, otter wrote only the OK format, and did not say so.
        if scope.get("OK_FORMAT", isinstance(scope.get("test"), dict)):
            return self.formats.OKTestFile.from_spec(scope["test"], path)
        if "OK_FORMAT" not in scope and "test_case" not in source:
            raise ValueError("it has neither a `test` dictionary nor any `@test_case`")
        return self.formats.ExceptionTestFile.from_string(source, path)
