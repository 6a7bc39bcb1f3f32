from functools import partial

import numpy as np
from race import Heat, Race

import protosom as ps


def mean_squared_distance(X, centers):
    return -ps.KMeans(len(centers), init=centers).fit(centers).score(X) / len(X)


def estimators(X, k, **options):
    """A function per library with scikit-learn's interface, giving the centres."""
    import sklearn.cluster
    import sklearnex.cluster

    def fit(library):
        return lambda: library.KMeans(k, **options).fit(X).cluster_centers_

    peers = {"scikit-learn": sklearn.cluster, "intelex": sklearnex.cluster}
    return fit(ps), {name: fit(library) for name, library in peers.items()}


def lloyd(n, p, dtype, k, n_iter, make_table):
    """The same start and number of iterations. faiss has only float32."""
    import faiss

    X = make_table(n, p, dtype)
    start = X[:k].copy()
    ours, peers = estimators(X, k, init=start, max_iter=n_iter, tol=0)

    def run_faiss():
        model = faiss.Kmeans(p, k, niter=n_iter, max_points_per_centroid=n)
        model.train(X, init_centroids=start)
        return model.centroids

    if dtype == np.float32:
        peers["faiss"] = run_faiss
    return Heat(ours, peers, partial(mean_squared_distance, X))


def defaults(n, p, k, make_table):
    """Each side's own seeding and stop rule: the peers stop before labels settle."""
    X = make_table(n, p, np.float64)
    return Heat(*estimators(X, k, random_state=0), partial(mean_squared_distance, X))


def race(name, target, prepare, *shape):
    return Race(f"k-means {name}", target, "inertia per row", partial(prepare, *shape))


RACES = [
    race("500k×2, k=64", 5, lloyd, 500_000, 2, np.float32, 64, 50),
    race("500k×16, k=256", 4, lloyd, 500_000, 16, np.float32, 256, 30),
    race("200k×32 f64, k=50", 4, lloyd, 200_000, 32, np.float64, 50, 50),
    race("50k×128, k=1024", 3, lloyd, 50_000, 128, np.float32, 1024, 20),
    race("defaults, 200k×16 f64, k=100", 4, defaults, 200_000, 16, 100),
]
