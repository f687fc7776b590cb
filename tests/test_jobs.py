"""Job files: several steps in one pass."""

import json
import os
import sqlite3

import pytest

FILES = {
    "r.csv": "id,sku\n1,a\n2,b\n3,z\n",
    "products.csv": "sku,cat\na,c1\nb,c2\n",
    "cats.csv": "cat,label\nc1,cups\n",
}
CHAIN = "[{table: products.csv, on: sku}, {table: cats.csv, on: cat}]"
CHAINED = "id,sku,cat,label\n1,a,c1,cups\n2,b,c2,\n3,z,,\n"


def run(keyway, job, line="", files=None, **options):
    for name, content in (FILES | (files or {}) | {"job.yaml": job}).items():
        keyway.write(name, content)
    return keyway(f"run job.yaml {line}", **options)


def steps(keyway, listed, files=None, **options):
    return run(keyway, f"input: r.csv\nsteps: {listed}\n", files=files, **options)


def sqlite_file(keyway, script):
    connection = sqlite3.connect(keyway.folder / "d.db")
    connection.executescript(script)
    return connection


def test_each_step_has_its_figures(keyway):
    result = run(keyway, f"input: r.csv\nsteps: {CHAIN}", "--stats s.json")
    assert result.out == CHAINED
    result.says("step 1, 'products.csv': 3 records, 2 matched", "step 2, 'cats.csv': 3 records, 1 matched")
    stats = json.loads(keyway.read("s.json"))
    assert [(step["name"], step["missed"]) for step in stats["steps"]] == [
        ("products.csv", 1),
        ("cats.csv", 2),
    ]


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_job_is_a_pipe_of_enrich(keyway, extension, threads):
    line = "{0},s{1}\n" if extension == "csv" else '{{"id":{0},"sku":"s{1}"}}\n'
    records = "id,sku\n" * (extension == "csv") + "".join(line.format(i, i % 53) for i in range(3000))
    files = {
        f"r.{extension}": records,
        "products.csv": "sku,cat,n\n" + "".join(f"s{i % 50},c{i % 7},{i}\n" for i in range(70)),
        "cats.csv": 'cat,label,n\nc1,"a,""b",x\nc2,two,y\nc2,again,z\nc3,' + "w" * 300 + ",\n",
    }
    job = f"input: r.{extension}\nsteps: " + CHAIN.replace("}", ", multiple: all}")
    out = run(keyway, job, f"--threads {threads}", files, env={"KEYWAY_CHUNK": 4096}).out
    first = keyway(f"enrich r.{extension} --table products.csv --on sku --multiple all").out
    assert (
        out
        == keyway(f"enrich --format {extension} --table cats.csv --on cat --multiple all", stdin=first).out
    )


def test_paths_are_relative_to_the_job(keyway):
    for name, content in FILES.items():
        keyway.write(f"sub/{name}", content)
    sqlite3.connect(keyway.folder / "sub/d.db").executescript(
        "create table t(cat); insert into t values('c1')"
    )
    keyway.write(
        "sub/job.yaml",
        "connections: {d: 'sqlite:d.db'}\ninput: [r.csv, r.csv]\noutput: {path: out.txt, to: tsv}\nsteps:\n"
        "- {table: products.csv, on: sku, unmatched: one.csv}\n"
        "- {db: d, table: t, on: cat, unmatched: two.csv}\n",
    )
    keyway("run sub/job.yaml")
    assert keyway.read("sub/out.txt") == "id\tsku\tcat\n" + "1\ta\tc1\n" * 2
    assert keyway.read("sub/one.csv") == "id,sku\n" + "3,z\n" * 2
    assert keyway.read("sub/two.csv") == "id,sku\n" + "2,b\n" * 2


def test_a_failed_step_leaves_no_file(keyway):
    job = "input: r.csv\noutput: o.csv\nsteps:\n- {table: products.csv, on: sku, unmatched: u.csv}\n"
    run(keyway, job + "- {table: cats.csv, on: cat, missing: error}\n", status=1).blames("r.csv", 3)
    assert keyway.files() == sorted([*FILES, "job.yaml"])


def test_scalars_are_text_and_anchors_merge(keyway):
    listed = "[&a {table: cats.csv, on: sku=cat, default: 007}, {<<: *a, default: NO, match-empty: false}]"
    assert steps(keyway, listed).out.startswith("id,sku,label,label_2\n1,a,007,NO\n")


def test_the_header_is_found_without_added_names(keyway):
    files = {"r.csv": "Report,May\n" + FILES["r.csv"]}
    assert steps(keyway, CHAIN, files).out == "Report,May\n" + CHAINED


@pytest.mark.parametrize(
    ("name", "records", "expected"),
    [
        ("r.csv", "sku\na\nb\n", "sku,cat\na,cups\nb,c2\n"),
        ("r.jsonl", '{"sku":"a"}\n{"sku":"b"}\n', '{"sku":"a","cat":"cups"}\n{"sku":"b","cat":"c2"}\n'),
    ],
)
def test_existing_on_an_added_column(keyway, name, records, expected):
    listed = CHAIN.replace("on: cat", "on: cat, add: cat=label, existing: replace")
    assert run(keyway, f"input: {name}\nsteps: {listed}", files={name: records}).out == expected


def test_a_fixed_column_is_as_wide_as_what_replaces_it(keyway):
    listed = CHAIN.replace("on: cat", "on: cat, add: cat=label, existing: replace")
    job = f"input: {{path: r.txt, layout: 'sku:1-1'}}\nsteps: {listed}"
    assert run(keyway, job, files={"r.txt": "a\nb\n"}).out == "acups\nbc2  \n"


def test_an_added_value_is_read_as_its_table_spells_it(keyway):
    files = {
        "r.csv": "sku\na\n",
        "products.csv": "sku;day;kg\na;03/04/2024;1.200\nb;25/04/2024;2,5\n",
        "days.csv": "day,month\n2024-04-03,april\n2024-03-04,march\n",
        "weights.csv": "kg,size\n1200,big\n1.2,small\n",
    }
    listed = (
        "[{table: products.csv, on: sku, table-decimal: comma}, "
        "{table: days.csv, on: 'day:date'}, {table: weights.csv, on: 'kg:number'}]"
    )
    assert steps(keyway, listed, files).out.endswith("a,03/04/2024,1.200,april,big\n")
    steps(keyway, listed.replace(", table-decimal: comma", ""), files, status=1).says("`table-decimal")
    files["products.csv"] = "sku;day;kg\na;03/04/2024;1\n"
    steps(keyway, listed, files, status=1).says("`table-dates: dmy`")


def test_standard_input_serves_two_steps(keyway):
    listed = "[{table: '-', on: sku, add: cat}, {table: '-', on: cat, add: first=sku, where: sku=a}]"
    out = steps(keyway, listed, stdin=FILES["products.csv"]).out
    assert out == "id,sku,cat,first\n1,a,c1,a\n2,b,c2,\n3,z,,\n"


def test_a_database_table_used_twice_runs_its_sql_once(keyway):
    connection = sqlite_file(
        keyway, "create table t(sku, v); insert into t values('a',1),('b',2); create table l(x)"
    )
    listed = (
        "[&t {db: 'sqlite:d.db', table: t, on: sku, where: v=1, pre-sql: insert into l values(1), "
        "post-sql: insert into l values(2)}, {<<: *t, where: v=2}]"
    )
    assert steps(keyway, listed).out == "id,sku,v,v_2\n1,a,1,\n2,b,,2\n3,z,,\n"
    assert connection.execute("select x from l").fetchall() == [(1,), (2,)]


def test_the_precedence_of_parameters(keyway):
    job = "params: {a: '${env:A}', b: no, c: no, d: no}\ninput: r.csv\n"
    job += "steps: [{table: cats.csv, on: sku=cat, default: '${a} ${b} ${c} ${d} $${e}'}]"
    file = "\ufeff[job]\r\nc = own\r\n[other]\r\nb=x\r\n[Global]\r\n# note\r\n$$b=global\r\nc=x\r\nd=x"
    out = run(keyway, job, "--params p.txt --param d=given", {"p.txt": file}, env={"A": "env"}).out
    assert "1,a,env global own given ${e}\n" in out
    run(keyway, job, "--param a=1 --param dd=1", status=2).says("'dd'", "does not use")


@pytest.mark.parametrize("value", ["=x", "7:number", '"x"', "x' or ''='", ">5", "a, b: {c}", "${v}", "x\\"])
@pytest.mark.parametrize(
    "source", ["table: t, where: 'v=${v}'", "query: 'select * from t where v = ${v} -- ${v}'"]
)
def test_a_parameter_is_only_a_value(keyway, source, value):
    with sqlite_file(
        keyway, "create table t(sku text, v text); insert into t values('b','x'),('z','7')"
    ) as table:
        table.execute("insert into t values('a', ?)", [value])
    job = f"input: r.csv\nsteps: [{{db: 'sqlite:d.db', {source}, on: sku, add: [], missing: drop}}]"
    keyway.write("r.csv", FILES["r.csv"])
    keyway.write("job.yaml", job)
    assert keyway("run job.yaml --param", f"v={value}").out == "id,sku\n1,a\n"


@pytest.mark.parametrize(
    ("step", "column", "words"),
    [
        ("{table: cats.csv, onn: cat}", 21, ["'onn'", "did you mean 'on'"]),
        ("{table: cats.csv, on: sku=kat}", 25, ["'kat'", "'cat'"]),
        ("{table: cats.csv, on: skew=cat}", 25, ["'skew'", "'sku'"]),
        ("{table: cats.csv, on: a, on: b}", 28, ["second time"]),
        ("{table: cats.csv, on: a,b}", 27, ["comma"]),
        ("{table: cats.csv, on: '${colum}'}", 25, ["'colum'", "did you mean 'column'"]),
        ("{table: cats.csv, on: 'sku${column}'}", 25, ["stands for a column's name"]),
        ("{table: cats.csv, strict: yes}", 29, ["true or false"]),
        ("{table: cats.csv, multiple: frist}", 31, ["did you mean 'first'"]),
        ("{table: cats.csv, delimiter: x}", 21, ["table-delimiter"]),
        ("{table: [a, b]}", 11, ["one value"]),
        ("{table: 'TABLE:zone', on: a}", 11, ["did you mean 'zones'"]),
        ("{post-sql: \"select '${column}'\", db: 'sqlite:d.db'}", 14, ["inside quotes"]),
        ("{table: cats.csv, on: [a}", 27, ["expected"]),
    ],
)
@pytest.mark.parametrize("line", ["", "--check"])
def test_a_mistake_has_its_place(keyway, step, column, words, line):
    job = f"params: {{column: '>cat'}}\ntables: {{zones: a}}\ninput: r.csv\nsteps:\n- {step}\n"
    result = run(keyway, job, line, status=2).says(f"job.yaml, line 5, column {column}:", step, *words)
    assert result.out == ""


@pytest.mark.parametrize(
    "job",
    [
        "steps: [{db: 'postgresql://u:hunter2@127.0.0.1/d', tabel: t}]",
        "steps: [{db: odbc:DSN=x;PWD=a,hunter2, table: t}]",
        "steps: [{db: 'odbc:DSN=x;PWD=\n  hunter2', tabel: t}]",
        "steps:\n- db: 'postgresql://u:a'hunter2@127.0.0.1/d'",
        "params:\n  p: 'hunter2",
        "params: {p: hunter2, p: hunter2}",
        "connections:\n  w: {user: u, key: hunter2}",
    ],
)
def test_no_password_is_shown(keyway, job):
    assert "hunter2" not in run(keyway, job, status=2).says("job.yaml, line").err


def test_the_limits(keyway):
    run(keyway, "steps: " + "[" * 100_000, status=2).says("limit of 32")
    laughs = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(30))
    run(keyway, laughs, status=2).says("aliases", "limit")
    run(keyway, "steps: &a [*a]", status=2).says("alias")
    steps(keyway, "[" + "{table: cats.csv, on: sku=cat}," * 65 + "]", status=2).says("64")


def test_check_changes_nothing(keyway):
    connection = sqlite_file(keyway, "create table t(sku); insert into t values('a')")
    job = "input: r.csv\noutput: o.csv\n"
    job += "steps: [{db: 'sqlite:d.db', table: t, on: sku, post-sql: delete from t}]"
    run(keyway, job, "--check").says("no mistake found in 1 step")
    run(keyway, job.replace("post", "pre"), "--check").says("not every column was checked")
    assert "o.csv" not in keyway.files()
    assert connection.execute("select * from t").fetchall() == [("a",)]


@pytest.mark.parametrize(
    ("outputs", "status", "words"),
    [
        ("input: r.csv\noutput: absent/o.csv", 1, "folder exists"),
        ("output: absent/o.csv", 1, "folder exists"),
        ("routes: {A: absent/o.csv}", 1, "folder exists"),
        ("input: r.csv\noutput: products.csv", 2, "is the table"),
        ("input: r.csv\noutput: job.yaml", 2, "the job file"),
        ("input: r.csv\noutput: o.csv\nroutes: {A: o.csv}", 2, "the same file"),
        ("input: r.csv\noutput: o.parquet", 2, ".parquet"),
        ("input: r.csv\noutput: {path: o.txt, to: fixed}", 2, "layout"),
    ],
)
def test_check_finds_what_is_wrong_with_an_output(keyway, outputs, status, words):
    job = f"{outputs}\nsteps: {CHAIN}"
    checked = run(keyway, job, "--check", status=status).says(words)
    assert checked.err == run(keyway, job, stdin=FILES["r.csv"], status=status).err


def test_a_check_passes_over_a_database_that_earlier_sql_makes(keyway):
    sqlite_file(keyway, "create table t(sku, v); insert into t values('a',1)")
    first = "{db: 'sqlite:d.db', table: t, on: sku, pre-sql: \"vacuum into 'new.db'\"}"
    job = f"input: r.csv\nsteps: [{first}, {{db: 'sqlite:new.db', table: t, on: sku}}]"
    run(keyway, job, "--check").says("depends on SQL")
    assert "1,a,1,1\n" in run(keyway, job).out


SQL_STEP = "{db: 'sqlite:d.db', table: t, on: sku, pre-sql: select 1}"
SAVING_STEP = "{table: products.csv, on: sku, dynamic: insert, write-back: true}"


@pytest.mark.parametrize(
    ("start", "first"),
    [
        ("input: r.csv", "{rules: none.rules}"),
        ("input: r.csv", SQL_STEP),
        ("input: r.csv", "{table: '-', on: sku}"),
        ("input: '-'", "{rules: none.rules}"),
    ],
)
@pytest.mark.parametrize(
    ("step", "rest", "words"),
    [
        ("{table: products.csv, on: sku}", "output: products.csv", "is the table"),
        ("{db: 'sqlite:d.db', table: t, on: sku}", "output: d.db", "a database"),
        ("{rules: a.rules}", "output: a.rules", "a rule file"),
        ("{rules: a.rules}", "routes: {A: cats.csv}", "would replace 'cats.csv'"),
        ("{rules: a.rules}, {table: cats.csv, on: sku=cat}", "", "UPDATE changes"),
        (SAVING_STEP + ", {table: products.csv, on: sku}", "", "another step"),
        ("{rules: b.rules}", f"lookups: {{n: {SQL_STEP}}}\noutput: b.rules", "a rule file"),
        ("{rules: none.rules}", "dd: {X: cats.csv}\noutput: cats.csv", "`dd`"),
        ("{rules: none.rules}", "output: o.parquet", ".parquet"),
    ],
)
def test_check_refuses_as_a_run_does_where_columns_are_unknown(keyway, start, first, step, rest, words):
    sqlite_file(keyway, "create table t(sku, n)").close()
    files = {
        "none.rules": "%%v = 1",
        "a.rules": "%%v = LOOKUP('cats.csv', %%sku, 1, ',')\n%%v = UPDATE('cats.csv', %%v)",
        "b.rules": "%%v = CALL('n', %%sku)",
    }
    job = f"{start}\nsteps: [{first}, {step}]\n{rest}"
    checked = run(keyway, job, "--check", files, status=2).says(words)
    assert checked.err == keyway("run job.yaml", stdin=FILES["r.csv"], status=2).err


def test_check_spares_an_input_that_it_does_not_open(keyway):
    sqlite_file(keyway, "create table t(sku)").close()
    run(keyway, f"input: r.csv\nsteps: [{SQL_STEP}]\nstats: r.csv", "--check", status=2).says(
        "replace 'r.csv'"
    )
    run(keyway, f"input: r.csv\nsteps: [{SQL_STEP}]\noutput: r.csv", "--check").says("no mistake")


@pytest.mark.parametrize(("records", "table"), [("fifo", "products.csv"), ("r.csv", "fifo")])
def test_check_reads_no_named_pipe(keyway, records, table):
    os.mkfifo(keyway.folder / "fifo")
    run(keyway, f"input: {records}\nsteps: [{{table: {table}, on: sku}}]", "--check").says("through a pipe")


@pytest.mark.parametrize("output", ["r.csv", "o.xlsx", "o.json.gz", "fifo"])
def test_check_opens_no_output(keyway, output):
    os.mkfifo(keyway.folder / "fifo")
    assert run(keyway, f"input: r.csv\noutput: {output}\nsteps: {CHAIN}", "--check").out == ""
    assert keyway.files() == sorted([*FILES, "fifo", "job.yaml"]) and keyway.read("r.csv") == FILES["r.csv"]


@pytest.mark.parametrize(
    ("step", "status", "words"),
    [
        ("{table: twice.csv, on: sku}", 1, ["`multiple: first`, last", "'--on' and 'it's --add'"]),
        ("{table: cats.csv, on: sku=cat, strict: true}", 2, ["`strict`", "`as-of`"]),
        ("{table: cats.csv, on: sku=cat, missing: x}", 2, ["`missing`"]),
        ("{table: cats.csv, on: sku=cat, memory: x}", 2, ["memory"]),
    ],
)
def test_messages_spell_options_as_the_job_does(keyway, step, status, words):
    files = {"twice.csv": "sku,v\na,--on\na,it's --add\n"}
    steps(keyway, f"[{step}]", files, status=status).says(*words)


def test_two_steps_cannot_update_one_file(keyway):
    files = {"f.txt": "a1\n", "u.rules": "%%r = LOOKUP('f.txt', %%sku, 1, 1)\nUPDATE('f.txt', 'a2')\n"}
    steps(keyway, "[{rules: u.rules}, {rules: u.rules}]", files, status=2).says("f.txt", "another step")
    assert keyway.read("f.txt") == "a1\n"


def test_named_lookups_that_nothing_calls_read_no_rows(keyway):
    lookups = "lookups: {a: {table: bad.csv, on: k}, b: {table: bad.csv, on: v}}"
    files = {"bad.csv": "k,v\na,1\nb,2,too many\n"}
    assert run(keyway, f"input: r.csv\n{lookups}\nsteps: {CHAIN}", files=files).out == CHAINED


@pytest.mark.parametrize("cache", ["preload", "demand", "none"])
def test_a_later_step_asks_a_database_with_parameters(keyway, database, cache):
    database.run(
        "create table labels(cat varchar(9), label varchar(9), region varchar(9));"
        "create table log(n integer);"
        "insert into labels values ('c1', 'cups', 'o''k'), ('c1', 'other', 'EU'), ('c2', 'other', 'EU')"
    )
    job = f"""
        connections: {{shop: '${{env:SHOP}}'}}
        input: r.csv
        steps:
        - {{table: products.csv, on: sku}}
        - db: shop
          query: select cat, label from labels where region = ${{region}}
          on: cat:bytes
          cache: {cache}
          post-sql: insert into log values (1)
    """
    assert run(keyway, job, '--param "region=o\'k"', env={"SHOP": database.address}).out == CHAINED
    assert database.run("select count(*) from log") == "1\n"


def test_a_dynamic_step_writes_back_only_if_every_step_succeeds(keyway, database):
    database.run("create table seen(sku varchar(9), id integer); insert into seen values ('a', 9)")
    job = """
        input: r.csv
        steps:
        - {db: '${env:SHOP}', table: seen, on: sku, add: id, dynamic: upsert, write-back: true}
        - {table: products.csv, on: sku, missing: %s}
    """
    env = {"SHOP": database.address}
    run(keyway, job % "error", env=env, status=1)
    assert database.run("select * from seen") == "a\t9\n"
    assert run(keyway, job % "keep", env=env).out == (
        "id,sku,id_2,change,cat\n1,a,1,2,c1\n2,b,2,1,c2\n3,z,3,1,\n"
    )
    assert database.run("select * from seen order by sku") == "a\t1\nb\t2\nz\t3\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_step_sees_what_a_dynamic_step_added(keyway, threads):
    files = {
        "r.csv": "name\n" + "".join(f"n{i % 300}\n" for i in range(900)),
        "ids.csv": "name,id\n",
        "odd.csv": "id,odd\n" + "".join(f"{i},yes\n" for i in range(1, 301, 2)),
    }
    listed = "[{table: ids.csv, on: name, dynamic: insert, generate-key: id}, {table: odd.csv, on: id}]"
    out = run(
        keyway, f"input: r.csv\nsteps: {listed}", f"--threads {threads}", files, env={"KEYWAY_CHUNK": 64}
    ).out
    assert out.splitlines()[1:] == [
        f"n{i % 300},{i % 300 + 1},{int(i < 300)},{'' if i % 2 else 'yes'}" for i in range(900)
    ]


def test_a_disk_index_is_kept_for_each_value_of_a_parameter(keyway):
    sqlite_file(keyway, "create table t(sku, v); insert into t values('a', 'x'), ('a', 'y')")
    step = "{db: 'sqlite:d.db', query: 'select * from t where v = ${v}', on: sku, cache: disk, max-age: 1h}"
    for value in "xyx":
        assert f"1,a,{value}\n" in run(keyway, f"input: r.csv\nsteps: [{step}]", f"--param v={value}").out


def test_steps_that_share_a_json_table_may_add_its_parts(keyway):
    files = {"t.jsonl": '{"sku":"a","size":{"w":1}}\n'}
    out = steps(keyway, "[{table: t.jsonl, on: sku, add: size.w}, {table: t.jsonl, on: sku}]", files).out
    assert out.startswith('id,sku,size.w,size\n1,a,1,"{""w"":1}"\n')


def test_a_job_takes_each_option_of_enrich_by_its_own_name(keyway):
    schema = keyway("run --json-schema").out
    offered = keyway("completion words -- enrich --").out
    names = {line.split("\t")[0].removeprefix("--") for line in offered.splitlines()}
    assert {name for name in names if f'"{name}"' not in schema} == {"help"}
