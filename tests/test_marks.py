"""A writer reads 1.200 as the file or the table that it came from spells numbers."""

import openpyxl
import pytest

COPYBOOK = "       01 R.\n           05 K PIC X.\n           05 V PIC 9(4)V9(3).\n"
TABLES = [
    ("t.csv", "k,v\na,1.200\n", "", 1.2),
    ("t.csv", "k;v\na;1.200\n", "", None),
    ("t.csv", "k;v\na;1.200\n", "--decimal point", 1.2),
    ("t.csv", "k,v\na,1.200\n", "--decimal comma", 1200),
]
TABLES += [("store:t", *rest) for _, *rest in TABLES]


def prepare(keyway, table, rows, option):
    keyway.write("t.csv", rows)
    keyway(f"table load t t.csv {option}")
    return f"--table {table} --on k " + (option.replace("--", "--table-") if table == "t.csv" else "")


def last_row(keyway):
    return list(openpyxl.load_workbook(keyway.folder / "o.xlsx").active.values)[-1]


@pytest.mark.parametrize(("table", "rows", "option", "value"), TABLES)
def test_a_workbook(keyway, table, rows, option, value):
    lookup = prepare(keyway, table, rows, option)
    expected = 1.2 if value == 1.2 else "1.200"
    for line in [f"enrich {lookup}", f"get a {lookup}", "table export t", "table diff t"]:
        keyway(f"{line} -o o.xlsx", stdin="k\na\n")
        assert last_row(keyway)[-1] == expected, line


@pytest.mark.parametrize(("table", "rows", "option", "value"), TABLES)
def test_a_typed_field(keyway, table, rows, option, value):
    keyway.write("r.cpy", COPYBOOK)
    line = f"enrich {prepare(keyway, table, rows, option)} --format csv --to fixed --copybook r.cpy"
    result = keyway(line, stdin="k\na\n", status=0 if value else 1)
    if value:
        assert result.out.rstrip() == f"a{round(value * 1000):07}"
    else:
        result.says("--table-decimal")


def test_each_cell_of_a_filled_column_keeps_its_own_marks(keyway):
    keyway.enrich("k,v\na,1.200\n", "k;v\na;2.500\n", "--on k --existing fill -o o.xlsx")
    assert last_row(keyway) == ("a", 1.2)
    keyway.enrich("k,v\na,\n", "k;v\na;2.500\n", "--on k --existing fill -o o.xlsx")
    assert last_row(keyway) == ("a", "2.500")
