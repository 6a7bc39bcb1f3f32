"""CSV and its relatives: the text, its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO

from protosom._tables.blocks import BlockParser, open_quote, plain_numbers
from protosom._tables.cells import Cells, Options, Row
from protosom._tables.decoding import decode
from protosom._tables.layout import TOP_ROWS, find_layout, name_columns
from protosom._tables.spellings import PADDING, is_number, is_word

# On a tie the earlier one wins, since commas and spaces also occur within cells.
_SEPARATORS = "\t;|,"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")


def read_delimited(file: BinaryIO, options: Options) -> Iterator[Cells]:
    """Yield the rows under the header, empty ones included."""
    blocks = _whole_lines(decode(file, options.encoding))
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
    plain = plain_numbers(name_columns(header), top[layout.start :], options)
    parser = BlockParser(header, separator, spaced, plain, next_row=layout.start + 1)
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
        raise open_quote(len(rows) + 1) from None
    return rows, ends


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
