import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from cslt.checkpoints.architectures import to_int8

weights = arrays(np.float32, array_shapes(min_dims=2, max_dims=3), elements=st.floats(-50, 50, width=32))


@given(weights)
def test_the_loudest_input_overflows_no_sum_of_two_products(weights):
    rows = to_int8(weights)[0].reshape(len(weights), -1).astype(int)
    sums = np.add.reduceat(255 * rows, range(0, rows.shape[1], 2), axis=1)
    assert np.array_equal(sums, sums.astype(np.int16))


@given(weights)
def test_each_weight_is_kept_to_seven_bits_or_better(weights):
    rounded, scales = to_int8(weights)
    for before, after, scale in zip(weights, rounded, scales, strict=True):
        np.testing.assert_allclose(after / scale, before, rtol=0, atol=np.abs(before).max() / 126 + 1e-20)


def test_a_lone_large_weight_has_all_eight_bits():
    rounded, _ = to_int8(np.array([[2, -0.5, 0.5, 0], [2, 2, 0.5, 0]], np.float32))
    assert rounded.tolist() == [[127, -32, 32, 0], [64, 64, 16, 0]]
