"""Explain wrong answers after they have been scored. Nothing here changes a score.

`submission` decides what to explain, `functions` and `variables` explain one answer, `lines` names
the faulty line that `search` finds, and `examples` picks a short failing call. What needs only
observations is in `diagnosis`, which students' own checks share.
"""

from autograder.debugging.paste import mistake_to_paste
from autograder.debugging.submission import diagnose, needs_diagnosis

__all__ = ["diagnose", "mistake_to_paste", "needs_diagnosis"]
