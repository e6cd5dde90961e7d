"""A course with one assignment of 8 points, all automatic, and 10% off for each late day."""

from datetime import datetime, timedelta, timezone

from tests.support import TINY_CHECKS, TINY_MASTER, cli, edit, rows, save

RIGHT = TINY_MASTER.partition("# %% [markdown]\n# Why")[0].encode()
HALF = edit(RIGHT.decode(), "np.sum(double(x))", "0").encode()
DUE = datetime(2024, 1, 15, 23, 59, tzinfo=timezone.utc)
CONFIG = """\
seed: a secret for tests
defaults:
  allowed_imports: [numpy]
  timezone: UTC
  late: {percent_per_day: 10, max_days: 3}
assignments:
  tiny:
    due: 2024-01-15 23:59
    questions: {double: 4, summed: 4}
"""


def make_course(folder, config=CONFIG):
    files = {"solutions/tiny/tiny.py": RIGHT, "solutions/tiny/checks.py": TINY_CHECKS}
    return save(folder, {**files, "grading_config.yaml": config})


def at(**after_due):
    return DUE + timedelta(**after_due)


def grade(course, path, *options):
    return cli(course, "grade", "tiny", path, "--out", "graded", "--jobs", "1", *options)


def exported_totals(course):
    """The totals that `export` lets out, by the student's name or else their id."""
    cli(course, "export", "graded", "--to", "csv", "--out", "final.csv")
    return {row["name"] or row["student"]: row["total"] for row in rows(course / "final.csv")}


def override(course, *lines):
    text = "student,question,score,reason\n" + "".join(f"{line},Agreed\n" for line in lines)
    save(course, {"graded/overrides.csv": text})
