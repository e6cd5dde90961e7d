import os
import sys

from otter.test_files import test_case

OK_FORMAT = False

name = "polynomial_kernel"
support = os.path.abspath("tests/support/checker.zip")
if support not in sys.path:
    sys.path.insert(0, support)


@test_case(name=name, points=1.5)
def public_checks(env):
    from checker.student.checking import check

    check(name, env)
