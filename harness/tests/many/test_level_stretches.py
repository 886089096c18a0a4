"""The cuts of a series are the best of all that there are."""

import itertools

import numpy as np
import pytest

from offbench.history.shapes import level_stretches


@pytest.mark.parametrize("seed", range(20))
def test_no_other_cuts_cost_less(seed):
    random = np.random.default_rng(seed)
    values = 9 + np.cumsum(random.normal(size=9) * (random.random(9) < 0.4)) + random.random(9) / 3

    def cost(bounds):
        return sum(values[a:b].var() * (b - a) + 0.1 for a, b in itertools.pairwise(bounds))

    every = ([0, *cuts, 9] for n in range(9) for cuts in itertools.combinations(range(1, 9), n))
    assert level_stretches(values, 0.1) == min(every, key=cost)
