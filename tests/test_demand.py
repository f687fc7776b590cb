"""--cache demand and none: preload's answer, or a refusal."""

import json
import re
import shlex

import pytest
from seeded import seeds

MODES = ["demand", "none"]
SMALL_CHUNKS = {"KEYWAY_CHUNK": 256}


def enrich(keyway, database, line, records, **options):
    keyway.write("r.csv", records)
    return keyway(f"enrich r.csv --db {shlex.quote(database.address)} --stats s.json {line}", **options)


def stats(keyway):
    return json.loads(keyway.read("s.json"))


def same(keyway, database, line, records, **options):
    """Asserts that every mode writes the same, in one batch and in many, and gives that."""
    expected = enrich(keyway, database, line, records, **options).out
    for mode, env in [
        ("demand", {}),
        ("demand --threads 3", SMALL_CHUNKS),
        ("none --threads 2", SMALL_CHUNKS),
    ]:
        found = enrich(keyway, database, f"{line} --cache {mode}", records, env=env, **options).out
        assert found == expected, (line, mode, env)
    return expected


def insert(rows):
    spelt = (", ".join("null" if cell is None else f"'{cell}'" for cell in row) for row in rows)
    return f"insert into t values ({'), ('.join(spelt)});"


def column(name, values):
    return "\n".join([name, *values, ""])


def numbers(count):
    """The digits multiplied out, since each database has its own way to count."""
    places = range(len(str(count - 1)))
    digits = " union all ".join(f"select {digit} as d" for digit in range(10))
    value = " + ".join(f"{10**place} * p{place}.d" for place in places)
    tables = ", ".join(f"({digits}) p{place}" for place in places)
    return f"(select {value} as n from {tables} where {value} < {count}) numbers"


def case_blind(database):
    if database.dialect == "postgresql":
        database.run(
            "create collation if not exists blind "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
    return {"sqlite": "nocase", "postgresql": "blind", "mysql": "utf8mb4_general_ci"}[database.dialect]


WORDS = ["a", "A", "á", "a ", "ab", "Ab", "b", "7", "07", "", None]
DAYS = ["2024-01-31", "2024-02-29", "2024-03-01", "1999-12-31", None]
QUESTIONS = [
    "--table t --on id --multiple all",
    "--table t --on word:bytes --multiple first",
    "--table t --on word=code:bytes --multiple last --flag found",
    "--table t --on price --multiple list --to jsonl",
    "--table t --on day --order-by 'price desc,word:text' --missing drop",
    "--table t --on id,word:bytes --multiple max --add price,day --default 0",
    "--table t --on id,word:bytes --match-empty --multiple all",
    "--table t --on id --as-of day --direction nearest --multiple min --add word:text",
    "--table t --on id --between price=id..price:number --where 'price>=9' --multiple all",
    "--table t --on day --on 'price<price' --on 'word!=word' --where 'day>2000-01-01' --multiple list",
    "--table t --on id --prefix word --multiple first --existing replace --add price",
    "--table t --on id:bytes --on word~code --table-null b --multiple all",
    "--query 'select word, id, price from t where id > 1' --on word:bytes --multiple all",
    "--query 'select * from t order by serial desc' --on id --multiple first",
]


def test_every_driver_and_mode_writes_the_same_bytes(keyway, database, new_database):
    for random in seeds(1, "demand"):
        ids, prices = [*map(str, range(-1, 8)), None], ["0.00", "2.50", "-2.50", "10.00", "9.99", None]
        pools = [ids, WORDS, [word and word.strip() for word in WORDS], prices, DAYS]
        rows = [[serial, *map(random.choice, pools)] for serial in range(80)]
        pools = [
            [*ids, "007", "7.0", "1e0", "2.5", "99"],
            [*WORDS, "abc"],
            [*prices, "2.5", "1e1", "-0"],
            [*DAYS, "31 Jan 2024", "2024-02-29T00:00", "2024-02-29T10:00"],
        ]
        lines = [",".join(random.choice(pool) or "" for pool in pools) for _ in range(120)]
        records = column("id,word,price,day", lines)
        plain = new_database("sqlite")
        for each in (plain, database):
            each.run("drop table if exists t")
            each.run(
                f"create table t(serial integer, id integer, word varchar(9) collate {case_blind(each)}, "
                f"code char(4), price decimal(6, 2), day date); {insert(rows)}"
            )
            random.shuffle(rows)
        for line in QUESTIONS:
            assert same(keyway, database, line, records) == enrich(keyway, plain, line, records).out, line
            assert stats(keyway)["matched"], line


@pytest.mark.parametrize("kind", ["smallint", "bigint", "decimal(9, 3)", "double precision"])
def test_a_number_is_sought_by_its_value(keyway, database, kind):
    database.run(f"create table t(k {kind}, v text); {insert([(7, 'a'), (1000, 'b'), (0, 'c'), (-30, 'd')])}")
    hits = {"007": "a", "7.0": "a", "+7": "a", "1e3": "b", "1 000": "b", "-0": "c", "-0.3e2": "d"}
    misses = [
        "7.5",
        "0.07",
        "9" * 38,
        "-" + "9" * 38,
        "7." + "0" * 36 + "1",
        "1e900",
        "1e-900",
        "70000",
        "1e19",
    ]
    expected = [f"{key},{value}" for key, value in (hits | dict.fromkeys(misses, "")).items()]
    assert same(keyway, database, "--table t --on k", column("k", [*hits, *misses])) == column(
        "k,v", expected
    )
    for key, value in hits.items():
        assert (
            keyway("get --table t --on k --cache none --db", database.address, "--", key).out
            == f"v\n{value}\n"
        )
    assert (
        same(keyway, database, "--table t --on k:bytes --missing drop", column("k", ["x", "9" * 200_000]))
        == "k,v\n"
    )


def test_numbers_that_no_double_tells_apart(keyway, database):
    keys = [str(2**63 - 1), str(2**63 - 2), str(-(2**63))]
    database.run(f"create table t(k bigint, v text); {insert(zip(keys, 'abc', strict=True))}")
    out = same(keyway, database, "--table t --on k --add v", column("k", [*keys, str(2**63)]))
    assert [line.split(",")[1] for line in out.split()] == ["v", "a", "b", "c", ""]


def test_any_text_is_sought_as_text(keyway, database):
    database.run(
        f"create table t(k varchar(5), v text); {insert([('a', 1), ('{}', 2), ('NULL', 3), ('😀', 4)])}"
    )
    keys = [
        "a",
        "{}",
        "NULL",
        "😀",
        "a\0b",
        "a" * 100_000,
        "x'); drop table t;--",
        "\\",
        '"\\"""',
        "%",
        "?",
        "$1",
    ]
    for some in (keys, [key for key in keys if "\0" not in key]):
        out = same(keyway, database, "--table t --on k:bytes --missing drop", column("k", some))
        assert out == "k,v\na,1\n{},2\nNULL,3\n😀,4\n"


def test_times_are_sought_as_instants(keyway, database):
    kind = "datetime(6)" if database.dialect == "mysql" else "timestamp"
    times = ["2024-03-31 01:30:00", "2024-03-31 03:30:00", "1960-01-01 00:00:00.25", "2024-07-01 00:00:00"]
    database.run(f"create table t(k {kind}, v text); {insert(zip(times, 'abcd', strict=True))}")
    keys = ["2024-03-31T00:30Z", "2024-03-31T07:00+05:30", "1959-12-31T23:00:00.25Z", "1 Jul 2024"]
    line = "--table t --on k --timezone Europe/Paris --missing drop"
    expected = column("k,v", map(",".join, zip(keys, "abcd", strict=True)))
    for odd in [
        "2024-01-01",
        "0001-01-01T00:00+14:00",
        "9999-12-31T23:59-12:00",
        "2024-07-01T00:00:00.000000001",
    ]:
        assert same(keyway, database, line, column("k", [*keys, odd])) == expected
    same(keyway, database, "--table t --on k", "k\n2001-01-01T00:00Z\n", status=1)


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-postgres"])
def test_a_column_of_instants(keyway, new_database, driver):
    database = new_database(driver)
    database.run("create table t(k timestamptz, v text); insert into t values ('2024-01-31 10:00+01', 'a')")
    assert same(keyway, database, "--table t --on k", "k\n2024-01-31T04:00-05:00\n").endswith(",a\n")
    assert same(keyway, database, "--table t --on k --timezone UTC", "k\n2024-01-31 09:00\n").endswith(",a\n")
    same(keyway, database, "--table t --on k", "k\n2001-01-01 09:00\n", status=1)


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-mariadb"])
def test_text_that_the_database_could_not_hold_is_a_miss(keyway, new_database, driver):
    database = new_database(driver)
    if driver == "postgres":
        name = database.address.rpartition("/")[2]
        database.server.run(
            f"drop database {name}; create database {name} encoding latin1 template template0"
        )
    narrow = "collate latin1_german2_ci" * (driver != "postgres")
    database.run(f"create table t(k varchar(5) {narrow}, v text); insert into t values ('é', 'a')")
    assert same(keyway, database, "--table t --on k:bytes", "k\né\n😀\n") == "k,v\né,a\n😀,\n"


def test_a_key_that_is_not_utf8(keyway, database):
    database.run("create table t(k text, v text)")
    line = f"get --table t --on k:bytes --db {shlex.quote(database.address)}"
    keyway(line, "--cache", "demand", "\udcff", status=keyway(line, "\udcff", status=None).status)


def test_dates_in_text_are_read_alike_in_every_batch(keyway, sqlite):
    rows = [(1, "03/04/2024", "a"), (2, "13/04/2024", "b")]
    sqlite.run(f"create table t(k integer, since text, v text); {insert(rows)}")
    line = "--table t --on k --as-of day=since:date --add v"
    assert same(keyway, sqlite, line, "k,day\n1,2024-03-10\n1,2024-04-10\n").split()[1:] == [
        "1,2024-03-10,",
        "1,2024-04-10,a",
    ]
    same(keyway, sqlite, f"{line} --bad-rows bad.csv", "k,day\n3,2024-03-10T00:00Z\n")
    assert stats(keyway)["bad_rows"] == 1


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("line", "words", "mended"),
    [
        ("--on k", ["--on k:bytes"], "--on k:bytes"),
        ("--on n=k:number", ["--on n=k:bytes"], "--on n=k:bytes"),
        ("--on n:text", ["--on n:number"], "--on n:number"),
        ("--on 'n>=n'", ["equality"], "--on 'n>=n' --on k:bytes"),
        ("--on n --on 'k>=v'", ["'v'", "--on", ":number"], "--on n --on 'k>=v:number'"),
        ("--on n --as-of k=v", ["'v'", "--as-of", ":date"], "--on n --as-of k=v:number"),
        ("--on n --order-by v", ["--order-by v:number"], "--on n --order-by v:number"),
        ("--on n --add v --multiple max", ["--add v:number"], "--on n --add v:number --multiple max"),
        ("--on n --where 'v>0'", ["'v'", "--where", ":number"], "--on n --where 'v>0:number'"),
    ],
)
def test_what_could_differ_is_refused(keyway, sqlite, mode, line, words, mended):
    sqlite.run("create table t(k text, n integer, v text); insert into t values ('1', 1, '1')")
    assert (
        enrich(keyway, sqlite, f"--table t {line} --cache {mode}", "k,n\n1,1\n", status=2).says(*words).out
        == ""
    )
    enrich(keyway, sqlite, f"--table t {mended} --cache {mode} --missing error", "k,n\n1,1\n")


def test_a_file_is_refused(keyway):
    keyway.enrich("k\na\n", "k,v\na,1\n", "--on k:bytes --cache demand", status=2).says("database", "t.csv")


def test_fixed_output_needs_widths(keyway, sqlite):
    sqlite.run("create table t(k integer, v text); insert into t values (1, 'a'), (2, 'long')")
    line = "--table t --on k --layout k:1-2"
    enrich(keyway, sqlite, f"{line} --cache demand", "1 \n", status=2).says("--add v:30")
    assert same(keyway, sqlite, f"{line} --add v:3", "1 \n") == "1 a  \n"


def test_rows_that_disagree_stop_the_run_at_the_same_record(keyway, sqlite):
    sqlite.run("create table t(k integer, v text); insert into t values (1, 'a'), (2, 'b'), (2, 'c')")
    records = column("k", ["1"] * 500 + ["2", "1"])
    assert same(keyway, sqlite, "--table t --on k", records, status=1).count("\n") == 501
    enrich(keyway, sqlite, "--table t --on k --cache none", records, status=1).says(
        "two rows have 'b' and 'c'"
    )


def test_hits_and_misses_are_remembered(keyway, database):
    database.run(f"create table t(k integer, v integer); insert into t select n, -n from {numbers(100)}")
    records = column("k", [str(90 + number % 20) for number in range(2000)])
    line = "--table t --on k --trace verbose --cache"
    result = enrich(keyway, database, f"{line} demand", records, env=SMALL_CHUNKS)
    assert (stats(keyway)["queries"], stats(keyway)["table_rows"], stats(keyway)["matched"]) == (1, 10, 1000)
    result.says("WHERE", "fetched 20 keys and 10 rows")
    enrich(keyway, database, f"{line} none", records, env=SMALL_CHUNKS)
    assert stats(keyway)["queries"] > 10 and stats(keyway)["matched"] == 1000


def test_a_long_list_is_split(keyway, database):
    database.run(
        "create table t(a integer, b integer, v integer); create index i on t(a);"
        f"insert into t select n, n % 7, -n from {numbers(9000)}"
    )
    records = column("a,b", [f"{number % 9000},{number % 7}" for number in range(18000)])
    expected = enrich(keyway, database, "--table t --on a,b", records).out
    assert enrich(keyway, database, "--table t --on a,b --cache demand", records).out == expected
    assert stats(keyway)["table_rows"] == 9000 and stats(keyway)["queries"] < 100


@pytest.mark.parametrize(("fan_out", "chunk"), [(1, 64), (150, 1024)])
def test_batches_under_way_together_share_their_keys(keyway, sqlite, fan_out, chunk):
    """Each batch needs keys that the one before it is still fetching. Big answers fill many batches."""
    sqlite.run(
        "create table t(k integer, v text); create index i on t(k);"
        f"insert into t select n % 300, printf('%0200d', n % 300) from {numbers(300 * fan_out)}"
    )
    keys = [number // 10 + number % 7 for number in range(4000)]
    line = "--table t --on k --cache demand --threads 4"
    result = enrich(keyway, sqlite, line, column("k", map(str, keys)), env={"KEYWAY_CHUNK": chunk})
    assert result.out.splitlines()[1:] == [f"{key},{key:0200}" if key < 300 else f"{key}," for key in keys]
    assert stats(keyway)["table_rows"] == 300 * fan_out


def test_a_query_that_fails_ends_the_batches_under_way(keyway, sqlite):
    sqlite.run(
        f"create table r(k integer primary key); insert into r select n from {numbers(4000)};"
        "create view t as select k, iif(k = 2000, abs(-9223372036854775807 - 1), k) as v from r"
    )
    line, keys = "--table t --on k --cache demand --threads 4", [str(key) for key in range(1, 4000)]
    result = enrich(keyway, sqlite, line, column("k", keys), env={"KEYWAY_CHUNK": 64}, status=1)
    result.says("integer overflow")
    written = result.out.splitlines()[1:]
    assert 1900 < len(written) < 2000
    assert written == [f"{key},{key}" for key in keys[: len(written)]]


@pytest.mark.parametrize("memory", ["1M", "22M"])
def test_memory_is_bounded_by_forgetting(keyway, sqlite, memory):
    sqlite.run(
        "create table t(k integer primary key, v text);"
        f"insert into t select n, printf('%0500d', n) from {numbers(10000)}"
    )
    records = column("k", [str(number * 7 % 11000) for number in range(20000)])
    line = f"--table t --on k --threads 2 --memory {memory} --trace verbose"
    expected = enrich(keyway, sqlite, line, records).out
    result = enrich(keyway, sqlite, f"{line} --cache demand", records, env={"KEYWAY_CHUNK": 4096})
    assert result.out == expected
    held, emptied = re.search(r"in ([\d.]+) MB; emptied (\d+)", result.err).groups()
    assert float(held) < 3 and int(emptied) > 1


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-postgres", "odbc-mariadb"])
def test_a_server_that_stops_fails_the_run(keyway, new_database, driver):
    database = new_database(driver)
    database.run("create table t(k integer, v text); insert into t values (1, 'a'), (2, 'b')")
    with keyway.start(
        "enrich --table t --on k --cache demand --unmatched u.csv --db", database.address
    ) as process:
        process.stdin.write(b"k\n1\n")
        assert process.stdout.readline() + process.stdout.readline() == b"k,v\n1,a\n"
        database.server.stop()
        out, err = process.communicate(b"2\n", timeout=30)
    assert (process.returncode, out) == (1, b"")
    assert b"cannot read table 't'" in err
    assert keyway.files() == []
