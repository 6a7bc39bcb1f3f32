from protosom._core import Rows
from protosom._types import Doubles, Floats, Labels

class Totals:
    def __add__(self, other: Totals) -> Totals: ...
    def means(self) -> Doubles: ...
    def inertia(self) -> float: ...

def by_label(
    rows: Rows,
    labels: Labels | None,
    n_classes: int,
    *,
    centers: Doubles | None = None,
    scatter: bool = False,
    metric: str = "euclidean",
    n_threads: int,
) -> Totals: ...
def by_nearest(
    rows: Rows, prototypes: Floats, *, metric: str, squares: bool, n_threads: int
) -> Totals: ...
