"""CSV and its relatives, a block of text at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
import webencodings

from protosom._tables.cells import Cells, Options, Row, table_of_text
from protosom._tables.layout import TOP_ROWS, find_layout, name_columns, note
from protosom._tables.spellings import PADDING, is_number, is_word

BLOCK_BYTES = 1 << 23
# On a tie the earlier one wins, since commas and spaces also occur within cells.
_SEPARATORS = "\t;|,"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")


def read_delimited(file: BinaryIO, options: Options) -> Iterator[Cells]:
    """Yield the rows under the header, empty ones included."""
    blocks = _whole_lines(_decode(file, options.encoding))
    n_top = TOP_ROWS + (options.header or 0)
    text = ""
    for block in blocks:
        text += block
        if len(_first_lines(text, n_top)) == n_top:
            break
    lines = _first_lines(text, 10 * n_top)  # A quoted cell may take several.
    if "\0" in text[:4]:
        raise ValueError("the file is not a table, or is UTF-16: if so, set `encoding`")
    separator = options.separator or _find_separator(lines[:n_top])
    spaced = separator == " " or any(f'{separator} "' in line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced)
    top, ends = _top_rows(reader, n_top)

    layout = find_layout(top, options)
    header = _fit_header(layout.header, top[layout.start :])
    parser = _Parser(header, separator, spaced, next_row=layout.start + 1)
    body = text[sum(map(len, lines[: ends[layout.start]])) :]
    yield from parser.parse(chain([body], blocks))


def _top_rows(reader: Any, count: int) -> tuple[list[Row], list[int]]:
    """Return the first rows, and how many lines the first 0, 1, 2... of them take."""
    rows, ends = [], [0]
    try:
        for row in islice(reader, count):
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        raise _open_quote(len(rows) + 1) from None
    return rows, ends


def _decode(file: BinaryIO, encoding: str) -> Iterator[str]:
    if not isinstance(encoding, str) or webencodings.lookup(encoding) is None:
        raise ValueError(
            "`encoding` must be a name such as utf-8, cp1252, macintosh, gbk or "
            f"shift_jis, got {encoding!r}"
        )
    pieces = iter(lambda: file.read(BLOCK_BYTES), b"")
    try:
        yield from webencodings.iter_decode(pieces, encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 10, 0) : error.end + 10]
        raise ValueError(
            f"the text is not {encoding} (near {near!r}): set `encoding`, "
            "to cp1252 for instance if Excel saved it in a Western language"
        ) from None


def _whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    rest = ""
    for piece in pieces:
        text = rest + piece
        # A last "\r" may be half of a line end.
        end = text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
        rest = text[end:]
        if end:
            yield text[:end]
    if rest:
        yield rest + "\n"


def _first_lines(text: str, count: int) -> list[str]:
    return [line[0] for line in islice(_LINE.finditer(text), count)]


def _find_separator(lines: Sequence[str]) -> str:
    """Return the character that cuts most lines, into equally many cells."""
    lines = [line for line in lines if line.strip(PADDING)]
    one_name = not set(_SEPARATORS) & set("".join(lines[:1]))
    if one_name and not any(map(is_word, lines[1:])):
        return ";"  # One column of numbers, perhaps with decimal commas.
    if hint := re.fullmatch(r'"?sep=([ -~\t])"?\s*', lines[0]):
        return hint[1]

    def evenness(separator: str) -> float:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
                widths[len(row)] += 1
        n_rows, n_uncut = widths.total(), widths.pop(1, 0)
        return (n_rows - n_uncut + max(widths.values(), default=0)) / max(2 * n_rows, 1)

    best = max(_SEPARATORS, key=evenness)
    has_numbers = any(map(is_number, lines[-1].split()))
    if evenness(best) < 0.5 and evenness(" ") > 0.8 and has_numbers:
        return " "
    return best


def _fit_header(header: Row, body: Sequence[Row]) -> Row:
    """Return a name, perhaps blank, for each of the cells that most rows have."""
    body = [row for row in body if "".join(row).strip(PADDING)]
    if not body:
        return header
    width = Counter(map(len, body)).most_common(1)[0][0]
    if header[:1] == ["#"] and len(header) == width + 1:  # As NumPy writes it.
        return header[1:]
    if len(header) == width - 1 > 0 and all(row[-1].strip() for row in body):
        return ["", *header]  # R gives its row names no name.
    return header + [""] * (width - len(header))


def _open_quote(row: int) -> ValueError:
    return ValueError(f'row {row} opens a quote (") that is never closed')


class _Parser:
    """Gives regular blocks to pyarrow, and ragged ones to the slower `csv`.

    A block may end inside a quoted cell. So an empty line is put after it: that line
    comes back as an empty row only if every quote was closed.
    """

    def __init__(self, header: Row, separator: str, spaced: bool, next_row: int):
        self.header = header
        self.names = name_columns(header)
        self.separator = separator
        self.spaced = spaced
        self.next_row = next_row
        self.told_of_short_rows = False

    def parse(self, blocks: Iterable[str]) -> Iterator[Cells]:
        rest = ""
        for block in blocks:
            text = rest + block
            table, rest = self._parse_regular(text), ""
            if table is None:
                table, rest = self._parse_ragged(text)
            rows = np.arange(self.next_row, self.next_row + len(table))
            self.next_row += len(table)
            yield Cells(table, rows, self.header, self.separator)
        if rest:
            raise _open_quote(self.next_row)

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
                    column_types=dict.fromkeys(self.names, pa.string()),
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
            raise _open_quote(self.next_row + len(rows)) from None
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
