"""Splits drawn in memory, so that one release gives several."""

import numpy as np
import pandas as pd

from curation.splitting.shares import divide


def random_splits(units: pd.Series, seed: int) -> pd.Series:
    """Each photo's split, given the unit that it stays with."""
    sizes = units.value_counts().sort_index()
    return units.map(divide(sizes.sample(frac=1, random_state=np.random.default_rng(seed)).to_dict(), {}))
