"""CSV and its relatives: the text, its separator and its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import BinaryIO

from protosom._tables.blocks import BlockParser, open_quote
from protosom._tables.cells import Cells, Options, Row
from protosom._tables.decoding import as_utf8
from protosom._tables.layout import TOP_ROWS, find_layout, name_columns, plain_layout
from protosom._tables.plain import may_hold_codes, plain_numbers
from protosom._tables.spellings import PADDING, is_number, is_word

# On a tie the earlier one wins, since commas and spaces also occur within cells.
_SEPARATORS = "\t;|,"
_FEW_ROWS = 12  # Enough for a plain table, and far quicker for a wide one.


def read_delimited(file: BinaryIO, options: Options) -> Iterator[Cells]:
    """Yield the rows under the header, empty ones included."""
    blocks = _whole_lines(as_utf8(file, options.encoding))
    n_top = TOP_ROWS + (options.header or 0)
    text, lines = b"", []
    for block in blocks:
        text += block
        # A quoted cell may take several lines.
        lines = _first_lines(text, 10 * n_top if b'"' in text else n_top)
        if len(lines) >= n_top:
            break
    if "\0" in "".join(lines[:4])[:4]:
        raise ValueError("the file is not a table, or is UTF-16: if so, set `encoding`")
    separator = options.separator or _find_separator(lines[:n_top])
    spaced = separator == " " or f'{separator} "' in "".join(lines)
    top, ends = _top_rows(lines, separator, spaced, _FEW_ROWS)
    is_even = len({line.count(separator) for line in lines[:n_top]}) == 1
    layout = plain_layout(top, options) if is_even else None
    if layout is None or may_hold_codes(top[1:], options):
        top, ends = _top_rows(lines, separator, spaced, n_top)
        layout = find_layout(top, options)

    header = _fit_header(layout.header, top[layout.start :])
    names = name_columns(header)
    plain = plain_numbers(names, top[layout.start :], options)
    parser = BlockParser(header, names, separator, spaced, plain, layout.start + 1)
    text = text[len("".join(lines[: ends[layout.start]]).encode()) :]
    yield from parser.parse(text, blocks)


def _top_rows(
    lines: Sequence[str], separator: str, spaced: bool, count: int
) -> tuple[list[Row], list[int]]:
    """Return the first rows, and how many lines the first 0, 1, 2... of them take."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced)
    rows, ends = [], [0]
    try:
        for row in islice(reader, count):
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        raise open_quote(len(rows) + 1) from None
    return rows, ends


def _whole_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        # A last "\r" may be half of a line end.
        if end := piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1:
            yield rest + memoryview(piece)[:end]
            rest = b""
        rest += piece[end:]
    if rest:
        yield rest + b"\n"


def _first_lines(text: bytes, count: int) -> list[str]:
    file = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    return list(islice(file, count))


def _find_separator(lines: Sequence[str]) -> str:
    """Return the character that cuts most lines, into equally many cells."""
    lines = [line for line in lines if line.strip(PADDING)]
    one_name = not set(_SEPARATORS) & set("".join(lines[:1]))
    if one_name and not any(map(is_word, lines[1:])):
        return ";"  # One column of numbers, perhaps with decimal commas.
    if hint := re.fullmatch(r'"?sep=([ -~\t])"?\s*', lines[0]):
        return hint[1]

    text = "".join(lines)
    evenness = partial(_evenness, lines, quoted='"' in text)
    seen = [separator for separator in _SEPARATORS if separator in text] or ["\t"]
    best = max(seen, key=evenness) if len(seen) > 1 else seen[0]
    has_numbers = " " in text and any(map(is_number, lines[-1].split()))
    if has_numbers and evenness(best) < 0.5 and evenness(" ") > 0.8:
        return " "
    return best


def _evenness(lines: Sequence[str], separator: str, quoted: bool) -> float:
    """Average the share of rows that are cut, and the share cut in the usual way."""
    widths: Counter[int] = Counter()
    if quoted or separator == " ":
        with suppress(csv.Error):
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            widths.update(map(len, rows))
    else:
        widths.update(line.count(separator) + 1 for line in lines)
    n_rows, n_uncut = widths.total(), widths.pop(1, 0)
    return (n_rows - n_uncut + max(widths.values(), default=0)) / max(2 * n_rows, 1)


def _fit_header(header: Row, body: Sequence[Row]) -> Row:
    """Return a name, perhaps blank, for each of the cells that most rows have."""
    if set(map(len, body)) == {len(header)}:
        return header
    body = [row for row in body if "".join(row).strip(PADDING)]
    if not body:
        return header
    width = Counter(map(len, body)).most_common(1)[0][0]
    if header[:1] == ["#"] and len(header) == width + 1:  # As NumPy writes it.
        return header[1:]
    if len(header) == width - 1 > 0 and all(row[-1].strip() for row in body):
        return ["", *header]  # R gives its row names no name.
    return header + [""] * (width - len(header))
