"""From cells to a frame of numbers, truth values and text."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from protosom._tables.cells import Cells, Column, Options, as_mask, as_text
from protosom._tables.numbers import (
    Reading,
    holds_numbers,
    may_hold_numbers,
    read_numbers,
)
from protosom._tables.spellings import GAPS_IN_TEXT, tidy

_TRUTHS = {
    **dict.fromkeys(["true", "wahr", "vrai"], True),
    **dict.fromkeys(["false", "falsch", "faux"], False),
}


class Converter:
    """Converts the chunks of one file, remembering which decimal marks it showed.

    The columns in `numeric` must hold numbers or truth values. Those in
    `options.categorical` are text, and so are those in `levels`, which gives the
    spellings that a model knows. What the others hold is told from their cells.
    """

    def __init__(
        self,
        options: Options,
        numeric: Collection[str] = (),
        levels: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self.options = options
        self.numeric = set(numeric)
        self.levels = dict.fromkeys(options.categorical, ()) | dict(levels or {})
        self.marks: dict[str, str] = {}

    def convert(self, cells: Cells, names: Sequence[str]) -> pd.DataFrame:
        """Return the columns `names`, indexed by their rows' numbers in the file."""
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            found = pool.map(lambda name: self._read(cells, name), names)
            readings = dict(zip(names, found, strict=True))
            for name, by_mark in readings.items():
                if len(by_mark) == 1 and name not in cells.pointed:
                    self.marks[name] = next(iter(by_mark))
            columns = pool.map(
                lambda name: self._column(cells, name, readings.pop(name)), names
            )
            frame = pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
        return frame.set_axis(pd.Index(cells.rows))

    def _read(self, cells: Cells, name: str) -> dict[str, Reading]:
        """Return the column's readings as numbers; none if it holds other things."""
        text, required = cells.table[name], name in self.numeric
        if _is_quantity(text.type):
            return {}
        if cells.typed:
            if not required:
                return {}
            text = as_text(text)
        if not required and (name in self.levels or not may_hold_numbers(text)):
            return {}
        if required and _starts_with_truth(text):
            return {}
        marks = "." if name in cells.pointed else self.options.decimal or ".,"
        by_mark = read_numbers(text, marks, self.options.missing)
        first = next(iter(by_mark.values()))
        return by_mark if required or holds_numbers(text, first) else {}

    def _column(self, cells: Cells, name: str, by_mark: dict[str, Reading]) -> Any:
        column = cells.table[name]
        if by_mark:
            reading = self._choose(cells, name, by_mark)
            _refuse_strays(cells, name, reading, name in self.numeric)
            return self._as_numbers(reading.values)
        if not cells.typed and not _is_quantity(column.type):
            return self._as_categories(column, self.levels.get(name))
        if name in self.levels:
            return as_text(column).to_pandas()
        if _is_quantity(column.type):
            return self._as_numbers(column, keep_type=cells.typed)
        if pa.types.is_boolean(column.type) and column.null_count:
            return pd.array(column.to_pandas(), dtype="boolean")
        return column.to_pandas()

    def _choose(self, cells: Cells, name: str, by_mark: dict[str, Reading]) -> Reading:
        """Settle whether 1,234 is small or large by the rest of the file."""
        first, *others = by_mark.values()
        if not others or first is others[0]:
            return first
        differ = as_mask(pc.not_equal(first.values, others[0].values))
        if not differ.any():
            return first
        shown = {self.marks[name]} if name in self.marks else set(self.marks.values())
        if cells.separator and cells.pointed and name not in self.marks:
            shown.add(".")
        if len(shown) == 1:
            return by_mark[shown.pop()]
        at = int(differ.argmax())
        cell = cells.table[name][at].as_py()
        commas_likely = cells.separator == ";" and len(cells.names) > 1
        if "." in cell and not commas_likely and not shown:
            return by_mark["."]
        raise ValueError(
            f"row {cells.rows[at]}, column {name!r}: {cell!r} could be "
            f"{first.values[at].as_py():g} or {others[0].values[at].as_py():g}; "
            "set `decimal` to '.' or ','"
        )

    def _as_numbers(self, column: Column, *, keep_type: bool = False) -> Any:
        """Return floats, or integers if every value is whole."""
        if pa.types.is_decimal(column.type):
            column = column.cast(pa.float64())
        values = np.asarray(column)
        if codes := _numbers_among(self.options.missing):
            values = np.where(np.isin(values, codes), np.nan, values)
        if not keep_type and _are_whole(values[:100]) and _are_whole(values):
            return values.astype(np.int64)
        return values

    def _as_categories(self, text: Column, known: Sequence[str] | None) -> Any:
        """Return tidy text; or, if nothing is `known` of it, perhaps truth values."""
        levels = pc.unique(text).drop_null()
        meanings: dict[str, str | None] = dict.fromkeys(GAPS_IN_TEXT)
        meanings |= dict.fromkeys(self.options.missing)
        meanings |= {tidy(level): level for level in known or ()}
        meanings |= {level: level for level in known or ()}
        words = (
            cell if cell in meanings else tidy(cell) for cell in levels.to_pylist()
        )
        labels: list[Any] = [meanings.get(word, word) for word in words]
        codes = pc.index_in(text, levels)
        if known is None and any(labels) and all(map(_is_truth, filter(None, labels))):
            truths = pa.array([word and _TRUTHS[word.lower()] for word in labels])
            column = truths.take(codes).to_pandas()
            return column.astype("boolean") if column.hasnans else column
        return pa.array(labels, pa.string()).take(codes).to_pandas()


def _is_truth(cell: str) -> bool:
    return tidy(cell).lower() in _TRUTHS


def _starts_with_truth(text: Column) -> bool:
    return any(map(_is_truth, text.drop_null()[:20].to_pylist()))


def _is_quantity(kind: Any) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(test(kind) for test in tests)


def _are_whole(values: Any) -> bool:
    return bool(np.all((values == np.rint(values)) & (np.abs(values) < 2**53)))


def _numbers_among(words: Sequence[str]) -> list[float]:
    numbers = pd.to_numeric(pd.Series(words, dtype=object), errors="coerce")
    return numbers.dropna().tolist()


def _refuse_strays(cells: Cells, name: str, reading: Reading, required: bool) -> None:
    strays = np.flatnonzero(reading.strays)
    if not len(strays):
        return
    cell = cells.table[name][int(strays[0])].as_py()
    more = f", like {len(strays) - 1} more below it" if len(strays) > 1 else ""
    fix = "correct it or list it in `missing`"
    if not required:
        fix = "correct it, list it in `missing`, or list the column in `categorical`"
    if strays[0] < 10 and cells.rows[0] < 10 and not cells.typed:
        fix += " (or set `header`, if the table starts lower)"
    raise ValueError(
        f"row {cells.rows[strays[0]]}, column {name!r}: {cell!r:.40} is not a number"
        f"{more}; {fix}"
    )
