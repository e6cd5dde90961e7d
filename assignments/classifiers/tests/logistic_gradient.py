import os
import sys

from otter.test_files import test_case

OK_FORMAT = False

name = "logistic_gradient"
support = os.path.abspath("tests/support")
if support not in sys.path:
    sys.path.append(support)


@test_case(name=name, points=1.75)
def public_checks(env):
    from checker.student import check

    check(name, env)
