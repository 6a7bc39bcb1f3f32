"""The top of a hierarchy, of any size and depth."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from protosom._arguments import check_integer
from protosom._linkage import cut
from protosom._superclasses import SuperClasses
from protosom._types import Doubles, Indices, Labels
from protosom.plot import _canvas as canvas
from protosom.plot._canvas import Target
from protosom.plot._colors import palette
from protosom.plot._models import class_names
from protosom.plot._text import SMALL, widest, wrap
from protosom.plot._tree import arrange

MOST_BRANCHES = 200


def dendrogram(
    model: Any,
    n_clusters: int | None = None,
    *,
    names: ArrayLike | None = None,
    max_branches: int = 40,
    ax: Target = None,
) -> Axes:
    """Draw the last merges of a linkage matrix, or of a model that has one.

    Colours are the model's classes or, with `n_clusters`, those of that cut. `names`
    has a name per leaf. Past `max_branches`, a branch stands for several leaves.
    """
    merges, classes, leaves, noun = _read(model)
    n = len(merges) + 1
    count = min(check_integer("max_branches", max_branches, 1, MOST_BRANCHES), n)
    branches = cut(merges, count)
    if n_clusters is not None:
        classes = cut(merges, check_integer("n_clusters", n_clusters, 1, n))
    n_classes = 0 if classes is None else int(classes.max()) + 1
    if names is not None:
        if np.shape(names) != (n,):
            raise ValueError(f"names needs {n} names, got shape {np.shape(names)}")
        leaves = np.asarray(names)

    # Nodes are renumbered: the root is 0, and the s-th merge from last has 2s+1, 2s+2.
    top = merges[n - count :][::-1]
    ids = np.append(2 * n - 2, top[:, :2]).astype(np.int64)
    forks = np.argsort(-ids)[: count - 1]
    tips = np.setdiff1d(np.arange(len(ids)), forks)
    y, _ = arrange(forks)
    tips = tips[np.argsort(y[tips])]
    x = np.zeros(len(ids))
    x[forks] = top[:, 2]
    members = _some_leaf(merges)[ids[tips]]
    sizes = np.bincount(branches)[branches[members]]
    texts = [
        f"{size:,} {noun}" if size > 1 else wrap(str(leaves[leaf]), 170, SMALL, 1)
        for leaf, size in zip(members, sizes, strict=True)
    ]
    colors = np.full(len(ids), -1)
    if classes is not None:
        mixed = np.bincount(branches, classes != _by_branch(classes, branches)) > 0
        colors[tips] = np.where(mixed[branches[members]], -1, classes[members])
        for s, node in reversed(list(enumerate(forks))):
            first, second = colors[2 * s + 1 : 2 * s + 3]
            colors[node] = first if first == second else -1

    height = 100 + 12 * count + canvas.key_height(n_classes)
    ax = canvas.single(ax, 380 + widest(texts, SMALL), height)
    canvas.frame(ax, "Height of the merge")
    inks = palette(colors.max() + 1)
    elbows = [
        [(x[child], y[child]), (x[parent], y[child]), (x[parent], y[parent])]
        for child, parent in enumerate(np.repeat(forks, 2), 1)
    ]
    ax.add_collection(LineCollection(elbows, colors=inks[colors[1:]], lw=1.4))
    ax.set_xlim(0, 1.02 * (x.max() or 1))
    canvas.graduate(ax, canvas.room(ax) - widest(texts, SMALL))
    canvas.name_rows(ax, texts)
    width = canvas.room(ax) - widest(texts, SMALL)
    note = f"The last {count - 1} of {n - 1:,} merges." if count < n else ""
    canvas.heading(ax, "Dendrogram", note, width)
    keys = [f"Class {k}" for k in range(n_classes)]
    if isinstance(model, SuperClasses) and n_clusters is None:
        keys = class_names(model)
    canvas.class_key(ax, keys, 34, width)
    return ax


def _read(model: Any) -> tuple[Doubles, Any, Any, str]:
    """Return the merges, the leaves' classes and names, and what the leaves are."""
    if not isinstance(model, BaseEstimator):
        cut(model, 1)  # Checks that it is a linkage matrix.
        merges = np.asarray(model, dtype=np.float64)
        return merges, None, range(len(merges) + 1), "leaves"
    check_is_fitted(model)
    if getattr(model, "linkage_matrix_", None) is None:
        hint = ": use plot.tree" if hasattr(model, "tree_") else ""
        raise ValueError(f"model {model!r:.80} has no linkage matrix{hint}")
    merges = model.linkage_matrix_
    leaves = np.arange(len(merges) + 1)
    if isinstance(model, SuperClasses):
        units = model.micro_classes_.classes
        return merges, model.unit_labels_[units], np.char.mod("unit %d", units), "units"
    if hasattr(model, "tree_"):
        return merges, leaves, np.char.mod("Class %d", leaves), "classes"
    return merges, model.labels_, leaves, "rows"


def _some_leaf(merges: Doubles) -> Indices:
    """Return a leaf under each node, following first children in doubling strides."""
    below = np.append(np.arange(len(merges) + 1), merges[:, 0]).astype(np.int64)
    while below.max() > len(merges):
        below = below[below]
    return below


def _by_branch(classes: Indices, branches: Labels) -> Indices:
    """Return, for each leaf, the class of one same leaf of its branch."""
    one = np.empty(branches.max() + 1, dtype=classes.dtype)
    one[branches] = classes
    return one[branches]
