"""Run a test from another tool as its author wrote it.

A test is plain data, with these keys. Only the first two are required.

style      `cell` (nbgrader), `doctest` (OK format), `function` (otter), `unittest` or `pytest`
source     the test's text; for the last two styles, that of its file
name       the function to call, or the test's id in its file, such as `TestMean::test_empty`
path       where that file stands
modules    by path: the source of other files that are part of the test
main       the name under which it imports the student's notebook or script
out_of     the number that stands for full marks, if the test gives a score
watch      the places whose values the guard needs; see `watching`
quiet      whether writing to standard error fails it, as in nbgrader
withheld   whether students may see its result, but not its text
success    the author's message for a pass
metrics    the names of the values that it gives a leaderboard
free       whether it is meant to give its points to everyone
unsolved   whether the master fails it
uses       the student's names that it tests
libraries  what it imports
"""

from .running import run_test

__all__ = ["run_test"]
