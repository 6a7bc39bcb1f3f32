from functools import partial

import numpy as np
from race import Heat, Race

import protosom as ps

SHAPE = (15_000, 16)


def total_height(tree):
    return tree[:, 2].sum()


def from_rows(method, peer_function, make_table):
    import fastcluster

    X = make_table(*SHAPE, np.float64)
    peer = getattr(fastcluster, peer_function)
    return Heat(
        lambda: ps.linkage(X, method),
        {f"fastcluster.{peer_function}": lambda: peer(X, method)},
        total_height,
    )


def from_distances(method, make_table):
    """Both sides leave the caller's matrix as it was."""
    import fastcluster
    from scipy.spatial.distance import pdist

    distances = pdist(make_table(*SHAPE, np.float64))
    return Heat(
        lambda: ps.linkage(distances, method),
        {"fastcluster.linkage": lambda: fastcluster.linkage(distances, method)},
        total_height,
    )


def race(method, target, prepare, *arguments, given="f64"):
    name = f"{method.capitalize()} linkage 15k×16 {given}"
    return Race(name, target, "total height", partial(prepare, method, *arguments))


RACES = [
    race("ward", 10, from_rows, "linkage_vector"),
    race("centroid", 5, from_rows, "linkage_vector"),
    race("single", 5, from_rows, "linkage_vector"),
    race("average", 3, from_rows, "linkage"),
    race("complete", 2, from_distances, given="condensed"),
]
