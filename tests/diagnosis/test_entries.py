"""The entries of results.json are the ones that otter would write."""

from otter import test_files
from otter.run import AutograderConfig

from autograder.pages.result_entries import ScoredEntry, gradescope_tests

ENTRIES = [
    ScoredEntry("hinge: public checks", 2 / 3, 2, "[FAILED] One loss", "visible", False),
    ScoredEntry("hinge: hidden checks", 3, 3, "[ok] Mixed margins", "after_published", True),
]


class JudgedTestFile(test_files.TestFile):
    from_file = from_metadata = run = None

    def __init__(self, entry):
        hidden = entry.visibility != "visible"
        case = test_files.TestCase(entry.name, "", hidden, entry.possible, None, None)
        super().__init__(entry.name, entry.name, [case], all_or_nothing=False)
        self.test_case_results = [test_files.TestCaseResult(case, entry.text, entry.passed)]
        self.update_score(entry.score)
        self.summary = lambda public_only=False: entry.text


def test_entries_hold_all_that_otter_writes():
    config = AutograderConfig({"show_hidden": True, "force_public_test_summary": False})
    results = test_files.GradingResults([JudgedTestFile(entry) for entry in ENTRIES])
    otters = results.to_gradescope_dict(config)["tests"]
    for ours, theirs, entry in zip(gradescope_tests(ENTRIES), otters, ENTRIES, strict=True):
        assert {key: ours[key] for key in theirs} == theirs | {"visibility": entry.visibility}
