"""Which columns of a text file pyarrow can read straight as numbers.

That skips their text, which would take as much time and memory again. The choice is
made from the first rows, and is only a bet: if a later cell is no plain number,
pyarrow refuses it and the text is read after all. But it would take 007 for 7 and
0x1F for 31, so each block is searched for such codes first.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Any, Self

import numpy as np
import pyarrow as pa

from protosom._tables.cells import Options, Row
from protosom._tables.columns import find_columns
from protosom._tables.spellings import GAPS_IN_TEXT, PLAIN

_WHOLE = ""
# These search a column's cells, each between two line ends.
_CHARACTERS = re.compile(r"[-+.,0-9eE\n]*")
_CODE = re.compile(r"\n(?:0\d\d|\d{16})")
_SHOWS_MARK = re.compile(r"\n(?!-?[1-9]\d{0,2}[.,]\d{3}\n)-?\d+([.,])\d")


@dataclass(frozen=True)
class Plain:
    types: dict[str, Any] = field(default_factory=dict)
    """By name: float64 if the column shows its decimal mark, else int64."""
    mark: str = "."
    gaps: Sequence[list[str]] = ()
    """The lists of cells to take for gaps, in the order to try them."""

    @property
    def marks(self) -> dict[str, str]:
        real = pa.float64()
        return {name: self.mark for name, kind in self.types.items() if kind is real}

    def sparing_codes(self, text: bytes, separator: str) -> Self:
        """Leave whole numbers as text, if a cell here starts like 007 or 0x."""
        reals = {name: self.types[name] for name in self.marks}
        if len(reals) < len(self.types) and _has_codes(text, separator):
            return replace(self, types=reals)
        return self


def plain_numbers(names: Row, body: Sequence[Row], options: Options) -> Plain:
    if options.keep_text:
        return Plain()
    gaps = GAPS_IN_TEXT.union(options.missing)
    categorical = find_columns(options.categorical, names)
    whole_rows = [row for row in body if len(row) == len(names)]
    marks = {
        name: mark
        for name, cells in zip(names, zip(*whole_rows, strict=True), strict=False)
        if name not in categorical and (mark := _mark(cells, gaps)) is not None
    }
    counts = Counter(marks.values())
    usual = options.decimal or max(".,", key=counts.__getitem__)
    kinds = {_WHOLE: pa.int64(), usual: pa.float64()}
    types = {name: kinds[mark] for name, mark in marks.items() if mark in kinds}
    # A word in `missing` may look like a number, so it is never left to pyarrow.
    tries = [list(gaps)] if options.missing else [list(gaps), [""]]
    return Plain(types, usual, tries)


def may_hold_codes(body: Sequence[Row], options: Options) -> bool:
    """Tell whether a column has only digits so far, so that 007 may yet come."""
    gaps = GAPS_IN_TEXT.union(options.missing)
    return any(
        all(cell.isdigit() or cell in gaps for cell in cells)
        for cells in zip(*body, strict=False)
    )


def _has_codes(text: bytes, separator: str) -> bool:
    chars = np.frombuffer(b"\n" + text, np.uint8)
    digits = chars - np.uint8(ord("0")) < 10
    # Line ends, tabs, spaces and quotes all sort before "#".
    found = (chars[:-3] < ord("#")) | (chars[:-3] == ord(separator))
    found &= chars[1:-2] == ord("0")
    found &= (digits[2:-1] & digits[3:]) | (chars[2:-1] | 32 == ord("x"))
    return bool(found.any())


def _mark(cells: Sequence[str], gaps: Collection[str]) -> str | None:
    """Return the decimal mark of a column of plain numbers, or `_WHOLE`."""
    first = next(filterfalse(gaps.__contains__, cells), "")
    if not PLAIN.fullmatch(first):
        return None
    text = "\n".join(["", *cells, ""])
    if not _CHARACTERS.fullmatch(text):
        text = "\n".join(["", *filterfalse(gaps.__contains__, cells), ""])
        if not _CHARACTERS.fullmatch(text):
            return None
    if "-\n" in text or ("." in text and "," in text):
        return None
    if any(map(str.isdigit, [first, *cells[-2:]])) and _CODE.search(text):
        return None
    if "." in text or "," in text:
        shown = _SHOWS_MARK.search(text)
        return shown[1] if shown else None
    return None if any(sign in text for sign in "eE+") else _WHOLE
