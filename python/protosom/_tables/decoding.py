"""From text in any encoding to UTF-8, which pyarrow reads, a piece at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import webencodings

from protosom._tables.layout import note

BLOCK_BYTES = 1 << 22


def as_utf8(file: BinaryIO, encoding: str | None) -> Iterator[bytes]:
    """Yield the file's text. A byte-order mark overrides `encoding`."""
    pieces: Iterator[bytes] = iter(lambda: file.read(BLOCK_BYTES), b"")
    if encoding is None:
        for piece in pieces:
            if not piece.isascii():  # The first accent may be far down.
                break
            yield piece
        else:
            return
        piece += file.readline()  # So as not to end within a character.
        encoding, pieces = _detect(piece), chain([piece], pieces)
    try:
        text, _ = webencodings.iter_decode(pieces, encoding, errors="strict")
        yield from map(str.encode, text)
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 10, 0) : error.end + 10]
        raise ValueError(
            f"the file is not a table, or its text is not {encoding} (near {near!r}): "
            "if so, set `encoding`"
        ) from None


def _detect(sample: bytes) -> str:
    """Tell Unicode from Windows-1252, for which Latin-1 stands: it has every byte."""
    import charset_normalizer  # Slow to import, and ASCII does without it.

    # A table has too little prose to be judged on its looks: that takes Spanish for
    # Czech and "≥" for mojibake. So one byte is looked at, and validity decides.
    best, *_ = charset_normalizer.from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "latin_1"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    if best.encoding == "latin_1":
        note(
            "the text is not UTF-8, so it is read as Windows-1252: "
            "if letters look wrong, set `encoding`"
        )
    return {"utf_8": "utf-8", "utf_16": "utf-16", "latin_1": "cp1252"}[best.encoding]
