"""What a stored table keeps of a message: its header, its values and the way it spells them."""

import sqlite3
from contextlib import closing

import pytest
from test_store import export, load


@pytest.mark.parametrize(
    "message",
    [",k,v\n0,a,1\n1,b,2\n", "Stock,,\nk,v,\na,1,\nb,2, \n", "Stock\n\nk,v\na,1\nb,2\n"],
)
def test_the_header_is_found_beside_an_index_and_under_a_title(keyway, message):
    load(keyway, message)
    assert export(keyway) == "k,v\na,1\nb,2\n"


@pytest.mark.parametrize(
    "message", ["k,,v\na,x,1\nb,y,2\n", "k,v\na,1,x\nb,2,y\n", "Stock,March,\nk,v,w\na,1,2\n"]
)
def test_a_row_is_never_taken_for_the_header(keyway, message):
    load(keyway, message, status=1).blames("standard input", 2)


def test_a_workbook_s_first_row_is_not_taken_for_the_header(keyway):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in [None, "k", "v"], [0, "a", 1], [1, "b", 2]:
        book.active.append(row)
    book.save(keyway.folder / "m.xlsx")
    keyway("table load t m.xlsx")
    assert export(keyway) == "k,v\na,1\nb,2\n"


@pytest.mark.parametrize("cache", ["disk", "preload"])
def test_the_order_of_dates_is_remembered(keyway, cache):
    load(keyway, "day,v\n03/04/2024,a\n", "--dates dmy")
    load(keyway, "day,v\n05/06/2024,b\n", "--key day:date")
    get = f"--table store:t --on day:date --cache {cache}"
    for _ in range(2):
        assert keyway(f"get 2024-04-03 {get}").out == "v\na\n"
        assert keyway(f"get 2024-06-05 {get}").out == "v\nb\n"
    assert keyway(f"get 2024-03-04 {get} --table-dates mdy").out == "v\na\n"


def test_the_decimal_mark_is_remembered_and_copied(keyway):
    load(keyway, "k,v\na,1.200\n", "--decimal comma")
    keyway("table load copy store:t")
    keyway("enrich --table store:copy --on k --dynamic insert --write-back", stdin="k,v\nb,7\n")
    assert keyway("get a --table store:copy --on k --add v:number --to jsonl").out == '{"v":1200}\n'


@pytest.mark.parametrize("option", ["--dates mdy", "--decimal comma"])
def test_a_table_is_read_in_one_way(keyway, option):
    load(keyway, "k\na\n", "--dates dmy")
    load(keyway, "k\nb\n", f"--append {option}", status=1).says(f"store:NAME {option}")
    assert keyway(f"table load t store:t {option}").out.endswith("version 2\n")
    load(keyway, "k\nb\n", f"--append {option}")
    assert export(keyway) == "k\na\nb\n"


def test_a_time_zone_that_would_be_forgotten_is_refused(keyway):
    message = "at\n2024-03-01T10:00:00\n"
    load(keyway, message, "--timezone Europe/Paris", status=2).says("--table-timezone")
    load(keyway, message, "--timezone Europe/Paris --key at:date")


def test_an_empty_row_survives_export_and_load(keyway):
    load(keyway, 'k\na\n""\nb\n')
    assert load(keyway, export(keyway)).out == "added 0, removed 0, kept 3, version 1\n"


def load_typed(keyway):
    with closing(sqlite3.connect(keyway.folder / "a.db")) as database:
        database.executescript(
            "CREATE TABLE a(id INTEGER, day DATE, v TEXT); INSERT INTO a VALUES (7, '2024-03-01', 'old')"
        )
    keyway("table load t --db sqlite:a.db --table a")


@pytest.mark.parametrize(
    ("options", "removed"),
    [("--key id", 1), ("--key day", 1), ("--criteria id=7.0", 1), ("--key id:text", 0)],
)
def test_keys_and_criteria_compare_as_the_stored_type(keyway, options, removed):
    load_typed(keyway)
    assert f"added 1, removed {removed}," in load(keyway, "id,day,v\n007,2024/03/01,new\n", options).out


@pytest.mark.parametrize("options", ["--append", "--key v", "--criteria v=new"])
@pytest.mark.parametrize(("values", "blamed"), [("abc,2024-03-02", "'id'"), ("8,soon", "'day'")])
def test_a_value_must_be_of_its_column_s_type(keyway, options, values, blamed):
    load_typed(keyway)
    load(keyway, f"v,id,day\nnew,{values}\n", options, status=1).blames("standard input", 2).says(blamed)
    assert keyway("get 7 --table store:t --on id --add v").out == "v\nold\n"


def test_nulls_and_unselected_rows_need_no_type(keyway):
    load_typed(keyway)
    load(keyway, "id,day,v\nNA,,new\nabc,soon,other\n", "--append --null NA --criteria v=new")
    assert export(keyway) == "id,day,v\n7,2024-03-01,old\n,,new\n"


@pytest.mark.parametrize("options", ["--key k", "--key k,v", "--key k --null NA"])
def test_an_empty_key_is_refused(keyway, options):
    load(keyway, "k,v\na,1\n")
    load(keyway, "k,v\nNA,2\n ,3\n", options, status=1).says("key is empty").blames(
        "standard input", 2 if "NA" in options else 3
    )
    load(keyway, "k,v\nb,2\n,3\n", f"{options} --criteria v=2")
    assert export(keyway) == "k,v\na,1\nb,2\n"


def test_semicolons_put_old_numbers_in_doubt_only_with_a_doubtful_one(keyway):
    line = "get 1.2 --table store:t --on n:number"
    load(keyway, "n,v\n1.200,old\n")
    load(keyway, "n;v\n5;plain\n", "--append")
    assert keyway(line).out == "v\nold\n"
    load(keyway, "n;v\n2.500;doubtful\n", "--append")
    keyway(line, status=1).says("--table-decimal")


@pytest.mark.parametrize("option", ["skip 1", "format csv", "no-header", "delimiter ';'", "sheet s"])
def test_options_for_files_are_refused_for_a_stored_table(keyway, option):
    load(keyway, "k,v\na,1\n")
    keyway(f"get a --table store:t --on k --table-{option}", status=2).says("--table-", "stored table")
    keyway(f"table load u store:t --{option}", status=2).says("stored table")


def test_a_dry_run_runs_no_export(keyway):
    load_typed(keyway)
    before = keyway.read_bytes("a.db")
    line = "table load t --dry-run --db sqlite:a.db --stage . --export-sql"
    keyway(line, "DELETE FROM a WHERE v <> '${stage}'", status=2).says("--dry-run", "--export-sql")
    assert keyway.read_bytes("a.db") == before


def test_options_for_files_are_refused_for_a_database(keyway):
    load_typed(keyway)
    keyway("get 7 --db sqlite:a.db --table a --on id --table-skip 1", status=2).says("a database")
