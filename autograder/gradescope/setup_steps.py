"""What staff have to set on Gradescope's pages for a zip to give the right scores."""

from __future__ import annotations

from collections.abc import Iterator

from autograder.gradebook.late import written_points_warning
from autograder.grading.scheme import Scheme, rounded

_DEFAULT_MINUTES = 10
_CONTAINER_MB = (768, 1536, 3072, 6144)
"""The memory of each size of container. The first is the default."""
_GRADER_MB = 256


def setup_steps(scheme: Scheme) -> Iterator[str]:
    """Yield a sentence for each setting on Gradescope whose default would not do."""
    settings = scheme.settings
    yield f"Enter {rounded(scheme.possible):g} as the Autograder Points on Gradescope."
    if scheme.written:
        points = (f"{q} ({rounded(scheme.questions[q].points):g})" for q in scheme.written)
        yield f"Enable manual grading, and add these to the outline: {', '.join(points)}."
    if settings.gradescope_minutes > _DEFAULT_MINUTES:
        yield (
            f"Set the Autograder Timeout to {settings.gradescope_minutes:g} minutes or more. At "
            f"its default of {_DEFAULT_MINUTES}, Gradescope scores a slow submission 0."
        )
    if (needed := settings.limits.memory_mb + _GRADER_MB) > _CONTAINER_MB[0]:
        size = next((size for size in _CONTAINER_MB if size >= needed), _CONTAINER_MB[-1])
        yield (
            f"Choose the container with {size / 1024:g} GB. Students' code may use "
            f"{settings.limits.memory_mb} MB, and the default container has {_CONTAINER_MB[0]}."
        )
    if settings.leaderboard:
        yield "Enable the leaderboard. Students see it at once, hidden checks' metrics too."
    if warning := written_points_warning(scheme):
        yield warning
