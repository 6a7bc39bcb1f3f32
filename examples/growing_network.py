"""8,000 points, their five k-means prototypes, then an RBF network that grows."""

import numpy as np
import pandas as pd
from _common import command_line, save
from matplotlib import pyplot
from sklearn.datasets import make_blobs

import protosom as ps
from protosom import plot

out = command_line(__doc__).parse_args().out
centers = [[-3, -2], [-2.5, 2.5], [0, 0], [3, 2], [2.5, -2.5]]
points, _ = make_blobs(8000, centers=centers, random_state=0)
X = pd.DataFrame(points, columns=["u", "v"])
noise = np.random.default_rng(0).normal(0, 0.1, len(X))
y = (np.sin(X["u"]) * np.cos(X["v"]) + noise).rename("height")

kmeans = ps.KMeans(5, n_init=10, random_state=0).fit(X)
_, ax = pyplot.subplots(figsize=(5, 4.5), layout="constrained")
ax.scatter(*points.T, s=4, c=np.take(plot.class_colors(5), kmeans.labels_), lw=0)
ax.plot(*kmeans.cluster_centers_.T, "D", mfc="white", mec="black")
ax.set(title="Five k-means prototypes", xlabel="u", ylabel="v", aspect="equal")
save(ax, out / "network-kmeans.png")

networks = [ps.RBFRegressor(method="fixed", init=kmeans.cluster_centers_)] + [
    ps.RBFRegressor(size, spread=3, alpha=1e-3, max_candidates=1000)
    for size in (5, 12, 30)
]
figure, axes = pyplot.subplots(2, 2, figsize=(9, 9.5), layout="constrained")
for network, ax in zip(networks, axes.flat, strict=True):
    network.fit(X, y)
    plot.rbf_fit(network, X, y, ax=ax)
    count, error = len(network.prototypes_), network.mse_path_[-1] ** 0.5
    ax.title.set_text(f"{count} prototypes, {network.method}")
    print(f"{network.method:>6}, {count:>2} prototypes: error {error:.3f}")
save(figure, out / "network-growth.png")
save(plot.rbf_path(networks[-1]), out / "network-path.png")
