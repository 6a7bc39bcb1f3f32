"""Agglomerative hierarchies. Only NumPy is imported until a call needs SciPy."""

from protosom._linkage.cutting import cut
from protosom._linkage.lance_williams import linkage
from protosom._linkage.likelihood_ratio import likelihood_ratio_linkage

__all__ = ["cut", "likelihood_ratio_linkage", "linkage"]
