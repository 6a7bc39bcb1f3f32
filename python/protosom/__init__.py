"""Turn a large table into a few explained classes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from protosom import datasets as datasets
    from protosom import plot as plot
    from protosom import quality as quality
    from protosom._agglomerative import (
        AgglomerativeClustering as AgglomerativeClustering,
    )
    from protosom._config import show_config as show_config
    from protosom._divisive import DivisiveClustering as DivisiveClustering
    from protosom._grid import Grid as Grid
    from protosom._kmeans import KMeans as KMeans
    from protosom._linkage import cut as cut
    from protosom._linkage import likelihood_ratio_linkage as likelihood_ratio_linkage
    from protosom._linkage import linkage as linkage
    from protosom._micro_classes import MicroClasses as MicroClasses
    from protosom._rbf import RBFClassifier as RBFClassifier
    from protosom._rbf import RBFRegressor as RBFRegressor
    from protosom._rules import Rule as Rule
    from protosom._som import SOM as SOM
    from protosom._storage import load as load
    from protosom._storage import save as save
    from protosom._superclasses import SuperClasses as SuperClasses
    from protosom._tables import read_table as read_table

# Importing scikit-learn takes most of a second, so each name is loaded on first use.
_SUBMODULES = ["datasets", "plot", "quality"]
_HOMES = {
    "AgglomerativeClustering": "_agglomerative",
    "DivisiveClustering": "_divisive",
    "Grid": "_grid",
    "KMeans": "_kmeans",
    "MicroClasses": "_micro_classes",
    "RBFClassifier": "_rbf",
    "RBFRegressor": "_rbf",
    "Rule": "_rules",
    "SOM": "_som",
    "SuperClasses": "_superclasses",
    "__version__": "_config",
    "cut": "_linkage",
    "likelihood_ratio_linkage": "_linkage",
    "linkage": "_linkage",
    "load": "_storage",
    "read_table": "_tables",
    "save": "_storage",
    "show_config": "_config",
}

__all__ = sorted([*_SUBMODULES, *_HOMES])


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
