"""How a database's values are spelt: the same from every driver."""

import csv
import io
import json
import random
import struct
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from seeded import seeds
from servers import DRIVERS
from test_database import enrich

BLIND = {"sqlite": "collate nocase", "postgresql": "collate blind", "mysql": "collate utf8mb4_general_ci"}
BLIND_POSTGRES = "create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"


def literal(value, dialect):
    if value is None:
        return "null"
    text = str(value).replace("'", "''")
    return "'" + (text.replace("\\", "\\\\") if dialect == "mysql" else text) + "'"


def spelt(keyway, database, declaration, *values):
    """The JSON text of each value, when read from a column so declared."""
    rows = ",".join(f"({number}, {value})" for number, value in enumerate(values))
    database.run(
        f"drop table if exists t; create table t(k integer, v {declaration}); insert into t values {rows};"
    )
    records = "k\n" + "".join(f"{number}\n" for number in range(len(values)))
    out = enrich(keyway, database, "--table t --on k --to jsonl", records=records).out
    return [line.partition('"v":')[2][:-1] for line in out.split("\n")[:-1]]


def random_row(source):
    def maybe(value):
        return None if source.random() < 0.15 else value

    moment = datetime(1990, 1, 1) + timedelta(seconds=source.randrange(10**9))
    return (
        maybe("".join(source.choices("aAbB", k=3))),
        maybe(source.choice([0, -1, 2**63 - 1, -(2**63), source.randrange(10**6)])),
        maybe(Decimal(source.randrange(-(10 ** source.randrange(1, 11)), 10**4)).scaleb(-2)),
        maybe(moment.date()),
        maybe(moment + timedelta(milliseconds=source.choice([0, 500, 120]))),
        maybe(source.choice(["x", "x y", "é  ", ""])),
        maybe("".join(source.choices("a'\"\\N\t\n,é€😀 ", k=source.choice([0, 3, 9, 700])))),
    )


def written(row):
    *plain, moment, code, note = row[1:]
    iso = moment and moment.isoformat(timespec="microseconds").rstrip("0").rstrip(".")
    return ["" if value is None else str(value) for value in [*plain, iso, code and code.rstrip(), note]]


@pytest.mark.parametrize("drivers", [DRIVERS[:1], pytest.param(DRIVERS, marks=pytest.mark.servers)])
def test_every_driver_gives_the_same_bytes(keyway, new_database, drivers):
    for source in seeds(2, "drivers"):
        rows = [random_row(source) for _ in range(300)]
        keys = sorted({row[0] for row in rows if row[0]})
        records, outputs = "".join(f"{key}\n" for key in ["k", *keys]), []
        for database in map(new_database, drivers):
            dialect = database.dialect
            source.shuffle(rows)
            values = ",".join("(" + ",".join(literal(value, dialect) for value in row) + ")" for row in rows)
            database.run(
                f"{BLIND_POSTGRES if dialect == 'postgresql' else ''}"
                f"create table t(k varchar(3) {BLIND[dialect]}, n bigint, price decimal(12,2), day date, "
                f"seen {'datetime(3)' if dialect == 'mysql' else 'timestamp'}, code char(5), note text);"
                f"insert into t values {values};"
            )
            lines = (
                "--multiple all",
                "--multiple all --to jsonl",
                "--multiple last --where k~a* --where price<9",
            )
            outputs.append(
                [enrich(keyway, database, f"--table t --on k {line}", records=records).out for line in lines]
            )
            assert outputs[-1] == outputs[0], database.address
        found = list(csv.reader(io.StringIO(outputs[0][0], newline="")))[1:]
        assert sorted(found) == sorted([row[0], *written(row)] for row in rows if row[0])


@pytest.mark.parametrize(
    "driver",
    ["sqlite", *(pytest.param(name, marks=pytest.mark.servers) for name in DRIVERS if "sqlite" not in name)],
)
def test_floats_are_the_shortest_plain_decimals(keyway, new_database, driver):
    source, database = random.Random(1), new_database(driver)
    values = [0.0, 0.1, 0.1 + 0.2, -2.5, 100.0, 1e15, 1e21, 1e23, 1e-7, 2.0**-44, 123456789.12345678]
    values += [source.uniform(-1, 1) * 10 ** source.randrange(-30, 30) for _ in range(200)]
    values += [round(source.uniform(0, 10**6), source.randrange(9)) for _ in range(200)]
    # SQLite reads some decimals a bit off.
    exact = [
        f"ieee754_from_blob(x'{struct.pack('>d', v).hex()}')" if driver == "sqlite" else repr(v)
        for v in values
    ]
    expected = [format(Decimal(repr(value)).normalize(), "f") for value in values]
    assert spelt(keyway, database, "double precision", *exact) == expected
    assert spelt(keyway, database, "float4", "0.1", "1234567", "1e-10") == ["0.1", "1234567", "0.0000000001"]


def test_booleans_and_binary(keyway, database):
    boolean, binary, value = {
        "sqlite": ("boolean", "blob", "x'{}'"),
        "postgresql": ("boolean", "bytea", "'\\x{}'"),
        "mysql": ("bit(1)", "longblob", "x'{}'"),
    }[database.dialect]
    assert spelt(keyway, database, boolean, "true", "false", "null") == ["true", "false", "null"]
    digits = ["00ff5c", "", "80" * 70_000]
    assert spelt(keyway, database, binary, *map(value.format, digits)) == [f'"{text}"' for text in digits]


def test_json_keeps_its_type(keyway, database):
    if database.dialect != "sqlite" and database.address.startswith("odbc:"):  # which calls it text
        assert spelt(keyway, database, "json", "'[1]'") == ['"[1]"']
        return
    values = '\'{"a":\n [1, "x y"]}\'', "'\"\\u00e9\"'", "'true'", "'null'", "'7'"
    assert spelt(keyway, database, "json", *values) == ['{"a":[1,"x y"]}', '"é"', "true", "null", "7"]


def test_long_values_come_whole(keyway, database):
    texts = ["é" * size for size in (1, 255, 256, 257, 0, 40_000, 2, 300_000)] + ["x"] * 1500 + ["y" * 600]
    declaration = "longtext" if database.dialect == "mysql" else "text"
    assert spelt(keyway, database, declaration, *(f"'{text}'" for text in texts)) == [
        f'"{text}"' for text in texts
    ]


@pytest.mark.parametrize(
    "driver",
    ["sqlite", *(pytest.param(name, marks=pytest.mark.servers) for name in ["postgres", "odbc-postgres"])],
)
def test_instants_are_written_in_utc(keyway, new_database, driver):
    values = "'2024-03-01 01:00:00.250+05:30'", "'2023-12-31 23:00:00-02'", "'2023-12-31 23:00:00Z'"
    assert list(map(json.loads, spelt(keyway, new_database(driver), "timestamptz", *values))) == [
        "2024-02-29T19:30:00.25Z",
        "2024-01-01T01:00:00Z",
        "2023-12-31T23:00:00Z",
    ]


@pytest.mark.servers
@pytest.mark.parametrize("driver", ["postgres", "odbc-postgres"])
def test_postgresql_types(keyway, new_database, driver):
    database, long = new_database(driver), "1" * 200 + ".50"
    assert spelt(keyway, database, "numeric", long, "'NaN'", "-0.010") == [long, "null", "-0.010"]
    assert spelt(keyway, database, "float8", "'NaN'", "'-Infinity'") == ["null", '"-Infinity"']
    assert spelt(keyway, database, "jsonb", "'[1, {}]'") == [
        "[1,{}]" if driver == "postgres" else '"[1, {}]"'
    ]
    assert spelt(keyway, database, "int[]", "'{1,2}'") == ['"{1,2}"']
    assert spelt(keyway, database, "date", "'infinity'", "'0044-03-15 BC'") == [
        '"infinity"',
        '"0044-03-15 BC"',
    ]
    uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    assert spelt(keyway, database, "uuid", f"'{uuid}'") == [f'"{uuid}"']


def test_what_does_not_fit_an_sqlite_column_stays_text(keyway, sqlite):
    assert spelt(keyway, sqlite, "decimal(5,2)", "1", "1.239", "'n/a'") == ["1.00", "1.239", '"n/a"']
    assert spelt(keyway, sqlite, "json", "'{broken'") == ['"{broken"']
    assert spelt(keyway, sqlite, "datetime", "'2024-01-31 noon'", "5") == ['"2024-01-31 noon"', "5"]


def test_the_schema_gives_a_column_its_type(keyway, database):
    database.run(
        "create table t(n decimal(5,2), day date, v text); insert into t values (7, '2024-01-31', 'x');"
    )
    records = "n,day\n007,31 Jan 2024\n"
    assert enrich(keyway, database, "--table t --on n,day", records=records).out.endswith("2024,x\n")


def test_text_that_is_not_utf8_is_an_error_with_its_place(keyway, sqlite):
    sqlite.run("create table t(k, v); insert into t values ('a', x'ff'), ('b', cast(x'41e9' as text));")
    enrich(keyway, sqlite, "--table t --on k", status=1).says("table 't', row 2, column 'v'", "UTF-8")


@pytest.mark.servers
def test_so_it_is_in_a_postgresql_database_of_no_encoding(keyway, postgres):
    postgres.run("create database bare encoding SQL_ASCII template template0")
    postgres.server.run("create table t as select 'a' as k, E'\\xe9' as v", "bare")
    postgres.address = postgres.server.url("bare")
    enrich(keyway, postgres, "--table t --on k", status=1).says("row 1, column 'v'", "UTF-8")


def test_an_offset_may_carry_a_time_into_another_year(keyway, sqlite):
    times = {
        "0001-01-01 00:00:00+05:30": "0000-12-31T18:30:00Z",
        "1899-12-31 23:00:00-01:00": "1900-01-01T00:00:00Z",
        "2024-03-01 00:00:00+01:00": "2024-02-29T23:00:00Z",
    }
    rows = ", ".join(f"({k}, '{time}')" for k, time in enumerate(times))
    sqlite.run(f"create table t(k int, at timestamp); insert into t values {rows}")
    result = keyway("enrich --table t --on k --db", sqlite.address, stdin="k\n0\n1\n2\n")
    assert result.out == "k,at\n" + "".join(f"{k},{time}\n" for k, time in enumerate(times.values()))
