"""From a table to a few explained classes."""

from protosom._superclasses.estimator import SuperClasses

__all__ = ["SuperClasses"]
