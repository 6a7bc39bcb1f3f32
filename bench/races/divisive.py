import numpy as np
from race import Heat, Race
from sklearn.tree import DecisionTreeRegressor

import protosom as ps


def within_inertia(X, labels):
    micro = ps.MicroClasses.from_labels(X, labels, covariances=False)
    return micro.weights @ micro.variances.sum(axis=1) / len(X)


def divisive(make_table):
    """A regression tree of a table on itself, grown best first, is unscaled DIV."""
    X = make_table(200_000, 16, np.float64)
    tree = DecisionTreeRegressor(max_leaf_nodes=32)
    return Heat(
        lambda: ps.DivisiveClustering(32, scale=False).fit(X).predict,
        {"DecisionTreeRegressor": lambda: tree.fit(X, X).apply},
        lambda classify: within_inertia(X, classify(X)),
    )


def super_classes(make_table):
    """The peers get our map's sides, epochs, radii and start, and our class count."""
    import fastcluster
    import fastersom
    from scipy.cluster.hierarchy import fcluster
    from sklearn.preprocessing import StandardScaler

    X = make_table(500_000, 16, np.float32)
    model = ps.SuperClasses().fit(X)
    som, sigmas = model.som_, model.som_.history_["sigma"]

    def peers():
        Z = StandardScaler().fit_transform(X)
        theirs = fastersom.SOM(
            *som.grid_.shape,
            len(sigmas),
            sigmas[0],
            sigmas[-1],
            init=som.initial_prototypes_,
            device="cpu",
        ).fit(Z)
        tree = fastcluster.linkage_vector(
            np.asarray(theirs.weights_).reshape(-1, 16), "ward"
        )
        return fcluster(tree, model.n_classes_, "maxclust")[
            np.asarray(theirs.predict(Z))
        ]

    return Heat(
        lambda: ps.SuperClasses().fit(X).labels_,
        {"scaler, fastersom, fastcluster": peers},
        lambda labels: within_inertia(X / X.std(axis=0), labels),
    )


RACES = [
    Race("DIV 200k×16 f64, K=32", 10, "inertia", divisive),
    Race("SuperClasses, defaults, 500k×16", 5, "inertia", super_classes),
]
