from collections.abc import Sequence

WHOLE: int
REAL: int
POINT: int
COMMA: int
DECIMAL: int

class Survey:
    @property
    def spellings(self) -> list[int]: ...
    @property
    def gaps(self) -> list[str]: ...
    @property
    def row_per_line(self) -> bool: ...

def survey(
    text: bytes, separator: str, width: int, most_rows: int, gaps: Sequence[str], /
) -> Survey: ...
def may_hold_codes(text: bytes, separator: str, /) -> bool: ...
def pads_cells(text: bytes, separator: str, /) -> bool: ...
