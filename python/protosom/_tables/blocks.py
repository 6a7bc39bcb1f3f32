"""From blocks of whole lines to cells."""

import csv
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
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

    def parse(self, text: bytes, blocks: Iterator[bytes]) -> Iterator[Cells]:
        """Yield the rows of `text`, then of each block, which is read meanwhile."""
        while True:
            if len(text) > _BYTES_PER_THREAD:
                with ThreadPoolExecutor(1) as pool:
                    parsed = pool.submit(self._parse_quickly, text)
                    block, table = next(blocks, b""), parsed.result()
            else:
                block, table = next(blocks, b""), self._parse_quickly(text)
            table, rest = self._parse_ragged(text) if table is None else (table, b"")
            rows = np.arange(self.next_row, self.next_row + len(table))
            self.next_row += len(table)
            marks = self.plain.marks
            yield Cells(table, self.names, rows, self.header, self.separator, marks)
            if not block:
                break
            text = rest + block
        if rest:
            raise open_quote(self.next_row)

    def _parse_quickly(self, text: bytes) -> Any:
        """Return the rows, with their plain columns as numbers if possible, or None."""
        self.plain = self.plain.sparing_codes(text, self.separator)
        for gaps in self.plain.gaps if self.plain.types else ():
            table = self._parse_regular(text, gaps)
            if table is None:
                break
            if gaps == [""] or not _looks_blank(table):
                return table
        self.plain = Plain()
        return self._parse_regular(text, [""])

    def _parse_regular(self, text: bytes, gaps: list[str]) -> Any:
        """Return the rows, or None if pyarrow refuses them or a quote stays open."""
        if self.spaced and _pads_cells(text, self.separator):
            return None
        quoted = b'"' in text
        data = text + b"\r\n" if quoted else text
        # Equal shares, and few for a wide table: pyarrow pays for each column of each.
        share = max(_BYTES_PER_THREAD, 2000 * len(self.names))
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(
                    column_names=self.names,
                    use_threads=len(data) > _BYTES_PER_THREAD,
                    block_size=len(data) // max(round(len(data) / share), 1) + 1,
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

    def _parse_ragged(self, text: bytes) -> tuple[Any, bytes]:
        """Return the whole rows, and the text of the one that is cut short."""
        lines = [*io.StringIO(text.decode(), newline=""), "\n"]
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
        return table, "".join(lines[n_lines:-1]).encode()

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


def _pads_cells(text: bytes, separator: str) -> bool:
    """Tell whether a space starts any cell, which pyarrow would not skip."""
    codes = np.frombuffer(text, np.uint8)
    spaces = codes[1:] == ord(" ")
    ends = f"{separator}\r\n".encode()
    return text[:1] == b" " or any(((codes[:-1] == end) & spaces).any() for end in ends)


def _looks_blank(table: Any) -> bool:
    """Tell whether gaps such as NA could pass for an empty row, a note or a margin."""
    columns = table.columns
    gaps = [column.null_count for column in columns]
    return len(table) in gaps or bool(empty_rows(columns[1:] or columns).any())
