import pytest

from autograder.importing import proof


@pytest.fixture(scope="module", autouse=True)
def few_mutants(request):
    """Each mutant is two runs of an assignment, and only the manual's example counts them."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.module.__name__.endswith("test_otter_master"):
            patch.setattr(proof, "MOST_MUTANTS", 2)
        yield
