"""The regressor and the classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from protosom import _core
from protosom._fitting import all_or_nothing
from protosom._rbf.network import RBFNetwork
from protosom._types import Doubles, Table

# The core's limits.
_LARGEST_TARGET = 1e140
_MOST_CLASSES = 8192


class RBFRegressor(RegressorMixin, RBFNetwork):
    __doc__ = f"""Regression by a weighted sum of Gaussians, one on each prototype.

    By default it chooses its own size, spread and ridge.

    {RBFNetwork.__doc__}
    Examples
    --------
    >>> import numpy as np
    >>> from protosom import RBFRegressor
    >>> X = np.linspace(0, 6, 100)[:, None]
    >>> network = RBFRegressor().fit(X, np.sin(X[:, 0]))
    >>> network.predict([[np.pi / 2], [np.pi / 6]]).round(3)
    array([1. , 0.5])
    """

    @all_or_nothing
    def fit(
        self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the network; `y` has one value per row, or a column per output."""
        table = self._check_training_table(X, y)
        if np.ma.is_masked(y):
            raise ValueError("y has masked values, and every row needs a target")
        targets = check_array(
            y, ensure_2d=False, dtype=[np.float64, np.float32], input_name="y"
        )
        largest = float(max(targets.max(), -targets.min()))
        if largest > _LARGEST_TARGET:
            raise ValueError(
                f"y reaches {largest:g}, too large to square: "
                f"the limit is {_LARGEST_TARGET:g}"
            )
        columns = np.require(targets.reshape(len(targets), -1), requirements="A")
        self._train(table, columns, sample_weight, classes=False)
        if targets.ndim == 1:
            self.coef_, self.intercept_ = self.coef_[0], self.intercept_[0]
        return self

    def predict(self, X: Table) -> Doubles:
        """Return the outputs, with as many dimensions as `y` had."""
        outputs: Doubles = self._apply(_core.rbf.predict, X)
        return outputs[:, 0] if self.coef_.ndim == 1 else outputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class RBFClassifier(ClassifierMixin, RBFNetwork):
    __doc__ = f"""Classification by a Gaussian network with an output for each class.

    By default it chooses its own size, spread and ridge.

    {RBFNetwork.__doc__}classes_ : ndarray of shape (n_outputs,)
    temperature_ : float
        Probabilities are the softmax of the outputs divided by this.

    Examples
    --------
    >>> from protosom import RBFClassifier
    >>> X = [[x] for x in range(30)]
    >>> y = ["out"] * 10 + ["in"] * 10 + ["out"] * 10
    >>> RBFClassifier().fit(X, y).predict([[2.5], [14.5], [27.5]]).tolist()
    ['out', 'in', 'out']
    """

    @all_or_nothing
    def fit(
        self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the network on one label per row."""
        table = self._check_training_table(X, y)
        labels = column_or_1d(
            check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) > _MOST_CLASSES:
            raise ValueError(
                f"y may have at most {_MOST_CLASSES} classes, got {len(classes)}"
            )
        one_hot = np.eye(len(classes), dtype=np.float32)[codes]
        self.temperature_ = self._train(table, one_hot, sample_weight, classes=True)
        self.classes_: NDArray[Any] = classes
        return self

    def decision_function(self, X: Table) -> Doubles:
        """Return each class's output; of two classes, the second's less the first's."""
        outputs: Doubles = self._apply(_core.rbf.predict, X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: Table) -> NDArray[Any]:
        """Return the class of the largest output, the first on ties."""
        best = self._apply(_core.rbf.predict, X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Table) -> Doubles:
        """Return each class's probability, calibrated on held-out rows."""
        temperature = getattr(self, "temperature_", None)  # _apply checks the fit.
        return np.asarray(self._apply(_core.rbf.predict, X, temperature=temperature))
