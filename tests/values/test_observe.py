"""Running a check's trials on a student's code."""

from types import SimpleNamespace

import pytest

from autograder.records.questions import parse_observation
from autograder.run.observe import MAIN, observe
from autograder.values.packing import unpack


def seen(namespace, name, experiment="", inputs=({},), **options):
    reply = observe(namespace, name, False, experiment, list(inputs), **options)
    return parse_observation(unpack(reply))


def test_a_name_may_be_dotted():
    package = SimpleNamespace(softmax=SimpleNamespace(loss=lambda x: 2 * x))
    assert seen({"hw": package}, "hw.softmax.loss", inputs=[{"x": 4}]).values == [8]


@pytest.mark.parametrize("namespace", [{}, {"hw": SimpleNamespace()}])
def test_a_missing_part_of_a_dotted_name_is_a_missing_answer(namespace):
    fault = seen(namespace, "hw.softmax.loss").fault
    assert fault.kind == "missing" and "`hw.softmax.loss`" in fault.text


def test_vars_of_code_is_the_students_globals():
    experiment = f"def {MAIN}(code):\n    vars(code)['b'] = code.a + 1\n    return code.b"
    namespace = {"a": 1}
    assert seen(namespace, "a", experiment).values == [2] and namespace["b"] == 2
