"""Print the tables of docs/methods.md. Needs PROTOSOM_REFERENCE_DATA."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

import protosom as ps

SEEDS = range(10)
METHODS = {
    "divisive": {},
    'divisive, `assign="map"`': {"assign": "map"},
    "divisive on intervals": {"representation": "interval"},
    "likelihood_ratio": {"method": "likelihood_ratio"},
    "ward": {"method": "ward"},
    "ward, contiguous": {"method": "ward", "contiguous": True},
    **{
        name: {"method": name} for name in ("average", "complete", "flexible", "single")
    },
}


@dataclass
class Case:
    X: object
    truth: object
    n_classes: int
    options: dict = field(default_factory=dict)
    weights: object = None


def cases():
    folder = Path(os.environ["PROTOSOM_REFERENCE_DATA"])
    cells = pd.read_csv(folder / "flow_cytometry_68983.csv")
    markers = cells[["CD8", "TCRgd", "TCRb", "NK1_1", "CD4", "CD19", "CD3"]]
    gates = cells["gate"].replace("Unlabeled", None)
    wines = pd.read_csv(folder / "wines_italy.csv")
    penguins = pd.read_csv(folder / "penguins.csv").dropna(subset="body_mass_g")
    blobs = make_blobs(
        [3000, 1000, 300, 100], 6, cluster_std=[3, 2, 1, 0.5], random_state=0
    )
    diet = ps.datasets.load_diet()
    return {
        "cytometry": Case(
            markers, gates, 8, {"transformation": "asinh", "cofactor": 150}
        ),
        "wines": Case(wines.iloc[:, 1:], wines["vintage"], 3),
        "penguins": Case(penguins.iloc[:, 2:6], penguins["species"], 3),
        "unequal blobs": Case(*blobs, 4),
        "moons": Case(*make_moons(3000, noise=0.05, random_state=0), 2),
        "diet": Case(diet.data, None, 5, weights=diet.weight),
    }


def scores(case, labels, Z):
    if case.truth is not None:
        known = pd.notna(case.truth)
        return [adjusted_rand_score(np.asarray(case.truth)[known], labels[known])]
    micro = ps.MicroClasses.from_labels(Z, labels, case.weights)
    shares = micro.weights / micro.weights.sum()
    return [shares @ (micro.means**2).mean(axis=1), shares.max()]


def run(case, seed):
    som = ps.SOM((10, 10), init="sample")
    for name, options in METHODS.items():
        model = ps.SuperClasses(
            case.n_classes, som=som, random_state=seed, **case.options, **options
        )
        model.fit(case.X, sample_weight=case.weights)
        Z = model.encode(case.X)
        yield name, scores(case, model.labels_, Z)
    kmeans = ps.KMeans(case.n_classes, random_state=seed).fit(
        Z, sample_weight=case.weights
    )
    yield "k-means on the rows", scores(case, kmeans.labels_, Z)


def main():
    columns = {}
    for name, case in cases().items():
        mean = sum(pd.DataFrame(dict(run(case, seed))).T for seed in SEEDS) / len(SEEDS)
        if case.truth is None:
            columns[f"{name}: inertia"] = mean[0].map("{:.0%}".format)
            columns[f"{name}: largest"] = mean[1].map("{:.0%}".format)
        else:
            columns[name] = mean[0].map("{:.2f}".format)
    print(f"| Method | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for method, cells in pd.DataFrame(columns).iterrows():
        print(f"| {method} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
