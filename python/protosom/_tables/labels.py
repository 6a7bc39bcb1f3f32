"""The labels file: the input's cells as they were, and each row's class."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from protosom._tables.cells import Cells, Column
from protosom._tables.values import as_text
from protosom._types import Labels

_ROWS_AT_ONCE = 1 << 14


class LabelWriter:
    """Writes chunks as UTF-8 text, with the input's separator unless given one."""

    def __init__(self, file: BinaryIO, separator: str | None = None) -> None:
        self.file = file
        self.separator = separator
        self.has_header = False

    def write(self, cells: Cells, labels: Labels) -> None:
        """Write the rows. A row without a class, labelled -1, gets an empty cell."""
        separator = self.separator or (cells.separator or ",").replace(" ", ",")
        if not self.has_header:
            names = cells.header if any(cells.header) else cells.names
            header = [pa.array([name]) for name in [*names, _free_name(cells.names)]]
            self._write_lines(header, separator)
            self.has_header = True
        table = cells.table.append_column("", pa.array(labels, mask=labels < 0))
        for batch in table.to_batches(_ROWS_AT_ONCE):
            self._write_lines(batch.columns, separator)

    def _write_lines(self, columns: Sequence[Column], separator: str) -> None:
        # pyarrow's own writer would put quotes round every cell.
        cells = [_quote(as_text(column).fill_null(""), separator) for column in columns]
        lines = pc.binary_join_element_wise(*cells, separator)
        self.file.write("".join(np.asarray(lines) + "\n").encode())


def _quote(text: Column, separator: str) -> Column:
    needed = pc.match_substring_regex(text, rf'["\r\n\x{ord(separator):02x}]')
    if not pc.any(needed).as_py():
        return text
    doubled = pc.replace_substring(text, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise('"', doubled, '"', ""), text)


def _free_name(names: Sequence[str]) -> str:
    taken = {name.casefold() for name in names}
    choices = ["class", *(f"class_{n}" for n in range(2, len(names) + 2))]
    return next(choice for choice in choices if choice not in taken)
