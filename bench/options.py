"""Time the map's options and input kinds against a plain fit, to show any cliff."""

import numpy as np
import pandas as pd
import tables
from scale import seconds

import protosom as ps


def cases(n):
    rng = np.random.default_rng(1)
    X = tables.groups(n, 16, np.float64, seed=1)
    holed = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    yield "plain", X, {}
    yield "float32", X.astype(np.float32), {}
    yield "DataFrame", pd.DataFrame(np.asfortranarray(X)), {}
    yield "integers", np.round(X * 100).astype(int), {}
    yield "10% gaps", holed, {}
    yield "uniform noise", rng.random(X.shape), {}
    yield "binary", (X > 0).astype(float), {}
    yield "ten distinct rows", X[rng.integers(10, size=n)], {}
    yield "heavy tails", np.exp(X), {}
    yield "unequal scales", X * np.logspace(0, 8, 16), {}
    yield "cosine", X, {"metric": "cosine"}
    yield "manhattan", X, {"metric": "manhattan"}
    yield "hexagonal torus", X, {"topology": "hexagonal", "toroidal": True}
    yield "bubble", X, {"neighborhood": "bubble"}
    yield "sampled start", X, {"init": "sample"}
    yield "uniform start", X, {"init": "uniform"}


def main():
    print("| Input or option | Fit | `predict` |\n|---|--:|--:|")
    for name, X, options in cases(100_000):
        som = ps.SOM((20, 20), n_epochs=10, random_state=0, **options)
        fit = seconds(lambda som=som, X=X: som.fit(X), 2)
        predict = seconds(lambda som=som, X=X: som.predict(X), 2)
        print(f"| {name} | {1000 * fit:.0f} ms | {1000 * predict:.1f} ms |", flush=True)


if __name__ == "__main__":
    main()
