from functools import partial

import numpy as np
from race import Heat, Race
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

import protosom as ps


def smooth_targets(X):
    """A curved function of two directions, plus noise."""
    rng = np.random.default_rng(0)
    first, second = (X @ rng.normal(size=(X.shape[1], 2)) / np.sqrt(X.shape[1])).T
    return np.sin(first) + first * second / 4 + 0.1 * rng.normal(size=len(X))


def greedy(n, p, size, make_table):
    """Both pick from all rows, with one spread and no ridge. Only we also refit."""
    from fastcan import FastCan

    X = make_table(n, p, np.float64)
    y = smooth_targets(X)
    spread = X.var(axis=0).sum()
    ours = ps.RBFRegressor(size, spread=spread, alpha=0)

    def peer():
        basis = rbf_kernel(X, gamma=1 / spread)
        return FastCan(size, verbose=0).fit(basis, y).indices_

    def refitted_error(picks):
        design = np.c_[np.ones(n), rbf_kernel(X, X[picks], gamma=1 / spread)]
        return np.mean((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)

    return Heat(
        lambda: ours.fit(X, y).prototype_rows_,
        {"rbf_kernel + fastcan": peer},
        refitted_error,
    )


def fixed(n, p, size, make_table):
    """The same prototypes, spread and ridge."""
    X = make_table(n, p, np.float64)
    y = smooth_targets(X)
    prototypes, spread, alpha = X[:size].copy(), X.var(axis=0).sum(), 1e-3
    ours = ps.RBFRegressor(method="fixed", init=prototypes, spread=spread, alpha=alpha)
    basis = partial(rbf_kernel, X, prototypes, gamma=1 / spread)
    return Heat(
        lambda: ours.fit(X, y),
        {"rbf_kernel + Ridge": lambda: Ridge(alpha, copy_X=False).fit(basis(), y)},
        lambda fit: np.mean((y - basis() @ fit.coef_ - fit.intercept_) ** 2),
    )


MEASURE = "mean squared error"
RACES = [
    Race("Greedy RBF 5k×8 f64, 150", 10, MEASURE, partial(greedy, 5000, 8, 150)),
    Race("Fixed RBF 200k×16 f64, 400", 2, MEASURE, partial(fixed, 200_000, 16, 400)),
]
