import numpy as np

from autograder import check, mistake


@check("rmse", public=True)
def worked_example(rng):
    """The worked example"""
    return dict(y=np.array([0.0, 0.0]), predicted=np.array([1.0, 7.0]))


@check("rmse", trials=10)
def any_length(rng):
    """Random predictions of any length"""
    n = rng.integers(1, 50)
    return dict(y=rng.normal(size=n), predicted=rng.normal(size=n))


@mistake("rmse", hint="This is the mean squared error. What does the R stand for?")
def no_root(reference, y, predicted):
    return reference.rmse(y, predicted) ** 2
