"""Record one check from a reference function, and judge another function by it."""

from autograder.judging.judge import judge
from autograder.records.questions import Check, parse_observation
from autograder.run.observe import MAIN, observe
from autograder.values.packing import plain, unpack


def observed(function, inputs=({},), **options):
    reply = observe({"f": function}, "f", False, "", plain(list(inputs)), **options)
    return parse_observation(unpack(reply))


def recorded(reference, inputs=({},), judge_body="", **options):
    seen = observed(reference, inputs, pictures=False)
    assert not seen.fault, seen.fault
    source = judge_body and f"def {MAIN}(got, expected, **inputs):\n    {judge_body}"
    fields = dict(title="A check", hidden=False, weight=1, call="f()", rtol=1e-4, atol=1e-5)
    return Check(
        inputs=plain(list(inputs)), expected=seen.values, judge=source, **fields, **options
    )


def verdict(check, function, pictures=False):
    return judge(check, observed(function, check.inputs, partial=check.partial, pictures=pictures))
