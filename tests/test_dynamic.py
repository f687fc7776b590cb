"""--dynamic: a seeded comparison with a naive model, and the cases that the model leaves out."""

import json

import pytest
from model import delimited
from seeded import seeds

VALUES = ["", "x", "y", " x", "a,b", 'q"', "two\nlines", "long" * 80]


def model(records, table, mode, options):
    """The records are (k, a, b), the rows (id, k, a, b, shown). Gives the output and the table."""
    rows = [list(row) for row in table]
    visible = {int(row[1]): row for row in rows if row[1] and row[4] == "y"}
    serial = max((int(row[0]) for row in rows), default=0)
    written = []
    for record in records:
        key, a, b = record
        row = visible.get(int(key)) if key else None
        before, change = list(row or [""] * 5), 0
        if key and not row and mode != "update":
            serial += 1
            row = visible[int(key)] = [str(serial) if "--generate-key id" in options else "", key, a, b, "y"]
            rows.append(row)
            change = 1
        elif row and mode != "insert":
            differing = {at: new for at, new in ((2, a), (3, b)) if new.strip() != row[at].strip()}
            if "--keep-if-empty a" in options and not a:
                differing.pop(2, None)
            if differing.keys() - ({3} if "--ignore-changes b" in options else set()):
                change = 2
                for at, new in differing.items():
                    row[at] = new
        shown = before if "--old-values" in options or not row else row
        written.append([*record, shown[0], shown[3], str(change), "true" if row else "false"])
    return written, rows


@pytest.mark.parametrize("mode", ["insert", "update", "upsert"])
def test_agrees_with_the_model(keyway, mode):
    for random in seeds(20, "dynamic", mode):
        keys = random.choice([3, 40, 400])

        def row(number, random=random, keys=keys):
            return [
                random.choice(["", "00"]) + str(number) if number < keys else "",
                *random.choices(VALUES, k=2),
            ]

        numbers = random.sample(range(keys + 1), random.randrange(keys))
        table = [[str(random.randrange(-5, 900)), *row(number), random.choice("yyyn")] for number in numbers]
        records = [row(random.randrange(keys + 1)) for _ in range(random.choice([5, 600]))]
        choices = ["--old-values"] + ["--generate-key id"] * (mode != "update")
        choices += ["--keep-if-empty a", "--ignore-changes b"] * (mode != "insert")
        options = [option for option in choices if random.random() < 0.5]
        written, rows = model(records, table, mode, options)

        head = ["id", "k", "a", "b", "shown"]
        result = keyway.enrich(
            delimited.render([["k", "a", "b"], *records]),
            delimited.render([head, *table]),
            f"--on k:number --where shown=y --add id,held=b --flag found --dynamic {mode} "
            f"{' '.join(options)} --write-back --stats s.json --threads {random.choice([1, 2, 5])}",
            env={"KEYWAY_CHUNK": random.choice([64, 700, 1 << 18])},
        )
        assert result.out == delimited.render([["k", "a", "b", "id", "held", "change", "found"], *written])
        assert keyway.read("t.csv") == delimited.render([head, *rows])
        stats, changes = json.loads(keyway.read("s.json")), [record[5] for record in written]
        assert (stats["inserted"], stats["updated"]) == (changes.count("1"), changes.count("2"))
        assert stats["missed"] == sum(record[6] == "false" for record in written)


def test_saves_nothing_unless_asked(keyway):
    result = keyway.enrich(
        "k,town\na,Rome\nb,Bonn\n", "k,v\na,Oslo\n", "--on k --dynamic upsert --set town=v"
    )
    assert (
        result.says("1 inserted, 1 updated", "not saved").out
        == "k,town,v,change\na,Rome,Rome,2\nb,Bonn,Bonn,1\n"
    )
    assert keyway.read("t.csv") == "k,v\na,Oslo\n"


def test_several_rows_are_never_changed_by_guess(keyway):
    table, line = "k,id,v\na,1,x\na,1,x\nb,2,x\nb,2,y\n", "--on k --add id --dynamic upsert --write-back"
    assert keyway.enrich("k,v\na,x\n", table, line).out == "k,v,id,change\na,x,1,0\n"
    keyway.enrich("k,v\na,z\n", table, line, status=1).blames("t.csv", 2, 3).says("--multiple")
    keyway.enrich("k,v\nb,x\n", table, line, status=1).blames("t.csv", 4, 5)
    keyway.enrich("k,v\na,z\n", table, f"{line} --multiple last")
    assert keyway.read("t.csv") == "k,id,v\na,1,x\na,1,z\nb,2,x\nb,2,y\n"
    keyway.enrich("k,v\nb,z\n", table, f"{line} --order-by 'v desc'")
    assert keyway.read("t.csv") == "k,id,v\na,1,x\na,1,x\nb,2,x\nb,2,z\n"


def test_types_decide_what_is_a_change(keyway):
    records = "k,n,d\na,2.5,31/01/2024\na,3,2024-01-31\nb,x,\nc,007,03/04/2024 10:00:00.50\n"
    line = "--on k --add '' --dynamic upsert --set n:number,d:date --write-back --table-dates mdy"
    keyway.enrich(records, "k,n,d\na,2.50,01/31/2024\n", line, status=1).blames("r.csv", 4).says("--bad-rows")
    result = keyway.enrich(records, "k,n,d\na,2.50,01/31/2024\n", f"{line} --bad-rows bad.csv")
    assert [row[-1] for row in result.out.split("\n")[1:-1]] == ["0", "2", "1"]
    assert keyway.read("t.csv") == "k,n,d\na,3,01/31/2024\nc,007,2024-04-03T10:00:00.5\n"


def test_a_new_key_is_spelt_as_the_table_reads_it(keyway):
    line = "--on k:number --table-decimal comma --dynamic insert --write-back"
    keyway.enrich("k,v\n1.250,a\n07,b\n", "k;v\n1,5;x\n", line)
    assert keyway.read("t.csv") == "k;v\n1,5;x\n1,250;a\n07;b\n"


def test_generated_keys_go_by_the_whole_table(keyway):
    line = "--on k --where s=y --add id --dynamic insert --generate-key id"
    assert keyway.enrich("k,id\na,1\n", "id,k,s\n9,a,n\n12,,y\n", line).out == "k,id,id_2,change\na,1,13,1\n"
    keyway.enrich("k\na\n", "id,k,s\n1,b,y\nA7,c,n\n", line, status=1).blames("t.csv", 3).says("'A7'")


def test_misses_and_existing_columns(keyway):
    records, table = "k,v\na,new\nb,own\n,none\n", "k,v\na,old\n"
    line = "--on k --dynamic upsert --old-values --existing replace --unmatched u.csv"
    assert keyway.enrich(records, table, line).out == "k,v,change\na,old,2\nb,own,1\n"
    assert keyway.read("u.csv") == "k,v\n,none\n"
    line = "--on k --dynamic update --add w=v --default none"
    assert (
        keyway.enrich(records, table, line).out == "k,v,w,change\na,new,new,2\nb,own,none,0\n,none,none,0\n"
    )
    keyway.enrich(records, table, "--on k --dynamic insert --match-empty --write-back")
    assert keyway.read("t.csv") == "k,v\na,old\nb,own\n,none\n"


def test_json_keeps_what_a_record_lacks(keyway):
    keyway.write("t.csv", "id,k,v\n1,a,5\n")
    records = '{"k":"a"}\n{"k":"a","v":"07"}\n{"k":"a","v":null}\n{"k":"b","v":2}\n'
    line = "enrich --format jsonl --table t.csv --on k --add id:number,n=v:number "
    line += "--dynamic upsert --generate-key id"
    added = [
        (row["id"], row["n"], row["change"])
        for row in map(json.loads, keyway(line, stdin=records).out.split())
    ]
    assert added == [(1, 5, 0), (1, 7, 2), (1, None, 2), (2, 2, 1)]


def test_preview_shows_changes_and_saves_none(keyway):
    keyway.write("t.csv", "id,k\n7,a\n")
    line = "preview --table t.csv --on k --dynamic insert --generate-key id --write-back"
    shown = keyway(line, stdin="k\nb\n").out
    assert "change" in shown and " 8 " in shown and "would insert 1" in shown
    assert keyway.read("t.csv") == "id,k\n7,a\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--write-back", "--dynamic"),
        ("--dynamic upsert --on 'v>=v'", "equality"),
        ("--dynamic upsert --multiple all", "--multiple"),
        ("--dynamic upsert --cache demand", "--cache"),
        ("--dynamic update --generate-key v", "insert"),
        ("--dynamic insert --generate-key k", "--on"),
        ("--dynamic insert --generate-key v --set v", "--generate-key"),
        ("--dynamic upsert --set v=k", "--on"),
        ("--dynamic upsert --set v=nope", "nope"),
        ("--dynamic upsert --keep-if-empty w", "no record changes"),
        ("--dynamic update --set k", "nothing to change"),
    ],
)
def test_wrong_usage(keyway, options, words):
    assert not keyway.enrich("k,v\na,1\n", "k,v,w\na,2,3\n", f"--on k {options}", status=2).says(words).out


@pytest.mark.parametrize("records", ["k,q\nb,7\nc,2\n", "k,q\nb,7\nc,\n", "k\na\nc\n"])
def test_a_new_row_must_pass_the_filters(keyway, records):
    line = "--on k --dynamic upsert --where 'q>5' --write-back"
    keyway.enrich(records, "k,q\na,9\n", line, status=1).blames("r.csv", 3).says("'q'", "--where")
    keyway.enrich("k,q\nb,10\n", keyway.read("t.csv"), line)
    assert keyway.read("t.csv") == "k,q\na,9\nb,10\n"
