"""Tables from databases: what is read, in which order, and what is run around it."""

import json
import re
import shlex

import pytest

ONE = "create table t(k varchar(9), v integer); insert into t values ('a', 1);"


def enrich(keyway, database, line, *arguments, records="k\na\n", **options):
    return keyway(f"enrich --db {shlex.quote(database.address)} {line}", *arguments, stdin=records, **options)


def statements(result):
    return [line.partition("sql: ")[2] for line in result.err.splitlines() if "sql: " in line]


def test_only_the_needed_columns_are_read_in_one_query(keyway, database):
    database.run("create table t(item_key integer, big text, v text); insert into t values (7, 'x', 'y');")
    line = "--table t --on 'k=Item Key' --add V --trace verbose --stats s.json"
    result = enrich(keyway, database, line, records="k\n007\n8\n")
    assert result.out == "k,v\n007,y\n8,\n"
    [sql] = statements(result)
    assert "item_key" in sql and "big" not in sql
    assert json.loads(keyway.read("s.json"))["queries"] == 1


def test_names_stay_names(keyway, database):
    name = 'x"; drop `table` t; --'
    quote = "`" if database.dialect == "mysql" else '"'
    spelt = quote + name.replace(quote, 2 * quote) + quote
    database.run(f"create table {spelt}(k text, {spelt} text); insert into {spelt} values ('a', 'b');")
    out = enrich(keyway, database, "--on k --to jsonl --table", name).out
    assert json.loads(out) == {"k": "a", name: "b"}


def test_a_schema(keyway, database):
    schema = "main" if database.dialect == "sqlite" else "elsewhere"
    database.run("" if schema == "main" else f"drop schema if exists {schema}; create schema {schema};")
    database.run(f"create table {schema}.t(k text, v text); insert into {schema}.t values ('a', 'b');")
    assert enrich(keyway, database, f"--schema {schema} --table t --on k").out == "k,v\na,b\n"
    enrich(keyway, database, f"--table {schema}.t --on k", status=1).says("--schema")
    database.run(f"drop table {schema}.t")


def test_what_is_missing_is_named(keyway, database):
    database.run("create table t(k text, price text)")
    enrich(keyway, database, "--table absent --on k", status=1).says("absent")
    enrich(keyway, database, "--table t --on k --add prise", status=2).says("prise", "price")
    enrich(keyway, database, "--query 'select k, prise from t' --on k", status=1).says("prise")
    assert enrich(keyway, database, "--table t --on k").out == "k,price\na,\n"


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ("--multiple first", "9"),
        ("--multiple last", "100"),
        ("--multiple list", "9|10|100"),
        ("--multiple max --order-by same", "9"),
        ("--multiple first --on k!=same", "9"),
        ("--multiple last --on k>=same:text", "100"),
    ],
)
def test_a_table_is_taken_as_sorted_by_the_added_columns(keyway, sqlite, options, found):
    sqlite.run("create table t(k text, v integer, same text);")
    sqlite.run("insert into t values ('a', 10, '1'), ('a', null, '1'), ('a', 100, '1'), ('a', 9, '1')")
    assert enrich(keyway, sqlite, f"--table t --on k --add v {options}").out == f"k,v\na,{found}\n"


def test_that_order_is_total_over_a_mixed_column(keyway, sqlite):
    values = ["'x10'", "'x9'", "' x9'", "'7'", "7", "-1.5", "1e300", "''", "null", "x'00'", "'x09'"]
    sqlite.run("create table t(k, v integer); create table u(k, v integer);")
    for table, order in ("t", values), ("u", values[::-1]):
        sqlite.run(f"insert into {table} values " + ",".join(f"('a', {value})" for value in order))
    first, second = (
        enrich(keyway, sqlite, f"--table {t} --on k --multiple all --to jsonl").out for t in "tu"
    )
    assert first == second
    assert [json.loads(line)["v"] for line in first.splitlines()[:3]] == [-1.5, 7, 7]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("select k, v from t order by v desc; -- newest first", "3|2|1"),
        ("select k, v from (select * from t order by v desc limit 9) s where k <> 'order by'", "1|2|3"),
    ],
)
def test_a_query_keeps_its_own_order(keyway, database, query, found):
    database.run(ONE + "insert into t values ('a', 3), ('a', 2);")
    assert enrich(keyway, database, "--on k --multiple list --query", query).out == f"k,v\na,{found}\n"


@pytest.mark.parametrize(
    ("where", "found", "pushed"),
    [
        ("s=on-sale", "1|2", True),
        ("s~*sal?", "1|2|3", True),
        ("s=on-sale:nocase", "1|2|3", False),
        ("s=OK", "4", True),
        ("s=café", "5", False),
        ("s=", "6", False),
        ("s!=on-sale", "3|4|5|6|7", False),
        ("s=100%'", "7", True),
        ("v>5", "6|7", True),
        ("v<2.5", "1|2", True),
        ("v=03", "3", False),
        ("v<99999999999", "1|2|3|4|5|6|7", True),
    ],
)
def test_where_is_pushed_down_only_where_no_row_is_lost(keyway, database, where, found, pushed):
    texts = ["'on-sale'", "'\u00a0on-sale '", "'ON-sale'", "'O\u212a'", "'cafe\u0301'", "null", "'100%'''"]
    rows = ",".join(f"('a', {number}, {text})" for number, text in enumerate(texts, 1))
    database.run(f"create table t(k text, v integer, s varchar(20)); insert into t values {rows};")
    result = enrich(
        keyway, database, "--table t --on k --add v --multiple list --trace verbose --where", where
    )
    assert result.out == f"k,v\na,{found}\n"
    assert ("WHERE" in statements(result)[0]) == pushed


def test_where_finds_what_sqlite_keeps_in_another_type(keyway, sqlite):
    sqlite.run("create table t(k, v, n integer); insert into t values ('a', 1e20, '1,000'), ('a', x'ab', 5);")
    for where, found in ("v=ab", "5"), (f"v={10**20}", '"1,000"'), ("n=1000", '"1,000"'):
        assert enrich(keyway, sqlite, "--table t --on k --add n --where", where).out == f"k,n\na,{found}\n"


def test_post_sql_runs_only_after_success(keyway, database):
    database.run(ONE)
    line = "--table t --on k --missing error --pre-sql 'update t set v = v + 1' --post-sql 'delete from t'"
    enrich(keyway, database, line, records="k\nb\n", status=1)
    assert database.run("select v from t") == "2\n"
    assert enrich(keyway, database, line).out == "k,v\na,3\n"
    assert database.run("select v from t") == ""


def test_preview_runs_neither(keyway, sqlite):
    sqlite.run(ONE)
    line = "preview --table t --on k --pre-sql 'update t set v = 2' --post-sql 'drop table t' --db"
    keyway(line, sqlite.address, stdin="k\na\n")
    assert sqlite.run("select v from t") == "1\n"


def test_a_failed_statement_is_named(keyway, database):
    database.run(ONE)
    line = "--table t --on k --pre-sql 'select 1; delete from absent; delete from t'"
    enrich(keyway, database, line, status=1).says("--pre-sql", "statement 2", "absent")
    assert database.run("select v from t") == "1\n"


SCRIPTS = {
    "sqlite": [
        "create table [a;b](begin, x)",
        "create trigger g after insert on t begin select case when 1 then 2 end; update t set v = v * 2; end",
    ],
    "postgresql": [
        "do $x$ begin perform $$;$$; end $x$",
        "select E'\\';', /* ; /* ; */ ; */ 'a\\'",
        "create function f() returns int begin atomic select 1; select case when true then 2 end; end",
        "update t set v = 2",
    ],
    "mysql": [
        "select '\\';' as `;`",
        "begin not atomic if 1 then update t set v = 2; end if; case when 1 then do 1; end case; end",
    ],
}


def test_scripts_are_split_where_statements_end(keyway, database):
    database.run(ONE)
    parts = [*SCRIPTS[database.dialect], "begin", "insert into t values (';''', 0)", "commit"]
    script = "; -- a; b\n".join(parts) + ";; /* ; */"
    result = enrich(keyway, database, "--table t --on k --trace verbose --pre-sql", script)
    assert result.out == "k,v\na,2\n"
    assert [sql.partition("'***'")[0] for sql in statements(result)[:-1]] == [
        re.split(r"E?'|\$", part)[0] for part in parts
    ]


def test_a_trace_shows_no_quoted_text_of_a_script(keyway, database):
    database.run(ONE)
    result = enrich(keyway, database, "--table t --on k --trace verbose --pre-sql", "select 'it''s hush', 1")
    assert statements(result)[0] == "select '***', 1"


@pytest.mark.parametrize("option", ["--pre-sql", "--post-sql"])
def test_a_transaction_left_open_in_any_way_fails_the_run(keyway, database, option):
    database.run(ONE)
    opener = {"sqlite": "savepoint a", "mysql": "set autocommit = 0", "postgresql": "begin"}[database.dialect]
    line = f"--table t --on k {option}"
    result = enrich(keyway, database, line, f"{opener}; delete from t", status=None)
    assert result.says("transaction", option).status and database.run("select v from t") == "1\n"
    enrich(keyway, database, line, f"{opener}; update t set v = 2; commit")
    assert database.run("select v from t") == "2\n"


def test_a_database_loads_a_stored_table(keyway, database):
    database.run(ONE)
    keyway("table load copy --table t --db", database.address)
    assert keyway("table export copy").out == "k,v\na,1\n"


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("", "--table"),
        ("--table t --query 'select 1'", "--query"),
        ("--schema s --query 'select 1'", "--schema"),
        ("--query 'delete from t; select * from t'", "one statement"),
        ("--query '-- nothing'", "one statement"),
    ],
)
def test_wrong_usage(keyway, sqlite, line, word):
    enrich(keyway, sqlite, f"--on k {line}", status=2).says(word)


def test_a_query_without_columns_is_not_run(keyway, database):
    database.run(ONE)
    enrich(keyway, database, "--on k --query 'drop table t'", status=1).says("no columns")
    assert database.run("select v from t") == "1\n"


@pytest.mark.parametrize("option", ["-o", "--unmatched", "--bad-rows", "--stats"])
@pytest.mark.parametrize("driver", ["sqlite", pytest.param("odbc-sqlite", marks=pytest.mark.servers)])
def test_no_output_replaces_the_database(keyway, new_database, driver, option):
    database, attached = new_database(driver), keyway.write("more.db", "")
    database.run(ONE)
    (keyway.folder / "link").symlink_to(database.address.rpartition("=")[2].removeprefix("sqlite:"))
    line = f"--table t --on k --pre-sql \"attach 'more.db' as more\" {option}"
    for path in "link", attached:
        enrich(keyway, database, line, path, status=2).says("tables would be lost", option)
    assert database.run("select * from t") == "a\t1\n"


@pytest.mark.parametrize("option", ["--pre-sql", "--post-sql"])
@pytest.mark.parametrize("script", ["begin; {}", "begin; commit; BEGIN; savepoint s; {}; rollback to s"])
def test_a_transaction_must_be_ended(keyway, sqlite, option, script):
    sqlite.run(ONE)
    script = script.format("update t set v = 2")
    assert (
        not enrich(keyway, sqlite, f"--table t --on k {option}", script, status=2).says(option, "COMMIT").out
    )


def test_a_transaction_may_span_the_run(keyway, sqlite):
    sqlite.run(ONE)
    enrich(keyway, sqlite, "--table t --on k --pre-sql begin --post-sql 'delete from t; commit'")
    assert sqlite.run("select count(*) from t") == "0\n"


@pytest.mark.parametrize(
    "query",
    [
        "delete from t returning *",
        "with a as (select 1) UPDATE t set v = 2 returning *",
        "with a as (delete from t returning *) select * from a",
    ],
)
def test_a_query_changes_no_rows(keyway, sqlite, query):
    sqlite.run(ONE)
    keyway("preview --on k --db", sqlite.address, "--query", query, stdin="k\na\n", status=2).says(
        "--pre-sql"
    )
    assert sqlite.run("select * from t") == "a\t1\n"


@pytest.mark.servers
@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("\ufeffselect * from t order by v desc", 2),
        ("((select * from t order by v desc)) limit 5", 2),
        ("(select * from t order by v desc) union all (select * from t order by v desc)", 1),
        ("with a as (select (replace(k, 'x', 'y')) k, v from t order by v desc for update) table a", 1),
    ],
)
def test_queries_as_people_write_them(keyway, postgres, query, first):
    postgres.run(ONE + "insert into t values ('a', 2)")
    assert enrich(keyway, postgres, "--on k --multiple first --query", query).out == f"k,v\na,{first}\n"


@pytest.mark.servers
@pytest.mark.parametrize("scanner", ["portable", ""])
def test_escapes_anywhere_in_a_long_copy(keyway, postgres, scanner):
    query = r"select g k, repeat(E'x\t\\N\n', g * g % 1500) a, null b from generate_series(1, 200) g"
    records = "k\n" + "".join(f"{k}\n" for k in range(1, 201))
    line, env = "--on k --to json --query", {"KEYWAY_SIMD": scanner} if scanner else {}
    assert json.loads(enrich(keyway, postgres, line, query, records=records, env=env).out) == [
        {"k": str(k), "a": "x\t\\N\n" * (k * k % 1500), "b": None} for k in range(1, 201)
    ]
