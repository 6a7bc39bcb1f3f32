"""From blocks of whole lines to cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from protosom._tables.cells import Cells, Options, Row, table_of_text
from protosom._tables.layout import name_columns, note
from protosom._tables.spellings import EITHER_WAY, PADDING

_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?", re.ASCII)


def plain_numbers(names: Row, body: Sequence[Row], options: Options) -> dict[str, Any]:
    """Return the types of the columns that pyarrow can try to read as numbers.

    That skips their text, which would take as much time and memory again.
    """
    if options.keep_text or options.missing or options.categorical or options.decimal:
        return {}
    types = {}
    whole_rows = [row for row in body if len(row) == len(names)]
    for name, cells in zip(names, zip(*whole_rows, strict=True), strict=False):
        filled = set(cells) - {""}
        if not filled or not all(map(_PLAIN.fullmatch, filled)):
            continue
        if not all(re.match(EITHER_WAY, cell) for cell in filled):
            types[name] = pa.float64()
        elif all(cell.lstrip("-").isdigit() for cell in filled):
            types[name] = pa.int64()
    return types


def open_quote(row: int) -> ValueError:
    return ValueError(f'row {row} opens a quote (") that is never closed')


class BlockParser:
    """Gives regular blocks to pyarrow, and ragged ones to the slower `csv`.

    A block may end inside a quoted cell. So an empty line is put after it: that line
    comes back as an empty row only if every quote was closed.
    """

    def __init__(
        self,
        header: Row,
        separator: str,
        spaced: bool,
        plain: dict[str, Any],
        next_row: int,
    ) -> None:
        self.header = header
        self.names = name_columns(header)
        self.separator = separator
        self.spaced = spaced
        self.plain = plain
        self.pointed = frozenset(n for n, kind in plain.items() if kind == pa.float64())
        self.next_row = next_row
        self.told_of_short_rows = False

    def parse(self, blocks: Iterable[str]) -> Iterator[Cells]:
        rest = ""
        for block in blocks:
            text = rest + block
            table, rest = self._parse_regular(text), ""
            if table is None and self.plain:
                self.plain = {}
                table = self._parse_regular(text)
            if table is None:
                table, rest = self._parse_ragged(text)
            rows = np.arange(self.next_row, self.next_row + len(table))
            self.next_row += len(table)
            yield Cells(table, rows, self.header, self.separator, self.pointed)
        if rest:
            raise open_quote(self.next_row)

    def _parse_regular(self, text: str) -> Any:
        if self.spaced:
            return None
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer((text + "\r\n").encode()),
                pyarrow.csv.ReadOptions(column_names=self.names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values='"' in text,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(self.names, pa.string()) | self.plain,
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        return None if table.column(-1)[-1].is_valid else table[:-1]

    def _parse_ragged(self, text: str) -> tuple[Any, str]:
        """Return the whole rows, and the text of the one that is cut short."""
        lines = [*io.StringIO(text, newline=""), "\n"]
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.spaced
        )
        rows: list[Row] = []
        n_lines = 0
        try:
            for row in reader:
                if reader.line_num < len(lines):
                    rows.append(self._fit(row, self.next_row + len(rows)))
                    n_lines = reader.line_num
        except csv.Error:  # A cell has outgrown the module's limit.
            raise open_quote(self.next_row + len(rows)) from None
        return table_of_text(rows, self.names), "".join(lines[n_lines:-1])

    def _fit(self, row: Row, number: int) -> Row:
        width = len(self.names)
        if "".join(row[width:]).strip(PADDING):
            raise ValueError(
                f"row {number} has {len(row)} cells, not {width}: quote any cell that "
                f"holds {self.separator!r}, or set `separator` or `header`"
            )
        is_short = 1 < len(row) < width and any(self.header[len(row) :])
        if is_short and not self.told_of_short_rows:
            self.told_of_short_rows = True
            note(
                f"row {number} has {len(row)} cells, not {width}: "
                "the last cells of such rows are taken as missing"
            )
        return row[:width] + [""] * (width - len(row))
