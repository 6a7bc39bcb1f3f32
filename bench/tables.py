"""Inputs for the races."""

import numpy as np


def groups(n, p, dtype=np.float32, seed=0):
    """Twelve overlapping groups of unequal size and spread, with correlated columns."""
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(12, 2.0))
    rank = min(p, 8)
    X = np.empty((n, p), dtype)
    labels = rng.choice(12, size=n, p=shares)
    for group in range(12):
        size = np.count_nonzero(labels == group)
        factors = rng.normal(size=(rank, p)) * rng.uniform(0.5, 1.5) / np.sqrt(rank)
        spread = rng.normal(size=(size, rank)) @ factors + 0.5 * rng.normal(
            size=(size, p)
        )
        X[labels == group] = rng.normal(size=p) + spread
    return X


def noise(n, p, dtype=np.float32, seed=0):
    """No structure at all: nothing for pruning to use."""
    return np.random.default_rng(seed).normal(size=(n, p)).astype(dtype)
