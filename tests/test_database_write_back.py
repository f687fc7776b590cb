"""--write-back stores the value that it was given in the row that was meant, or else nothing."""

import pytest

servers = pytest.mark.servers


def save(keyway, database, records, options="--on k", **expected):
    line = f"enrich --dynamic upsert --write-back --table t {options} --db"
    return keyway(line, database.address, stdin=records, **expected)


@pytest.fixture(params=["sqlite", pytest.param("odbc-sqlite", marks=servers)])
def any_sqlite(request, new_database):
    return new_database(request.param)


@pytest.mark.parametrize("policy", ["replace", "ignore"])
@pytest.mark.parametrize("record", ["b,1", "c,1"])
def test_a_conflict_loses_no_row(keyway, any_sqlite, policy, record):
    any_sqlite.run(
        f"create table t(k text, v int unique on conflict {policy}); insert into t values ('a',1), ('b',2)"
    )
    save(keyway, any_sqlite, f"k,v\n{record}\n", status=1).says("UNIQUE")
    assert any_sqlite.run("select * from t") == "a\t1\nb\t2\n"


def test_a_row_that_is_turned_away_is_noticed(keyway, sqlite):
    sqlite.run(
        "create table t(k text);"
        "create trigger no before insert on t when new.k = 'b' begin select raise(ignore); end"
    )
    save(keyway, sqlite, "k\na\nb\n", status=1).says("2 rows stored 1")
    assert not sqlite.run("select * from t")


@servers
def test_mysql_tells_a_row_not_found_from_one_not_changed(keyway, mariadb):
    mariadb.run("create table t(k float, id int, v char(3)); insert into t values (0.1, 1, 'a')")
    save(keyway, mariadb, "k,v\n0.1,b\n", status=1).says("met 0")
    save(keyway, mariadb, "id,v\n1,a \n", "--on id --set v:bytes")
    assert mariadb.run("select v from t") == "a\n"


def test_floating_point_rounds_nothing(keyway, database):
    single = {"sqlite": "decimal(20,2)", "postgresql": "real", "mysql": "float"}[database.dialect]
    database.run(f"create table t(k integer, s {single}, d double precision)")
    long = "12345678901234567.89" if database.dialect == "sqlite" else "0.123456789123"
    for values in f"{long},", ",9007199254740993", ",0.1234567890123456789":
        save(keyway, database, f"k,s,d\n1,{values}\n", status=1).says("would round it")
    save(keyway, database, "k,s,d\n1,0.10,1e3\n2,-100,0.123456789123\n")
    assert database.run("select k from t where abs(d - 0.123456789123) < 1e-16 and s = -100") == "2\n"


def test_a_boolean_is_stored_as_one(keyway, database):
    database.run(f"create table t(k integer, b {'bit(1)' if database.dialect == 'mysql' else 'boolean'})")
    save(keyway, database, "k,b\n1,maybe\n", status=1).says("'maybe'", "true and false")
    save(keyway, database, "k,b\n1,no\n2,TRUE\n3,\n4,1\n5,false\n")
    assert database.run("select k from t where b = true order by k").split() == ["2", "4"]
    assert database.run("select k from t where b = false order by k").split() == ["1", "5"]


@pytest.mark.parametrize("mark", [" ", "T"])
def test_sqlite_spells_a_time_as_its_others(keyway, any_sqlite, mark):
    any_sqlite.run(
        f"create table t(k int, at datetime); insert into t values (1, '2024-01-31{mark}10:00:00')"
    )
    save(keyway, any_sqlite, "k,at\n2,2024-02-01 09:00\n")
    assert any_sqlite.run("select at from t where k = 2") == f"2024-02-01{mark}09:00:00\n"


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("char(4)", {"a   ": "a", "b": "b"}),
        ("boolean", {"t": "true", "0": "false"}),
        ("date", {"2024-01-31": "2024-01-31", "2024-02-01 00:00:00": "2024-02-01"}),
        (
            "datetime",
            {f"2024-01-31 10:00:00{end}": f"2024-01-31T10:00:00{end}" for end in ("", ".99990", ".99991")},
        ),
        ("timestamp", {"2024-01-01 00:30:00.50+01:00": "2023-12-31T23:30:00.5Z"}),
    ],
)
def test_sqlite_finds_a_row_however_its_key_is_spelt(keyway, any_sqlite, kind, keys):
    rows = ", ".join(f"('{key}', 'old')" for key in keys)
    any_sqlite.run(f"create table t(k {kind}, v text); insert into t values {rows}")
    save(keyway, any_sqlite, "k,v\n" + "".join(f"{key},{i}\n" for i, key in enumerate(keys.values())))
    assert any_sqlite.run("select * from t") == "".join(f"{key}\t{i}\n" for i, key in enumerate(keys))
