"""`keyway get` answers for one key as `enrich` does for a record."""

import pytest
from model import delimited
from model.enrich import Lookup
from scenario import Scenario
from seeded import seeds

TABLE = 'sku,from,price,name\na,2024-01-01,5,"Nut, hex"\na,2024-06-01,6,Nut\n"b,c",2024-01-01,-7,Bolt\n'


@pytest.fixture
def get(keyway):
    keyway.write("t.csv", TABLE)
    return lambda line, status=0: keyway(f"get --table t.csv {line}", status=status)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("b,c --on sku", "from,price,name\n2024-01-01,-7,Bolt\n"),
        ("a 2024-06-01 --on sku,from", "price,name\n6,Nut\n"),
        ("a 2024-03-01 --on sku --as-of from --add name", 'name\n"Nut, hex"\n'),
        ("2024-07-01 a --as-of from --on sku --add cost=price", "cost\n6\n"),
        ("a --on sku --add price --multiple all", "price\n5\n6\n"),
        ("a --on sku --add price --multiple list", "price\n5|6\n"),
        ("A --on sku:nocase --add sku,price --multiple max", "sku,price\na,6\n"),
        ("--on price:number --add name -- -7.0", "name\nBolt\n"),
        ("b,c --on sku --add price,name --to tsv", "price\tname\n-7\tBolt\n"),
    ],
)
def test_a_hit(get, line, expected):
    assert get(line).out == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("z", ""), ("''", ""), ("z --default 0", "price\n0\n")],
)
def test_a_miss(get, line, expected):
    assert get(f"{line} --on sku --add price", status=3).out == expected


@pytest.mark.parametrize("line", ["--on sku", "a b --on sku", "a --on sku --as-of from"])
def test_one_value_for_each_condition(get, line):
    assert get(line, status=2).out == ""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a --on sku", ["--multiple"]),
        ("soon --as-of from", ["soon"]),
        ("03/04/2024 --as-of from", ["--dates"]),
    ],
)
def test_a_fault(get, line, words):
    assert get(line, status=1).says(*words).out == ""


@pytest.mark.parametrize("kind", ["as_of", "between", "cidr", "prefix", "inequality", "pattern"])
def test_random_keys(keyway, kind):
    for random in seeds(6, "get", kind):
        scenario = Scenario(random, records=1, rows=20)
        getattr(scenario, kind)()
        scenario.group()
        scenario.policy(random.choice(["first", "last", "min", "max", "all", "list"]))
        scenario.arguments[-1] += ",name=row"
        (names, cells), table = scenario.files()
        lookup = Lookup(scenario.arguments, table)
        answers = lookup.answers(dict(zip(names, cells, strict=True)))
        keyway.write("t.csv", delimited.render(table))
        result = keyway(
            "get --table t.csv", *scenario.arguments, "--", *cells[1:], status=0 if answers else 3
        )
        assert result.out == (delimited.render([lookup.names, *answers]) if answers else "")
