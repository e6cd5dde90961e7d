"""Only a check's inputs reach students' code. What `expect` returns goes to the judge alone."""

import numpy as np
import pandas as pd

from autograder import check, credit

TRAIN = pd.read_csv("data/train.csv").to_numpy()
HELD_OUT = pd.read_csv("held_out.csv").to_numpy()  # outside data/, so students do not get it


def in_tiers(tiers, metric):
    """Return a judge that gives the share of the points of the best tier that is reached."""

    def judge(got, labels, **inputs):
        accuracy = np.mean(got == labels)
        share = max([0, *(share for least, share in tiers.items() if accuracy >= least)])
        comment = f"The goal is {max(tiers):.0%}." if share < 1 else ""
        return credit(share, comment, **{metric: accuracy})

    return judge


@check(
    "fit_and_predict",
    judge=in_tiers({0.6: 0.4, 0.8: 0.7, 0.9: 1}, "accuracy"),
    expect=lambda reference, **inputs: HELD_OUT[:, -1],
)
def held_out():
    """Accuracy on the held-out pumps"""
    return dict(X=TRAIN[:, :-1], y=TRAIN[:, -1].astype(int), X_new=HELD_OUT[:, :-1])


# A public check goes into the handout, labels and all, so it uses only the training data.
@check(
    "fit_and_predict",
    public=True,
    judge=in_tiers({0.6: 1}, "validation_accuracy"),
    expect=lambda reference, **inputs: TRAIN[400:, -1],
)
def validation():
    """Fitted on 400 training pumps, it reaches the lowest tier on the other 100"""
    return dict(X=TRAIN[:400, :-1], y=TRAIN[:400, -1].astype(int), X_new=TRAIN[400:, :-1])
