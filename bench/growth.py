"""How time falls with a second thread, and grows with ten times the rows."""

import argparse
from functools import cache, partial

import fair_play  # noqa: F401
import numpy as np
from race import best_times
from tables import groups

import protosom as ps

ROUNDS = 5
LINKAGES = ["ward", "centroid", "single", "average"]


@cache
def table(n, p=16):
    """The first rows of one table, so that every size has the same groups."""
    return groups(2_000_000, p)[:n] if n == 2_000_000 else table(2_000_000, p)[:n]


def fit(make, n, threads):
    X = table(n)
    return partial(make(n_threads=threads).fit, X, X[:, 0])


def use(method, n, threads):
    som = ps.SOM((20, 20), n_threads=threads).fit(table(20_000))
    return partial(method, som, table(n))


def link(method, n, threads):
    return partial(ps.linkage, table(n).astype(np.float64), method, n_threads=threads)


def work():
    """Yield a name, work for (rows, threads), a large size, and if it is linear."""
    start = table(400)
    models = {
        "Batch map": partial(ps.SOM, (20, 20), n_epochs=10),
        "k-means": partial(ps.KMeans, 100, max_iter=30, random_state=0),
        "`SuperClasses`": partial(ps.SuperClasses, som=ps.SOM((20, 20))),
        "Fixed RBF": partial(ps.RBFRegressor, method="fixed", init=start[:100]),
        "DIV": partial(ps.DivisiveClustering, 32),
    }
    for name, make in models.items():
        yield name, partial(fit, make), 2_000_000, True
    online = partial(ps.SOM, (20, 20), n_epochs=1, algorithm="online")
    yield "Online map", partial(fit, online), 1_000_000, True
    yield "`predict`", partial(use, ps.SOM.predict), 2_000_000, True
    yield "`quality.assess`", partial(use, ps.quality.assess), 2_000_000, True
    for method in LINKAGES:
        yield f"{method.capitalize()} linkage", partial(link, method), 25_000, False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of a method's name")
    only = parser.parse_args().only.lower()
    print("| Work | Rows | Time | Gain of a second thread | Over a tenth of the rows |")
    print("|---|--:|--:|--:|--:|")
    for name, prepare, n, is_linear in work():
        if only not in name.lower():
            continue
        shapes = [(n, 2), (n, 1), (n // 10, 2)]
        two, one, tenth = best_times([prepare(*shape) for shape in shapes], ROUNDS)
        growth = f"{two / tenth:.1f}×" if is_linear else ""
        print(f"| {name} | {n:,} | {two:.2g} s | {one / two:.2f}× | {growth} |")


if __name__ == "__main__":
    main()
