"""Excel and OpenDocument workbooks."""

import datetime
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetVisibleEnum,
)

from protosom._tables.cells import Cells, Options, table_of_text
from protosom._tables.layout import TOP_ROWS, find_layout, name_columns
from protosom._tables.spellings import is_number


def read_workbook(file: BinaryIO, options: Options) -> Iterator[Cells]:
    """Yield the rows under the header of one sheet, empty ones included."""
    try:
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(file), options.sheet)
    except CalamineError as error:
        raise ValueError(f"the file is not a readable workbook: {error}") from None
    values = sheet.to_python(skip_empty_area=False)
    rows = [list(map(_spell, row)) for row in values]
    layout = find_layout(rows[: TOP_ROWS + (options.header or 0)], options)
    header = layout.header or [""] * len(rows[0])
    names = name_columns(header)
    # `_spell` writes a point, whatever the numbers that were typed as text have.
    pointed = frozenset(
        name
        for name, *cells in zip(names, *values[layout.start :], strict=True)
        if not any(isinstance(cell, str) and is_number(cell) for cell in set(cells))
    )
    yield Cells(
        table_of_text(rows[layout.start :], names),
        np.arange(layout.start, len(rows)) + 1,
        header,
        pointed=pointed,
    )


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    """Return the named sheet, or the visible one that is far larger than the rest."""
    if wanted is not None:
        if wanted not in book.sheet_names:
            raise ValueError(
                f"`sheet` must be one of {book.sheet_names}, got {wanted!r}"
            )
        return book.get_sheet_by_name(wanted, load_merged_cells=False)

    def size(sheet: CalamineSheet) -> int:  # Notes are one column of text.
        return sheet.height * (sheet.width - 1) + (sheet.height > 0)

    sheets = [
        book.get_sheet_by_name(entry.name, load_merged_cells=False)
        for entry in book.sheets_metadata
        if entry.visible == SheetVisibleEnum.Visible
    ]
    largest = max(map(size, sheets), default=0)
    if not largest:
        raise ValueError("the workbook is empty")
    tables = [sheet for sheet in sheets if 4 * size(sheet) > largest]
    if len(tables) > 1:
        names = [sheet.name for sheet in tables]
        raise ValueError(f"several sheets hold a table: set `sheet` to one of {names}")
    return tables[0]


def _spell(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
