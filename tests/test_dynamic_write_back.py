"""--write-back to each kind of table, and what happens when something else gets in its way."""

import fcntl
import gzip
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

UPSERT = "--on k --dynamic upsert --write-back"
RECORDS = "k,v\na,new\nz,last\n"


@contextmanager
def paused(keyway, table, records=RECORDS, options=""):
    """A run that has read its table and its first record, and ends with the block. It has `err` by then."""
    head, first, rest = records.split("\n", 2)
    keyway.write("out.csv", "before")
    with keyway.start(f"enrich {UPSERT} -o out.csv --trace data {options}", *table) as process:
        process.stdin.write(f"{head}\n{first}\n".encode())
        for line in process.stderr:
            if line.endswith((b"matched\n", b"missed\n")):
                break
        yield process
        process.err = process.communicate(rest.encode() if process.poll() is None else None)[1].decode()


def assert_refused(keyway, process, words="changed by someone else"):
    assert process.returncode == 1 and words in process.err, process.err
    assert keyway.read("out.csv") == "before"


@pytest.mark.parametrize(
    ("before", "options", "after"),
    [
        ('k,v,w\r\n"b","x",1\r\n"a",old,"2" \r\n', "", 'k,v,w\r\n"b","x",1\r\n"a",new,"2" \r\nz,last,\r\n'),
        (
            '\ufeff\nTitle "\n\nk;v\n#c\na;old\n\n;\n',
            "--table-comment '#'",
            '\ufeff\nTitle "\n\nk;v\n#c\na;new\n\n;\nz;last\n',
        ),
        ('k,v\rb,"1\r\n2\n3"\ra,"o\nld"', "", 'k,v\rb,"1\r\n2\n3"\ra,new\rz,last\r'),
        ("k, w, v\na\nb, 1, 2\n", "", "k, w, v\na, , new\nb, 1, 2\nz, , last\n"),
        ("\ufeffold\ta\n", "--table-columns v,k", "\ufeffnew\ta\nlast\tz\n"),
        ("k,v", "", "k,v\na,new\nz,last\n"),
        ("v,k\nold,a\n", "--table-comment n", 'v,k\n"new",a\nlast,z\n'),
    ],
)
def test_a_file_keeps_its_other_bytes(keyway, before, options, after):
    keyway.enrich(RECORDS, before, f"{UPSERT} {options}")
    assert keyway.read("t.csv") == after


def test_a_file_keeps_its_encoding_compression_mode_and_link(keyway):
    table = keyway.write("real.csv.gz", gzip.compress("k,v\né,ü\na,old\n".encode("utf-16")))
    table.chmod(0o640)
    (keyway.folder / "t.csv.gz").symlink_to("real.csv.gz")
    keyway(f"enrich --table t.csv.gz --table-encoding UTF-16 {UPSERT}", stdin=RECORDS)
    assert gzip.decompress(table.read_bytes()) == "k,v\né,ü\na,new\nz,last\n".encode("utf-16")
    assert table.stat().st_mode & 0o777 == 0o640


def test_a_file_is_not_touched_without_a_net_change(keyway):
    table = keyway.write("t.csv", "k,v\na,old\n")
    inode = table.stat().st_ino
    keyway(f"enrich --table t.csv {UPSERT}", stdin="k,v\na,new\na,old\n")
    assert (table.stat().st_ino, keyway.files()) == (inode, ["t.csv"])


@pytest.mark.parametrize(
    ("records", "options"),
    [
        ("k,v\na,new\n,x\n", "--max-missed 10%"),
        ("k,v\na,new\nb,1,2\n", ""),
        ("k,v\na,€\n", "--table-encoding latin1"),
    ],
)
def test_a_failed_run_saves_nothing(keyway, records, options):
    keyway.enrich(records, "k,v\na,old\n", f"{UPSERT} -o out.csv {options}", status=1)
    assert (keyway.read("t.csv"), keyway.files()) == ("k,v\na,old\n", ["r.csv", "t.csv"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("r.csv --table -", "standard input"),
        ("r.csv --table t.jsonl", "JSON"),
        ("r.csv --table t.xlsx", "workbook"),
        ("r.csv --table https://127.0.0.1:1/t.csv", "URL"),
        ("r.csv --db sqlite:d.db --query 'select 1 as k'", "--query"),
        ("t.csv --table t.csv", "both the input and the table"),
        ("r.csv --table t.csv -o t.csv", "is the table"),
    ],
)
def test_what_cannot_be_saved_is_refused_at_once(keyway, arguments, words):
    for name in "r.csv", "t.csv":
        keyway.write(name, RECORDS)
    assert not keyway(f"enrich {arguments} {UPSERT}", stdin=RECORDS, status=2).says(words).out


def test_a_change_of_content_alone_is_seen(keyway):
    table = keyway.write("t.csv", "k,v\na,old\n")
    before = table.stat()
    with paused(keyway, ["--table", "t.csv"]) as process:
        table.write_text("k,v\na,odd\n")
        os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_refused(keyway, process)
    assert (keyway.read("t.csv"), keyway.files()) == ("k,v\na,odd\n", ["out.csv", "t.csv"])


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_of_two_that_wait_for_the_lock_one_wins(keyway):
    table = keyway.write("t.csv", "k,v\n")
    for name in "ab":
        keyway.write(f"{name}.csv", f"k,v\n{name},1\n")
    with table.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        runs = {name: keyway.start(f"enrich {name}.csv --table t.csv {UPSERT}") for name in "ab"}
        for run in runs.values():
            assert run.stdout.readline() and run.stdout.readline()
        assert keyway.read("t.csv") == "k,v\n"
    for run in runs.values():
        run.communicate()
    [winner] = [name for name, run in runs.items() if run.returncode == 0]
    assert keyway.read("t.csv") == f"k,v\n{winner},1\n"


def test_an_interrupt_saves_nothing_and_says_so(keyway):
    keyway.write("t.csv", "k,v\na,old\n")
    with paused(keyway, ["--table", "t.csv"]) as process:
        process.send_signal(signal.SIGTERM)
        process.wait()
    assert "no file was changed" in process.err
    assert (keyway.read("t.csv"), keyway.files()) == ("k,v\na,old\n", ["out.csv", "t.csv"])


def test_a_stored_table_gets_a_version(keyway):
    keyway("table load t", stdin="k,w,v\nb,1,x\na,2,old\nc,3,y\n")
    keyway(f"enrich --table store:t {UPSERT}", stdin=RECORDS)
    assert keyway("table export t").out == "k,w,v\nb,1,x\na,2,new\nc,3,y\nz,,last\n"
    keyway(f"enrich --table store:t@1 {UPSERT}", stdin=RECORDS, status=2).says("old version")
    with paused(keyway, ["--table", "store:t"], "k,v\na,newer\n") as process:
        keyway("table load t", stdin="k,w,v\nq,1,x\n")
    assert_refused(keyway, process, "version")
    assert keyway("table export t").out == "k,w,v\nq,1,x\n"


def make_table(database):
    database.run(
        "create table t(id integer, k varchar(20), v varchar(40), n decimal(8,2), s varchar(5));"
        "insert into t values (1,'a','old',2.5,'y'), (2,'b ','x',null,'y'), (9,'a','hidden',1.5,'n')"
    )
    return ["--db", database.address, "--table", "t"]


def rows_of(database):
    query = "select id, k, coalesce(v, 'null'), coalesce(cast(n * 100 as integer), -1), s from t order by id"
    return [line.split("\t") for line in database.run(query).splitlines()]


def test_a_database_takes_the_changes(keyway, database):
    table = make_table(database)
    records = 'k,v,n\na,it\'s; --,2.500\nb,,"1,234.5"\nc,new,\nd,,7\nc,newer,\n'
    line = f"enrich {UPSERT} --where s=y --add id --generate-key id --post-sql 'update t set id = id + 100'"
    assert [row[-1] for row in keyway(line, *table, stdin=records).out.split("\n")[1:-1]] == list("22112")
    assert rows_of(database) == [
        ["101", "a", "it's; --", "250", "y"],
        ["102", "b ", "null", "123450", "y"],
        ["109", "a", "hidden", "150", "n"],
        ["110", "c", "newer", "-1", "y"],
        ["111", "d", "null", "700", "y"],
    ]


def test_a_database_takes_many_changes(keyway, database):
    database.run("create table t(k integer primary key, v varchar(9), d date, w integer default 5)")
    table = ["--db", database.address, "--table", "t"]
    for count, value, day in (1500, "x", "13"), (2500, "y", "03"):
        records = "k,v,d\n" + "".join(f"{k},{value * (k % 3)},{day}/04/2024\n" for k in range(count))
        keyway(f"enrich {UPSERT} --dates dmy --set v,d:date --table-dates mdy", *table, stdin=records)
    query = "select count(*), count(v), min(v), min(d), max(d), sum(w) from t"
    assert (
        database.run(query).replace("03.04.2024", "2024-04-03")
        == "2500\t1666\ty\t2024-04-03\t2024-04-03\t12500\n"
    )


@pytest.mark.parametrize(
    "meddling",
    [
        "update t set v = 'theirs' where id = 1",
        "delete from t where id = 1",
        "insert into t values (3, ' z', 'theirs', 1, 'y')",
        "insert into t values (10, 'q', 'theirs', 1, 'n')",
    ],
)
def test_a_database_refuses_whole_after_anothers_change(keyway, database, meddling):
    options = "--where s=y --generate-key id --post-sql 'delete from t'"
    with paused(keyway, make_table(database), options=options) as process:
        database.run(meddling)
        theirs = rows_of(database)
    assert_refused(keyway, process)
    assert rows_of(database) == theirs


def test_a_database_allows_changes_to_other_rows(keyway, database):
    with paused(keyway, make_table(database), options="--where s=y --generate-key id") as process:
        database.run("update t set v = 'theirs' where id = 2")
    assert process.returncode == 0, process.err
    assert [row[2] for row in rows_of(database)] == ["new", "theirs", "hidden", "last"]


def test_a_collation_confuses_no_rows(keyway, database):
    kind = {"sqlite": "text collate nocase", "postgresql": "citext", "mysql": "varchar(9)"}[database.dialect]
    database.run("create extension citext" if kind == "citext" else "select 1")
    database.run(f"create table t(k {kind}, v varchar(9)); insert into t values ('a','1'), ('A','2')")
    refuses = database.dialect == "mysql"
    result = keyway(
        f"enrich {UPSERT} --table t --db", database.address, stdin="k,v\na,3\nA,4\n", status=int(refuses)
    )
    assert ("cannot tell" in result.err) == refuses
    assert database.run("select * from t order by v") == ("a\t1\nA\t2\n" if refuses else "a\t3\nA\t4\n")


def test_one_of_several_rows_is_updated_only_if_it_can_be_told(keyway, database):
    database.run("create table t(k integer, v integer); insert into t values (1,1), (1,2), (2,5), (2,5)")
    line = f"enrich {UPSERT} --multiple max --table t --db"
    keyway(line, database.address, stdin="k,v\n1,3\n")
    keyway(line, database.address, stdin="k,v\n1,4\n2,6\n", status=1).says("cannot tell")
    assert database.run("select v from t order by v").split() == ["1", "3", "5", "5"]


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-mariadb"])
def test_a_change_that_commits_while_the_lock_is_awaited_is_seen(keyway, new_database, driver):
    database = new_database(driver)
    nap, naps = {
        "postgresql": ("pg_sleep(0.7)", "pg_stat_activity where wait_event = 'PgSleep'"),
        "mysql": ("sleep(0.7)", "information_schema.processlist where state = 'User sleep'"),
    }[database.dialect]
    with ThreadPoolExecutor() as pool, paused(keyway, make_table(database), options="--where s=y") as process:
        pool.submit(database.run, f"begin; insert into t values (3,'z','theirs',1,'y'); select {nap}; commit")
        wait_until(lambda: database.run(f"select 1 from {naps}"))
    assert_refused(keyway, process, "has appeared")


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-postgres"])
def test_a_server_that_stops_midway_loses_nothing(keyway, new_database, driver):
    database = new_database(driver)
    table = make_table(database)
    before = rows_of(database)
    database.run(
        "create function nap() returns trigger language plpgsql as "
        "'begin perform pg_sleep(60); return new; end';"
        "create trigger nap before insert on t for each row execute function nap()"
    )
    keyway.write("r.csv", RECORDS)
    with keyway.start(f"enrich r.csv {UPSERT} --where s=y -o out.csv", *table) as process:
        wait_until(lambda: database.run("select 1 from pg_stat_activity where wait_event = 'PgSleep'"))
        database.server.stop()
        assert b"nothing was written back" in process.communicate()[1]
    database.server.start()
    assert (process.returncode, rows_of(database), keyway.files()) == (1, before, ["r.csv"])


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-postgres", "odbc-mariadb"])
def test_a_database_rounds_nothing(keyway, new_database, driver):
    database = new_database(driver)
    free = "numeric" if database.dialect == "postgresql" else "decimal(20,9)"
    database.run(f"create table t(k integer, n decimal(5,1), at timestamp(1) null, free {free})")
    line = f"enrich {UPSERT} --table t --db"
    for records in "k\n1.4\n", "k,n\n1,2.55\n", "k,at\n1,2024-01-31 10:00:00.25\n":
        keyway(line, database.address, stdin=records, status=1).says("would round it")
    keyway(line, database.address, stdin="k,n,at,free\n1,2.500,2024-01-31 10:00:00.50,0.123456789\n")
    assert database.run("select k, n, free from t") == "1\t2.5\t0.123456789\n"
