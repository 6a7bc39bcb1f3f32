import contextlib
import io
from functools import partial

import numpy as np
from race import Heat, Race

import protosom as ps


def quantization_error(X, side, prototypes):
    prototypes = np.asarray(prototypes).reshape(side * side, -1)
    return -ps.SOM.from_prototypes(prototypes, (side, side)).score(X)


def batch(n, p, side, make_table):
    """The same start and the same sigma in each of 10 epochs. Only we also label."""
    import fastersom

    X = make_table(n, p, np.float32)
    start = X[: side * side].copy()
    first, last = side / 4, 0.5
    sigmas = first * (last / first) ** (np.arange(10) / 10)  # fastersom's schedule
    ours = ps.SOM((side, side), init=start, sigma=sigmas)
    peer = fastersom.SOM(side, side, 10, first, last, init=start, device="cpu")
    return Heat(
        lambda: ours.fit(X).prototypes_,
        {"fastersom": lambda: peer.fit(X).weights_},
        partial(quantization_error, X, side),
    )


def online(n, p, side, make_table):
    """numbasom's steps and learning rates. Its start and radii cannot be set."""
    import numbasom

    X = make_table(n, p, np.float64)
    ours = ps.SOM(
        (side, side),
        algorithm="online",
        init="uniform",
        n_epochs=2,
        learning_rate=(0.1, 0.1 / np.e),
        random_state=0,
    )

    def peer():
        with contextlib.redirect_stdout(io.StringIO()):
            return numbasom.SOM((side, side)).train(X, 2 * n)

    return Heat(
        lambda: ours.fit(X).prototypes_,
        {"numbasom": peer},
        partial(quantization_error, X, side),
    )


MEASURE = "quantization error"
RACES = [
    Race("Batch SOM 500k×16, 20×20", 10, MEASURE, partial(batch, 500_000, 16, 20)),
    Race("Batch SOM 100k×34, 50×50", 10, MEASURE, partial(batch, 100_000, 34, 50)),
    Race("Batch SOM 20k×784, 20×20", 3, MEASURE, partial(batch, 20_000, 784, 20)),
    Race("Online SOM 100k×16 f64, 20×20", 5, MEASURE, partial(online, 100_000, 16, 20)),
]
