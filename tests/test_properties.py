"""Random lookups give what the model gives by scanning the table."""

import domains
import pytest
from scenario import POLICIES, Scenario
from seeded import seeds

KINDS = ["group", "as_of", "between", "cidr", "prefix", "inequality", "unequal", "pattern"]


def scenarios(count, *name, **sizes):
    return (Scenario(random, **sizes) for random in seeds(count, *name))


@pytest.mark.parametrize("domain", [*domains.TEXTUAL, *domains.ORDERED])
@pytest.mark.parametrize("operator", ["=", "!="])
def test_equality_of_each_type(keyway, operator, domain):
    for scenario in scenarios(8 if domain in domains.TEXTUAL else 3, operator, domain):
        scenario.on(operator, domain)
        scenario.maybe(0.3, "--match-empty")
        scenario.arguments += ["--multiple", "list", "--add", "row"]
        scenario.check(keyway)


def test_composite_keys(keyway):
    for scenario in scenarios(25, "composite", rows=60):
        for _ in range(2):
            scenario.on("=", scenario.random.choice([*domains.TEXTUAL, "integers", "days", "ipv6"]))
        scenario.maybe(0.5, "--match-empty")
        scenario.policy()
        scenario.check(keyway)


@pytest.mark.parametrize("domain", domains.ORDERED)
@pytest.mark.parametrize("kind", ["as_of", "between", "inequality"])
def test_ordered_condition_on_each_type(keyway, kind, domain):
    for scenario in scenarios(10, kind, domain):
        getattr(scenario, kind)(domain)
        scenario.arguments += [
            "--multiple",
            scenario.random.choice(["first", "last", "list", "all"]),
            "--add",
            "row",
        ]
        scenario.check(keyway)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("kind", KINDS)
def test_each_condition_under_each_policy(keyway, kind, policy):
    for scenario in scenarios(8, kind, policy):
        if scenario.random.random() < 0.5:
            scenario.group()
        getattr(scenario, kind)()
        scenario.policy(policy)
        scenario.check(keyway)


@pytest.mark.parametrize("domain", domains.ORDERED)
def test_ordering_by_each_type(keyway, domain):
    for scenario in scenarios(4, "ordering", domain, records=8, rows=25):
        policy = scenario.random.choice(POLICIES[1:])
        scenario.group()
        scenario.ordering(policy not in ("min", "max"), domain)
        scenario.arguments += ["--add", "row", *([] if policy == "first" else ["--multiple", policy])]
        scenario.check(keyway)


@pytest.mark.parametrize("domain", domains.ORDERED)
def test_filter_on_each_type(keyway, domain):
    for scenario in scenarios(4, "filter", domain, records=8, rows=25):
        scenario.group()
        scenario.where(domain)
        scenario.arguments += ["--multiple", "list", "--add", "row"]
        scenario.check(keyway)


def combine(scenario, kind):
    random = scenario.random
    getattr(scenario, kind)()
    for extra in random.choices(
        ["group", "inequality", "unequal", "pattern", "where"], k=random.randint(1, 3)
    ):
        getattr(scenario, extra)()
    scenario.maybe(0.2, "--match-empty")
    scenario.policy()


@pytest.mark.parametrize("kind", KINDS)
def test_conditions_in_combination(keyway, kind):
    for scenario in scenarios(40, "combination", kind, rows=40):
        combine(scenario, kind)
        scenario.check(keyway)


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_built_in_many_pieces(keyway, kind):
    for scenario in scenarios(1, "pieces", kind, records=40, rows=700):
        combine(scenario, kind)
        scenario.arguments += ["--table-null", "x"]
        scenario.check(keyway, env={"KEYWAY_CHUNK": 200})


def test_what_is_written(keyway):
    for scenario in scenarios(80, "written", records=12):
        random = scenario.random

        def cell(random):
            return random.choice(["", "", "own", "NA", "a,b", 'q"', "é\r\nè"])

        for name in random.sample(["label", "label_2", "note", "p_note", "last"], 3):
            scenario.record_column(name, cell)
        scenario.table_column("note", cell)
        scenario.group()
        prefixed = random.random() < 0.3
        added = random.choice([None, "", "note", "note,label", "label,cost=note", "note=row,label"])
        scenario.arguments += ["--multiple", random.choice(["first", "last", "all", "list"])]
        scenario.arguments += [] if added is None else ["--add", added]
        scenario.arguments += ["--add-prefix", "p_"] if prefixed else []
        scenario.maybe(0.5, "--existing", random.choice(["replace", "fill"]))
        scenario.maybe(0.4, "--default", random.choice(["none", "a,b", '"']))
        if added and "label" in added and not prefixed:
            scenario.maybe(0.4, "--default", "label=0")
        scenario.maybe(0.4, "--flag", "found")
        scenario.maybe(0.3, "--null", "h")
        scenario.maybe(0.3, "--table-null", "NA", "--table-null", "gh")
        scenario.maybe(
            0.5, *random.choice([("--missing", "drop"), ("--missing", "error"), ("--unmatched", "u.csv")])
        )
        scenario.check(keyway)
