"""Maps, against fastersom and numbasom, or against our own plain fit."""

import contextlib
import io
from functools import partial

import fastersom
import numbasom
import numpy as np
import pandas as pd
from tables import groups, noise

import protosom as ps
from jobs import Job

TABLES = [  # The maker, rows, columns, type and the map's side.
    (groups, 100, 4, np.float64, 5),
    (groups, 100, 1000, np.float32, 7),
    (groups, 5000, 1000, np.float32, 15),
    (groups, 3000, 12, np.float64, 16),
    (groups, 300_000, 1, np.float64, 10),
    (groups, 5_000_000, 4, np.float32, 6),
    (groups, 20_000, 100, np.float32, 60),
    (noise, 50_000, 60, np.float32, 25),
]
OPTIONS = {
    "cosine": {"metric": "cosine"},
    "manhattan": {"metric": "manhattan"},
    "hexagonal torus": {"topology": "hexagonal", "toroidal": True},
    "bubble": {"neighborhood": "bubble"},
    "sampled start": {"init": "sample"},
    "uniform start": {"init": "uniform"},
}


def awkward_tables(X):
    rng = np.random.default_rng(1)
    return {
        "float32": X.astype(np.float32),
        "DataFrame": pd.DataFrame(np.asfortranarray(X)),
        "integers": np.round(X * 100).astype(int),
        "10% gaps": np.where(rng.random(X.shape) < 0.1, np.nan, X),
        "uniform noise": rng.random(X.shape),
        "binary": (X > 0).astype(float),
        "ten distinct rows": X[rng.integers(10, size=len(X))],
        "heavy tails": np.exp(X),
        "unequal scales": X * np.logspace(0, 8, X.shape[1]),
    }


def batch_jobs(make, n, p, dtype, side):
    X = make(n, p, dtype)
    label = f"{make.__name__} {n:,}×{p:,} {dtype.__name__}, {side}×{side}"
    ours = ps.SOM((side, side), n_epochs=10)
    peer = fastersom.SOM(side, side, 10, device="cpu")
    for method, table in [("fit", X), ("predict", X), ("transform", X[:50_000])]:
        calls = [partial(getattr(m.fit(X[:5000]), method), table) for m in (ours, peer)]
        yield Job(f"map {method}, {label}", calls[0], "fastersom", calls[1])


def online_job(n, p, side):
    X = groups(n, p, np.float64)

    def peer():
        with contextlib.redirect_stdout(io.StringIO()):
            numbasom.SOM((side, side)).train(X, n)

    peer()  # Compiles it.
    ours = ps.SOM((side, side), algorithm="online", n_epochs=1, init="uniform")
    name = f"online map, {n:,}×{p:,}, {side}×{side}"
    return Job(name, partial(ours.fit, X), "numbasom", peer)


def option_jobs(algorithm, n, n_epochs):
    X = groups(n, 16, np.float64, seed=1)
    new = partial(
        ps.SOM, (20, 20), algorithm=algorithm, n_epochs=n_epochs, random_state=0
    )
    plain = new().fit(X)
    cases = [(name, table, {}) for name, table in awkward_tables(X).items()]
    cases += [(name, X, options) for name, options in OPTIONS.items()]
    for name, table, options in cases:
        som = new(**options).fit(table)
        for method in ["fit", "predict"] if algorithm == "batch" else ["fit"]:
            call, usual = getattr(som, method), getattr(plain, method)
            title = f"{algorithm} map {method}, {name}"
            yield Job(title, partial(call, table), "plain", partial(usual, X))
    weighted = partial(new().fit, X, sample_weight=np.exp(X[:, 0]))
    yield Job(f"{algorithm} map fit, weights", weighted, "plain", partial(plain.fit, X))


def jobs():
    for table in TABLES:
        yield from batch_jobs(*table)
    for size in [(100, 4, 5), (100_000, 2, 10), (20_000, 16, 50), (2000, 1000, 15)]:
        yield online_job(*size)
    yield from option_jobs("batch", 100_000, 10)
    yield from option_jobs("online", 30_000, 1)
