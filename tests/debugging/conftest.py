import pytest

from tests.debugging.stats_course import stats_grader


@pytest.fixture(scope="session")
def stats(tmp_path_factory):
    """A warm grader for the small assignment."""
    grader = stats_grader(tmp_path_factory.mktemp("stats"))
    with grader.sandbox:
        yield grader


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    """Give up early on answers that no edit mends. The others need a fraction of the budget."""
    monkeypatch.setattr("autograder.debugging.search.BUDGET", 20_000)
