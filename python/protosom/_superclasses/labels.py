"""Operations on a label per row, where -1 means none.

NumPy widens indices to 64 bits, so these take long arrays a slice at a time.
"""

from collections.abc import Iterator

import numpy as np

from protosom._types import Doubles, Indices, Labels

_STEP = 2**20


def _slices(labels: Labels) -> Iterator[slice]:
    return (slice(start, start + _STEP) for start in range(0, len(labels), _STEP))


def look_up(new_labels: Labels, labels: Labels, out: Labels | None = None) -> Labels:
    table = np.append(new_labels, np.int32(-1))
    out = np.empty_like(labels) if out is None else out
    for part in _slices(labels):
        out[part] = table[labels[part]]
    return out


def count_labels(labels: Labels, n_classes: int) -> Indices:
    counts = np.zeros(n_classes + 1, dtype=np.int64)
    for part in _slices(labels):
        counts += np.bincount(labels[part] + 1, minlength=n_classes + 1)
    return counts[1:]


def cross_labels(
    first: Labels, second: Labels, shape: tuple[int, int], weights: Doubles | None
) -> tuple[Doubles, Doubles]:
    """Return the weight, and the rows of positive weight, in each pair of classes."""
    padded = shape[0] + 1, shape[1] + 1
    totals = np.zeros((2, padded[0] * padded[1]))
    for part in _slices(first):
        cells = (first[part] + np.int64(1)) * padded[1] + second[part] + 1
        w = np.ones(len(cells)) if weights is None else weights[part]
        totals += [np.bincount(cells, each, totals.shape[1]) for each in (w, w > 0)]
    summed, counted = totals.reshape(2, *padded)[:, 1:, 1:]
    return summed, counted
