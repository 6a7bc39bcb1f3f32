from collections.abc import Callable
from typing import TypedDict

from protosom._core import Rows
from protosom._types import Doubles, Floats, Labels

class Fitted(TypedDict):
    centers: Doubles
    labels: Labels
    weights: Doubles
    inertia: float
    n_iter: int

def fit(
    rows: Rows,
    n_clusters: int,
    *,
    init: str | Doubles,
    n_starts: int,
    max_iter: int,
    tol: float,
    seed: int,
    n_threads: int,
    progress: Callable[[int, int], None] | None,
) -> Fitted: ...
def summarise(
    rows: Rows, centers: Floats, *, n_threads: int = 0
) -> tuple[Labels, Doubles, Doubles]:
    """Return the labels, and each cluster's weight and sum, which add across chunks."""

def update(
    centers: Floats, weights: Doubles, sums: Doubles, *, as_float: bool = False
) -> tuple[Doubles, float]:
    """Return the next centres, and the sum of their squared moves."""

def condense(
    rows: Rows, centers: Floats, size: int, *, seed: int, n_threads: int = 0
) -> tuple[Doubles, Doubles]:
    """Return the means and weights of small cells; an empty one has weight 0."""
