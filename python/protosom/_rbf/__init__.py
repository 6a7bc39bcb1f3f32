"""Gaussian radial basis function networks."""

from protosom._rbf.estimators import RBFClassifier, RBFRegressor

__all__ = ["RBFClassifier", "RBFRegressor"]
