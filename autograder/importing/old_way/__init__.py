"""Grade as the old tool did: in IPython or under pytest, with no sandbox and no guard.

None of the engine runs here, so agreement between the two ways is evidence about the import.
"""

from .launch import Attempt, OldResult, collect_tests, run_old_way

__all__ = ["Attempt", "OldResult", "collect_tests", "run_old_way"]
