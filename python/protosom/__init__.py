"""Turn a large table into a few explained classes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from protosom import datasets as datasets
    from protosom._config import show_config as show_config
    from protosom._grid import Grid as Grid
    from protosom._som import SOM as SOM

# Importing scikit-learn takes most of a second, so each name is loaded on first use.
_SUBMODULES = ["datasets"]
_HOMES = {
    "Grid": "_grid",
    "SOM": "_som",
    "__version__": "_config",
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
