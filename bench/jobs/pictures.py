"""Each plot, drawn and saved, and the report: a large model against a small one."""

from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from tables import groups

import protosom as ps
from jobs import Job
from protosom import plot

SMALL, LARGE = (100, 8, 5), (500_000, 200, 50)  # Rows, columns, side.
LEAVES = (100, 20_000)
PLOTS = {
    "anomalies": ["X"],
    "component_planes": ["variables"],
    "correlation_circle": ["X"],
    "counts": [],
    "dendrogram": [],
    "deviations": [],
    "external": ["category"],
    "external_map": ["number"],
    "inertia_curve": [],
    "intervals": [],
    "pca_plane": ["X"],
    "profiles": [],
    "superclasses": [],
    "training_curves": [],
    "tree": [],
    "u_matrix": [],
    "unfolding": ["X"],
    "zoom_star": ["k"],
    "zoom_stars": [],
    "rbf_fit": ["X", "number"],
    "rbf_path": [],
}


def saved(draw, *arguments):
    draw(*arguments, ax=Figure()).figure.savefig(BytesIO(), format="png")


def scipy_dendrogram(merges, ax):
    axes = ax.subplots()
    hierarchy.dendrogram(merges, 40, "lastp", orientation="right", ax=axes)
    return axes


def calls(n, p, side, page):
    """Return, by name, each picture of a model of this size as a call."""
    X = groups(n, p)
    som = ps.SOM((side, side), n_epochs=2)
    model = ps.SuperClasses(5, method="ward", som=som).fit(X)
    network = ps.RBFRegressor(20).fit(X[:2000], X[:2000, 0])
    given = {"X": X, "number": X[:, 0], "category": X[:, :4].argmax(axis=1), "k": 0}
    given["variables"] = model.discriminant_variables_
    found = {
        name: partial(
            saved,
            getattr(plot, name),
            network if name.startswith("rbf") else model,
            *map(given.get, needs),
        )
        for name, needs in PLOTS.items()
    }
    return found | {
        "notebook view": model._repr_html_,
        "report": partial(model.report, page, X, given["category"]),
        "report, no bootstrap": partial(model.report, page, X, n_bootstrap=0),
    }


def jobs():
    for n in LEAVES:
        merges = ps.linkage(groups(n, 4), "ward")
        ours, theirs = (
            partial(saved, draw, merges) for draw in (plot.dendrogram, scipy_dendrogram)
        )
        yield Job(f"dendrogram, {n:,} leaves", ours, "SciPy", theirs)
    with TemporaryDirectory() as folder:
        small, large = (calls(*size, Path(folder, "a.html")) for size in (SMALL, LARGE))
        for name, call in large.items():
            yield Job(f"{name}, large model", call, "small model", small[name])
