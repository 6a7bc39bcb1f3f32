"""One small estimator of each kind, for the tests that hold for them all."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

import protosom as ps

ESTIMATORS = {
    "SOM": ps.SOM((2, 3)),
    "KMeans": ps.KMeans(3, random_state=0),
    "SuperClasses": ps.SuperClasses(3, som=ps.SOM((3, 3))),
    "DivisiveClustering": ps.DivisiveClustering(3),
    "AgglomerativeClustering": ps.AgglomerativeClustering(3),
    "RBFRegressor": ps.RBFRegressor(6),
    "RBFClassifier": ps.RBFClassifier(6),
}


def each(*, having="fit"):
    """Run a test on the name of every estimator that has a method."""
    names = [name for name, model in ESTIMATORS.items() if hasattr(model, having)]
    return pytest.mark.parametrize("name", names)


def make(name, **options):
    return clone(ESTIMATORS[name]).set_params(**options)


def blobs(n_rows=60, seed=0):
    """Row i is in group i % 3."""
    centers = np.array([[0, 0, 0], [9, 1, 4], [2, 14, 7]])
    noise = np.random.default_rng(seed).normal(size=(n_rows, 3))
    return centers[np.arange(n_rows) % 3] + noise


def targets(model, n_rows):
    groups = np.arange(n_rows) % 3
    return (
        groups if is_classifier(model) else groups / 2 if is_regressor(model) else None
    )


def fit(name, X, sample_weight=None, **options):
    model = make(name, **options)
    return model.fit(X, targets(model, len(X)), sample_weight=sample_weight)


def answers(model, X):
    """What a model says of its training rows."""
    return model.predict(X) if hasattr(model, "predict") else model.labels_


def assert_same(a, b):
    if isinstance(a, BaseEstimator) or dataclasses.is_dataclass(a):
        assert type(a) is type(b)
        a, b = vars(a), vars(b)
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_same(a[key], b[key])
    elif isinstance(a, list | tuple):
        assert type(a) is type(b)
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif isinstance(a, pd.DataFrame | pd.Series):
        assert a.equals(b)
    else:
        assert_array_equal(a, b, strict=isinstance(a, np.ndarray))
