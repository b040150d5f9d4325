import math

import numpy as np
import pytest

from leukostation.classification.colour_texture import block_means, co_occurrence, haralick


def test_co_occurrence_of_haralicks_example():
    levels = np.uint8([[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]])
    pairs = [[4, 2, 1, 0], [2, 4, 0, 0], [1, 0, 6, 1], [0, 0, 1, 2]]
    assert co_occurrence(levels, 4, (0,)) == pytest.approx(np.divide(pairs, 24))


def test_features_of_a_small_matrix():
    # Both means are 0.5 and both variances 0.25, so the correlation is (0.4 - 0.25) / 0.25.
    entropy = -(0.8 * math.log(0.4) + 0.2 * math.log(0.1))
    assert haralick(np.array([[0.4, 0.1], [0.1, 0.4]])) == pytest.approx([entropy, 0.2, 0.9, 0.34, 0.6])


def test_hues_on_both_sides_of_the_wrap_average_to_red():
    window = np.zeros((4, 4, 3), np.uint8)
    window[:2], window[2:] = (200, 125, 100), (200, 100, 125)  # 15 and 345 degrees, half saturated
    assert block_means(window)[0, 0] == pytest.approx([math.cos(math.radians(15)), 0, 0.5], abs=1e-6)


@pytest.mark.parametrize(("side", "blocks"), [(57, 14), (47, 11)])
def test_the_papers_windows(side, blocks):
    assert block_means(np.full((side, side, 3), 90, np.uint8)).shape == (blocks, blocks, 3)
