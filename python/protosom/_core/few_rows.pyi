from protosom._types import Labels

def nearest(X: object, prototypes: object, /) -> Labels | None:
    """Return the Euclidean winners of a small plain array; None if in doubt."""
