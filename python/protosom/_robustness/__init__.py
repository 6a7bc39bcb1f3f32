"""The bootstrap of a map and of its classes."""

from protosom._robustness.bootstrap import robustness
from protosom._robustness.result import Robustness

__all__ = ["Robustness", "robustness"]
