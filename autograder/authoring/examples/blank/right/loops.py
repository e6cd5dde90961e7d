"""The same answer, written another way. `autograder verify` checks that it scores full marks."""

import math


def rmse(y, predicted):
    return math.dist(y, predicted) / math.sqrt(len(y))
