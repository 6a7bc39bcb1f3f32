import csv
import io
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from protosom import _core

tables = _core.tables
OTHER = 2 * tables.DECIMAL
NUMBER = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?"
PIECES = ["0", "1", "234", "56789012", *'-+.,eEx;\n "', "NA"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


def naive_spelling(cell):
    if cell in ("", "NA"):
        return 0
    if not re.fullmatch(NUMBER, cell) or re.fullmatch(r"0\d+|-?\d{16,}", cell):
        return OTHER
    if re.fullmatch(r"-?\d+", cell):
        return tables.WHOLE
    thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell)
    decimal = re.search(r"\d[.,]\d", cell) and not thousands
    marks = tables.POINT * ("." in cell) | tables.COMMA * ("," in cell)
    return tables.REAL | marks | tables.DECIMAL * bool(decimal)


@settings(max_examples=500)
@given(st.lists(texts, min_size=2, max_size=6), st.sampled_from(",;"), st.booleans())
@example(
    ["1.234", "0.234", "1.234e5", ".5e1", "1234.234", "5678901256789012"], ",", False
)
def test_each_cell_is_spelled_as_the_patterns_say(cells, separator, quote_all):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=int(quote_all)).writerow(cells)
    found = tables.survey(file.getvalue().encode(), separator, len(cells), 1, ["NA"])
    assert found.spellings == list(map(naive_spelling, cells))
    assert found.gaps == ["NA"] * ("NA" in cells)
    assert found.row_per_line == ("\n" not in "".join(cells))


@pytest.mark.parametrize("text", [b"1,2\n3\n", b"1,2,3\n", b'"1,2\n', b'"\n'])
def test_uneven_rows_have_no_spellings(text):
    assert tables.survey(text, ",", 2, 10, []).spellings == []


def test_text_must_end_a_line():
    with pytest.raises(ValueError, match="line end"):
        tables.survey(b"1,2", ",", 2, 10, [])


@settings(max_examples=500)
@given(st.lists(texts).map("".join))
def test_searches_agree_with_their_patterns(text):
    code = re.search(r'(^|[;\n "])(0[\dx]|\d{16})|-\d{16}', text)
    assert tables.may_hold_codes(text.encode(), ";") == bool(code)
    assert tables.pads_cells(text.encode(), ";") == bool(re.search("(^|[;\n]) ", text))
