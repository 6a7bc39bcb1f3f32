"""From blocks of whole lines to cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from protosom._tables.cells import Cells, Row, column_of_text, empty_rows
from protosom._tables.layout import note
from protosom._tables.plain import Plain
from protosom._tables.spellings import PADDING

_BYTES_PER_THREAD = 1 << 19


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
        names: Row,
        separator: str,
        spaced: bool,
        plain: Plain,
        next_row: int,
    ) -> None:
        self.header = header
        self.names = names
        self.separator = separator
        self.spaced = spaced
        self.plain = plain
        self.next_row = next_row
        self.told_of_short_rows = False

    def parse(self, blocks: Iterable[str]) -> Iterator[Cells]:
        rest = ""
        for block in blocks:
            text, rest = rest + block, ""
            table = self._parse_numbers(text)
            if table is None:
                self.plain = Plain()
                table = self._parse_regular(text, [""])
            if table is None:
                table, rest = self._parse_ragged(text)
            rows = np.arange(self.next_row, self.next_row + len(table))
            self.next_row += len(table)
            marks = self.plain.marks
            yield Cells(table, self.names, rows, self.header, self.separator, marks)
        if rest:
            raise open_quote(self.next_row)

    def _parse_numbers(self, text: str) -> Any:
        """Return the rows with their plain columns as numbers, or None."""
        for gaps in self.plain.gaps if self.plain.types else ():
            table = self._parse_regular(text, gaps)
            if table is None or gaps == [""] or not _looks_blank(table):
                return table
        return None

    def _parse_regular(self, text: str, gaps: list[str]) -> Any:
        """Return the rows, or None if pyarrow refuses them or a quote stays open."""
        if self.spaced and _pads_cells(text, self.separator):
            return None
        quoted = '"' in text
        data = (text + "\r\n" if quoted else text).encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(
                    column_names=self.names,
                    use_threads=len(data) > _BYTES_PER_THREAD,
                    # pyarrow pays for each column of each of its blocks.
                    block_size=max(_BYTES_PER_THREAD, 2000 * len(self.names)),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(self.names, pa.string())
                    | self.plain.types,
                    null_values=gaps,
                    strings_can_be_null=True,
                    decimal_point=self.plain.mark,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if not quoted:
            return table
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
        columns = zip(*rows, strict=True) if rows else [() for _ in self.names]
        table = pa.table(list(map(column_of_text, columns)), names=self.names)
        return table, "".join(lines[n_lines:-1])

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


def _pads_cells(text: str, separator: str) -> bool:
    """Tell whether a space starts any cell, which pyarrow would not skip."""
    return text.startswith(" ") or any(f"{end} " in text for end in f"{separator}\r\n")


def _looks_blank(table: Any) -> bool:
    """Tell whether gaps such as NA could pass for an empty row, a note or a margin."""
    columns = table.columns
    gaps = [column.null_count for column in columns]
    return len(table) in gaps or bool(empty_rows(columns[1:] or columns).any())
