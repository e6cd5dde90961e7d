"""A request's arrays arrive in the child as they were sent."""

import pickle

import numpy as np
import pytest

from autograder.run.process import request

GRID = np.arange(6.0).reshape(2, 3)


def received(message):
    data = request(message)
    assert int.from_bytes(data[:4], "big") == len(data) - 4
    return pickle.loads(data[4:])


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[:, ::2],
        GRID > 2,
        GRID.astype(">i2"),
        GRID.astype(object),
        np.array(1.5),
        np.zeros((0, 3)),
        np.array(["a", "bc"]),
    ],
)
def test_an_array_keeps_its_values_type_and_shape_and_can_be_changed(array):
    got = received({"a": array})["a"]
    assert (got.tolist(), got.shape) == (array.tolist(), array.shape)
    assert got.dtype.name == array.dtype.name
    assert got.flags.writeable


def test_an_array_in_column_order_stays_so():
    assert received({"a": GRID.T})["a"].flags.f_contiguous
