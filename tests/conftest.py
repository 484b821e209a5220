import numpy as np
import pytest

import barronlib as bl


@pytest.fixture(scope="session")
def random_net():
    """Make a network with standard normal weights."""

    def make(width, dim, rng=0):
        rng = np.random.default_rng(rng)
        return bl.ShallowNet(*(rng.normal(size=s) for s in (width, (width, dim), width, ())))

    return make
