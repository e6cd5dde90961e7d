"""Conditions and relations as a student's own checks find them, with no sandbox."""

import numpy as np
import pytest

from autograder.diagnosis.patterns import find_patterns
from autograder.diagnosis.trials import collect_trials
from autograder.records.questions import Check, Observation

RNG = np.random.default_rng(0)
INPUTS = [
    {"A": RNG.normal(size=(n, 3)), "B": RNG.normal(size=(m, 3)), "gamma": RNG.uniform(2, 3)}
    for n, m in 2 * [(2, 2), (3, 3), (4, 4), (2, 5), (3, 4), (5, 2), (6, 3), (4, 6)]
]


def right(A, B, gamma):
    return gamma * A @ B.T


def patterns(answer, inputs=INPUTS, reference=right):
    """Return the names of the diagnoses. `answer` gets the right result and the inputs."""
    expected = [reference(**trial) for trial in inputs]
    check = Check("Shapes", False, 1, inputs, expected, "f(...)", 1e-6, 1e-9, "")
    seen = Observation([answer(value.copy(), **trial) for value, trial in zip(expected, inputs)])
    return [d.name for d in find_patterns(collect_trials([check], [seen], observe=None))]


def spoiled(result, where):
    result[where] += np.sin(result[where]) + 2
    return result


CASES = {
    "your result is 1/2 times the right one": lambda K, **_: K / 2,
    "your result is the right one with the opposite sign": lambda K, **_: -K,
    "your result is the right one divided by `gamma`": lambda K, gamma, **_: K / gamma,
    "your result is the right one divided by the number of rows of `B`": lambda K, B, **_: K / len(B),
    "your result is the right one with rows and columns swapped": lambda K, **_: K.T,
    "your result is the right one rounded to 2 decimal places": lambda K, **_: K.round(2),
    "your result has the right numbers, in another order": lambda K, **_: np.sort(K),
    "your result is wrong only in the last row": lambda K, **_: spoiled(K, -1),
    "your result is wrong only where the right value is negative": lambda K, **_: spoiled(K, K < 0),
    "right when `A` and `B` have the same number of rows": lambda K, A, B, **_: K if len(A) == len(B) else np.sin(K),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_the_first_pattern(name):
    assert patterns(CASES[name])[0] == name


@pytest.mark.parametrize("seed", range(10))
def test_no_pattern_is_seen_in_errors_that_fall_at_random(seed):
    rng = np.random.default_rng(seed)
    assert patterns(lambda K, **_: K + (rng.random() < 0.5) * rng.normal(size=K.shape)) == []


def test_a_relation_that_one_trial_breaks_is_not_claimed():
    found = patterns(lambda K, A, **_: K / (3 if A is INPUTS[-1]["A"] else 2))
    assert not any("times" in name for name in found)


def test_what_one_passing_check_happens_to_have_is_no_condition():
    def trials(shift, error):
        inputs = [{"y": np.arange(n) + shift} for n in range(3, 12)]
        check = Check("", False, 1, inputs, [1.0] * 9, "f(y)", 1e-6, 1e-9, "")
        return collect_trials(
            [check], [Observation([1 + error * np.sin(n) for n in range(1, 10)])], None
        )

    assert find_patterns(trials(1, 0) + trials(-1, 1)[:8])[0].name == "wrong when `y` holds a negative number"  # fmt: skip
    assert find_patterns(trials(0, 0)[:4] + trials(5, 1)) == []


def test_an_even_length_is_not_blamed_on_the_evidence_of_one_shape():
    def wrong_when_even(total, x):
        return total + (len(x) % 2 == 0) * np.sin(x[0])

    def found(lengths):
        inputs = [{"x": np.linspace(1 + n, 2, size)} for n, size in enumerate(lengths, 2)]
        return patterns(wrong_when_even, inputs, reference=lambda x: np.sum(x))

    assert found([8, 8, 8, 8] + 3 * [3, 5, 7, 9, 11]) == []
    assert found([4, 6, 8, 10] + 3 * [3, 5, 7, 9, 11]) == ["wrong when `x` has an even number of entries"]  # fmt: skip
