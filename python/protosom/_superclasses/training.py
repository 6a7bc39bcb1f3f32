"""The training rows, once they are on the map: everything that is asked of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from protosom import _core
from protosom._micro_classes import MicroClasses
from protosom._superclasses.encoding import Encoding
from protosom._superclasses.settings import Settings
from protosom._types import Doubles, Floats, Indices, Labels

# Rules and quantiles need sorted copies, so a large table lends them only a sample.
SAMPLE_CELLS = 2**22
SAMPLE_ROWS = (20_000, 200_000)


@dataclass(frozen=True)
class Sample:
    """Some rows, with weights that make up for the others."""

    indices: Indices
    weights: Doubles
    stand_for: Doubles  # how many rows each one represents


@dataclass
class Training:
    encoding: Encoding
    table: Floats  # numbers and category codes
    expanded: Floats  # numbers and indicators
    transformed: Floats
    weights: Doubles | None
    units: Labels
    n_units: int
    settings: Settings

    def draw(self, size: int) -> Sample:
        """Draw about `size` rows, as evenly from the units as their counts allow."""
        indices, stand_for = _core.superclasses.sample_by_class(
            self.units, self.weights, self.n_units, size
        )
        weights = (
            stand_for if self.weights is None else stand_for * self.weights[indices]
        )
        return Sample(indices, weights, stand_for)

    @cached_property
    def sample(self) -> Sample:
        return self.draw(
            int(np.clip(SAMPLE_CELLS // self.table.shape[1], *SAMPLE_ROWS))
        )

    def statistics(
        self,
        labels: Labels,
        n_classes: int,
        *,
        scaled: bool,
        quantile: float = 0,
        scatter: bool = False,
    ) -> dict[str, Doubles]:
        """Summarise by label, as the map sees the rows or in the user's units."""
        values = self.transformed if scaled else self.expanded
        encoding = (
            self.encoding if scaled else replace(self.encoding, shift=None, scale=None)
        )
        n_threads = self.settings.n_threads
        rows = encoding.rows(values, self.weights)
        found = _core.superclasses.micro_classes(
            rows, labels, n_classes, scatter=scatter, n_threads=n_threads
        )
        if quantile > 0:
            kept = self.sample.indices
            rows = encoding.rows(values[kept], self.sample.weights)
            inner = _core.superclasses.micro_classes(
                rows, labels[kept], n_classes, quantile=quantile, n_threads=n_threads
            )
            for end in (
                "lows",
                "highs",
            ):  # The range stands in where the sample has no value.
                found[end] = np.where(np.isnan(inner[end]), found[end], inner[end])
        return found

    def describe(self, labels: Labels, n_classes: int) -> MicroClasses:
        quantile = self.settings.quantile
        found = self.statistics(labels, n_classes, scaled=False, quantile=quantile)
        return MicroClasses._from_core(
            found,
            np.arange(n_classes),
            self.encoding.columns,
            quantile,
            self.settings.weight_kind,
        )

    def inertias(self, labels: Labels, n_classes: int) -> tuple[Doubles, Doubles]:
        """Return each variable's inertia between the classes, and in all."""
        found = self.statistics(labels, n_classes, scaled=True)
        observed, means = found["observed"], np.nan_to_num(found["means"])
        center = (observed * means).sum(axis=0) / observed.sum(axis=0)
        between = (observed * (means - center) ** 2).sum(axis=0)
        within = (observed * np.nan_to_num(found["variances"])).sum(axis=0)
        owners, count = self.encoding.owners, len(self.encoding.variables)
        return np.bincount(owners, between, count), np.bincount(
            owners, between + within, count
        )  # type: ignore[return-value]
