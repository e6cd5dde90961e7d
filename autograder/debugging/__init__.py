"""Explain wrong answers after they have been scored. Nothing here changes a score.

`submission` decides what to explain, `answer` explains one question, and `search` looks for the
line. What needs only observations is in `diagnosis`, which students' own checks share.
"""

from autograder.debugging.paste import mistake_to_paste
from autograder.debugging.submission import diagnose, needs_diagnosis

__all__ = ["diagnose", "mistake_to_paste", "needs_diagnosis"]
