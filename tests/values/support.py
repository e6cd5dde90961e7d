"""Record one check from a reference function, and judge another function by it."""

from autograder.course.reference import with_expected, with_topics
from autograder.judging.judge import judge
from autograder.records.questions import Check, parse_observation
from autograder.run.observe import MAIN, observe
from autograder.values.packing import plain, unpack


def observed(function, inputs=({},), **options):
    reply = observe({"f": function}, "f", False, "", plain(list(inputs)), **options)
    return parse_observation(unpack(reply))


def recorded(reference, inputs=({},), judge_body="", namespace=None, question=None, **options):
    source = judge_body and f"def {MAIN}(got, expected, **inputs):\n    {judge_body}"
    fields = dict(
        title="A check", hidden=bool(namespace), weight=1, call="f()", rtol=1e-4, atol=1e-5
    )
    check = Check(inputs=plain(list(inputs)), expected=[], judge=source, **fields | options)

    def observe_reference(check):
        seen = observed(reference, inputs, pictures=False, probes=check.probes)
        assert not seen.fault, seen.fault
        return seen

    check = with_expected(check, observe_reference, namespace or {}, "f")
    return check if question is None else with_topics(check, question, "")


def verdict(check, function, pictures=False):
    return judge(check, observed(function, check.inputs, pictures=pictures, **check.options))
