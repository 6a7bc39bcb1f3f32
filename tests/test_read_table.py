import gzip
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from protosom import read_table
from protosom._tables import decoding

CLEAN = """\
id,site,length,mass,tagged
001,Île,39.1,3750,true
002,Dream,-0.5,4250,false
003,Île,,980,true
004,"Dream, north",1234.5,3325,false
"""
EXPECTED = pd.DataFrame(
    {
        "id": ["001", "002", "003", "004"],
        "site": ["Île", "Dream", "Île", "Dream, north"],
        "length": [39.1, -0.5, np.nan, 1234.5],
        "mass": [3750, 4250, 980, 3325],
        "tagged": [True, False, True, False],
    }
)
SEMICOLONS = EXPECTED.to_csv(sep=";", decimal=",", index=False)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


ROWS = [list(EXPECTED), *EXPECTED.astype(object).replace(np.nan, None).values.tolist()]
FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "unicode text": EXPECTED.to_csv(sep="\t", index=False).encode("utf-16"),
    "bars": EXPECTED.to_csv(sep="|", index=False),
    "spaces": EXPECTED.to_csv(sep=" ", index=False, na_rep="NA").replace("0 ", "0   "),
    "single spaces": EXPECTED.to_csv(sep=" ", index=False, na_rep="NA"),
    "all quoted": EXPECTED.to_csv(index=False, quoting=1),
    "space after commas": CLEAN.replace(",", ", ").replace(",  north", ", north"),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234").replace("3750", "3.750"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("3750", '"3,750"'),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "title": "Birds; a survey, 2024\n\n" + CLEAN,
    "padded title": "Birds,,,,\n,,,,\n" + CLEAN,
    "export details": "# Source: lab\nRows,4\nBy,me\n" + CLEAN,
    "group names": "Where,,Size,Size,Other\n" + CLEAN,
    "empty rows": CLEAN.replace("\n002", "\n\n  \n,,,,\n002") + ",,,,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "separator after data": CLEAN.replace("e\n", "e,\n"),
    "padding": CLEAN.replace("site", " site ").replace("Dream,-", "Dream\0 ,\xa0-"),
    "separate accents": CLEAN.replace("Î", "I\u0302", 1),
    "typographic minus": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-0.5", "(0.5)"),
    "trailing minus": CLEAN.replace("-0.5", "0.5-"),
    "full-width digits": CLEAN.replace("980", "\uff19\uff18\uff10"),
    "units": CLEAN.replace("0,", "0 g,").replace("3325", "3325g"),
    "capitals": CLEAN.replace("true", "TRUE"),
    "gzip": gzip.compress(CLEAN.encode()),
    "parquet": EXPECTED.to_parquet(),
    "workbook": workbook(data=ROWS),
    "workbook with margins": workbook(
        data=[["Birds"], [], *([None, *r] for r in ROWS)]
    ),
    "workbook with notes": workbook(notes=[["Read me"], ["Thanks"]], data=ROWS),
    **{
        f"gap {gap}": CLEAN.replace(",,", f",{gap},")
        for gap in ["NA", "n/a", "NaN", "None", "?", "-", ".", "#DIV/0!", " "]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(read, form):
    assert_frame_equal(read(FORMS[form]), EXPECTED)


@pytest.mark.parametrize("form", ["clean", "gzip", "parquet", "workbook"])
def test_standard_input(monkeypatch, form):
    content = FORMS[form].encode() if form == "clean" else FORMS[form]
    stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(content)))
    monkeypatch.setattr(sys, "stdin", stdin)
    assert_frame_equal(read_table("-"), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Total,,1273.1,12305,\n", "row 6 .'Total'. is taken for a total"),
        (CLEAN + "\nSource: our survey\n", "row 7 .* a note"),
        (CLEAN + "Weighed at dawn\n", "row 6 .* a note"),
        (
            CLEAN.replace("\n", "\n,,mm,g,\n", 1),
            "row 2 is taken for the columns' units",
        ),
        (CLEAN.replace("\n", "\n-,-,-,-,-\n", 1), "row 2 .* units"),
        (CLEAN.replace("\n", "\n,,---,--,\n", 1), "row 2 .* units"),
    ],
)
def test_rows_that_are_not_data_are_skipped_aloud(read, content, message):
    with pytest.warns(UserWarning, match=message):
        assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("content", ["x,y\n-,-\n1,-\n2,5\n", "x\n-\n1\n2\n"])
def test_a_first_row_of_dashes_may_be_gaps(read, content):
    np.testing.assert_array_equal(read(content)["x"], [np.nan, 1, 2])


@pytest.mark.parametrize("foot", ["", "Source: our survey\n"])
@pytest.mark.filterwarnings("ignore:row 60002 .* a note")
def test_large_blocks_keep_their_order(read, monkeypatch, foot):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1 << 20)
    frame = pd.DataFrame({"x": np.arange(60_000) + 0.5, "note": "île\n" * 8 + "z"})
    assert_frame_equal(read(frame.to_csv(index=False) + foot), frame)


def test_a_frame_is_no_path():
    with pytest.raises(TypeError, match="path must name a file, got a DataFrame"):
        read_table(EXPECTED)


def test_total_is_data_where_it_is_a_category(read):
    assert len(read("sex,n\nmale,1\ntotal,3\nmale,2\ntotal,5\n")) == 4


def test_short_rows_are_filled_with_gaps_aloud(read):
    with pytest.warns(UserWarning, match="row 3 has 2 cells, not 3"):
        table = read("a,b,c\n1,2,3\n4,5\n7,8,9\n")
    np.testing.assert_array_equal(table["c"], [3, np.nan, 9])


@pytest.mark.parametrize(
    ("content", "message", "options", "values"),
    [
        (
            "a;x\nu;1,234\nv;5\n",
            "row 2, column 'x'.*`decimal`",
            {"decimal": ","},
            [1.234, 5],
        ),
        ("a;x\nu;1.234\nv;5\n", "1.234 or 1234", {"decimal": ","}, [1234, 5]),
        ('a,x\nu,"1,234"\nv,5\n', "`decimal`", {"decimal": "."}, [1234, 5]),
        (
            "x\n1\n\n2\nlots\n",
            "row 5, column 'x': 'lots'",
            {"missing": ["lots", "2"]},
            [1, np.nan, np.nan],
        ),
        (
            "x\nlots\n1\n2\n",
            "row 2, column 'x'",
            {"categorical": ["X"]},
            ["lots", "1", "2"],
        ),
        ("x\n1 g\n2 g\n3 kg\n", "row 4.*'3 kg'", {"missing": ["3 kg"]}, [1, 2, np.nan]),
        (
            "x\n1\n2\n".encode("utf-16-le"),
            "`encoding`",
            {"encoding": "utf-16le"},
            [1, 2],
        ),
        ("x,17,4\nu,1,2\nv,3,5\n", "row 1 could be", {"header": 1}, ["u", "v"]),
        (
            workbook(a=ROWS, b=[["x", *"yzuvw"], [1] * 6]),
            "`sheet`",
            {"sheet": "b"},
            [1],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_option_that_settles_it(
    read, content, message, options, values
):
    with pytest.raises(ValueError, match=message):
        read(content)
    np.testing.assert_array_equal(read(content, **options)["x"].tolist(), values)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a,x\nu,1.234\nv,5.678\n", [1.234, 5.678]),
        ("x\n1.234\n5.678\n", [1.234, 5.678]),
        ("x\n1,5\n2,25\n", [1.5, 2.25]),
        ("a;x\n0,5;1.234\n1;NaN\n", [1234, np.nan]),
        ("a;x\n0.5;1.234\n1;2\n", [1.234, 2]),
        ('a,x\nu,"$1,200.50"\nv,-$3\n', [1200.5, -3]),
        ("a;x\nu;12,5 %\nv;3 %\n", [12.5, 3]),
        ("x\n0\n1\n2+\n0\n2+\n", ["0", "1", "2+", "0", "2+"]),
        ("x,n\n1st,1\n3rd,2\n3rd,3\n", ["1st", "3rd", "3rd"]),
        ("x,n\nAnn Lee,1\nBob,2\nCy Wu,\n", ["Ann Lee", "Bob", "Cy Wu"]),
        ("My title\n\nx\n1\n2\n", [1, 2]),
        (",0,x\n0,1,2\n1,5,3\n", [2, 3]),
        ("x\nNone\nMild\n", ["None", "Mild"]),
        ("x\nNew York\nLos Angeles\n", ["New York", "Los Angeles"]),
        ("x\n12345678901234567891\n2\n", ["12345678901234567891", "2"]),
        ('a,x\n1,5" pipe\n2,"say ""so"""\n', ['5" pipe', 'say "so"']),
        ('"x" "y"\n"a" 1 2\n"b" 3 5\n', [1, 3]),
        ("# x y\n1 2\n3 5\n", [1, 3]),
        ("x,2019,2020,2021\nu,5,1,7\nv,2,8,3\n", ["u", "v"]),
        (workbook(a=[["x", "y"], [1.234, "0,5"], [2, "1,5"]]), [1.234, 2]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_column_is_read_as_meant(read, content, values):
    np.testing.assert_array_equal(read(content)["x"].tolist(), values)


@pytest.mark.parametrize("word", ["about 3", "3+", "<0.5", "3..", "l"])
def test_one_stray_word_never_makes_categories(read, word):
    with pytest.raises(ValueError, match="row 4, column 'x'"):
        read(f"x\n1\n2\n{word}\n1\n2\n3\n")


def test_numbers_as_names(read):
    assert list(read(",0,1\n0,1.5,2\n1,3.5,1\n")) == ["x0", "0", "1"]
    names = [str(400 + j * j / 10) for j in range(12)]
    assert list(read(",".join(names) + "\n1,5,2,7,1,3,1,5,2,7,1,3" * 2)) == names


def test_a_file_without_a_header_loses_no_row(read):
    with pytest.warns(UserWarning, match="row 1 is taken for data"):
        table = read("5.1,3.5,setosa\n4.9,3.0,setosa\n")
    assert table["x0"].tolist() == [5.1, 4.9]


def test_names_are_made_distinct(read):
    assert list(read(",a,a,a.1\n1,2,3,4\n")) == ["x0", "a", "a.2", "a.1"]


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "i2", "?"])
def test_arrays(read, dtype):
    array = np.asfortranarray(np.arange(6).reshape(3, 2).astype(dtype))
    for content in npy(array), gzip.compress(npy(array)):
        table = read(content)
        assert list(table) == ["x0", "x1"]
        assert table["x0"].dtype == array.dtype.newbyteorder("=")
        np.testing.assert_array_equal(table, array)


def test_parquet_keeps_its_types(read):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["S", "L"], ["S", "L"], ordered=True),
            "country": ["NA", "12"],
            "ok": pd.array([True, None]),
        }
    )
    assert_frame_equal(read(frame.to_parquet()), frame)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (workbook(a=[]), "empty"),
        ("a,b\n", "no rows"),
        (workbook(a=[["a", "b"]]), "no rows"),
        (CLEAN.replace('"', ""), "row 5 has 6 cells, not 5"),
        (CLEAN.replace('north"', "north"), "row 5 opens a quote"),
        (FORMS["gzip"][:-20], "cut short"),
        (FORMS["parquet"][:-20], "cut short"),
        (FORMS["parquet"][:5] + bytes(40) + FORMS["parquet"][45:], "damaged"),
        (FORMS["workbook"][:-200], "not a readable workbook"),
        (npy(np.eye(3))[:-8], "not a readable array"),
        (npy(np.array([[None]])), "not a readable array"),
        (npy(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@given(
    notes=st.lists(st.text('ab,"\n ', max_size=5), min_size=1, max_size=8),
    block=st.integers(20, 200),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_blocks_may_end_anywhere(tmp_path_factory, notes, block, line_end):
    notes = [f"é{note}z" for note in notes] * (250 // len(notes))
    frame = pd.DataFrame({"n": range(len(notes)), "note": notes, "again": notes})
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    frame.to_csv(path, index=False, lineterminator=line_end)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "BLOCK_BYTES", block)
        assert_frame_equal(read_table(path), frame)


@pytest.mark.parametrize("block", [500, 1 << 20])
def test_surprises_far_down_a_column_of_numbers(read, monkeypatch, block):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    top = "x;n\n" + "0.1;7\n" * 500
    table = read(top + "NA;1.234\n1.234;5 000\n")
    np.testing.assert_array_equal(table[-3:], [[0.1, 7], [np.nan, 1.234], [1.234, 5e3]])
    with pytest.raises(ValueError, match="row 502, column 'n': 'few' is not a number"):
        read(top + "1;few\n")
    with pytest.raises(ValueError, match="row 502, column 'x': '1,5' is not a number"):
        read(top + "1,5;1\n")


@pytest.mark.parametrize("block", [500, 1 << 20])
def test_decimal_commas_outlast_a_surprise_far_down(read, monkeypatch, block):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    table = read("x;n\n" + "0,5;1\n1,234;2\n" * 250 + "1.234;3\n")
    assert table["x"].tolist() == [0.5, 1.234] * 250 + [1234]


def test_a_code_may_come_after_many_plain_digits(read):
    table = read("zip,x\n" + "NA,0.5\n75001,0.5\n" * 50 + "01000,0.5\n")
    assert table["zip"].tolist()[-2:] == ["75001", "01000"]


@pytest.mark.parametrize("stray", ["1e3", "2.5", "unknown"])
@pytest.mark.parametrize("row", [0, 50, 51, 250])
def test_one_stray_leaves_codes_as_text(read, stray, row):
    codes = [f"{n:04}" for n in range(300)]
    codes[row] = stray
    table = read("code,x\n" + "".join(f"{code},0.5\n" for code in codes))
    assert table["code"].tolist() == codes


def test_written_gaps_are_not_blank_cells(read):
    table = read(",who,x\nNA,Al,0.5\nNA,NA,NA\n\nNA,Bo,1.5\n")
    assert table.shape == (3, 3)
    table = read("who,x\nAl,0.5\nBo,1.5\nCy van Wu,NA\n")
    assert table["who"].tolist() == ["Al", "Bo", "Cy van Wu"]


def test_long_export_details_are_not_the_table(read):
    details = "Setting,Value\n" + "gain,0.5\n" * 30 + "\n"
    assert read(details + "a,b,c,d,e\n" + "1,5,2,7,1\n" * 100).shape == (100, 5)


@pytest.mark.parametrize(
    ("last", "meant"), [("b", "b"), (" b", "b"), ("e\u0301", "é"), ("NA ", None)]
)
def test_a_long_column_of_distinct_text_is_tidied(read, last, meant):
    names = [f"p{i}" for i in range(21_000)]
    table = read("id,x\n" + "".join(f"{name},0.5\n" for name in [*names, last]))
    assert_frame_equal(table, pd.DataFrame({"id": [*names, meant], "x": 0.5}))


@pytest.mark.parametrize("form", ["clean", "parquet", "workbook"])
def test_the_table_can_be_edited(read, form):
    table = read(FORMS[form])
    table.iloc[0] = table.iloc[1]
    assert table.iloc[0].tolist() == EXPECTED.iloc[1].tolist()


def test_real_tables_are_read_as_pandas_reads_them(reference):
    for name in "gironde", "soybean", "house_votes_84", "china_temp_monthly_mean":
        table = read_table(reference.folder / f"{name}.csv")
        assert_frame_equal(table, reference.table(name), check_dtype=False)


@pytest.mark.parametrize("block_bytes", [1000, decoding.BLOCK_BYTES])
@pytest.mark.parametrize("row", ["{zip},{n},1.5", '{n},"{zip}",1.5', "1,5;{n};{zip}"])
def test_codes_keep_zeros_that_first_come_far_down(read, monkeypatch, row, block_bytes):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block_bytes)
    zips = [f"{code:05}" for code in [*range(35000, 35600), *range(6000, 6050)]]
    header = row.replace("1.5", "x").replace("1,5", "x").format(zip="zip", n="n")
    lines = [header, *(row.format(zip=code, n=n) for n, code in enumerate(zips))]

    table = read("\n".join(lines))

    assert table["zip"].tolist() == zips
    assert table["n"].tolist() == list(range(650))
    assert (table["x"] == 1.5).all()


@pytest.mark.parametrize("cell", ["0x1F", "0X1F"])
def test_hexadecimal_is_no_number_however_far_down(read, cell):
    lines = ["n,x", *(f"{n},1.5" for n in range(600)), f"{cell},1.5", "7,1.5"]
    with pytest.raises(ValueError, match=cell):
        read("\n".join(lines))
