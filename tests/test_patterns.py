"""Many patterns that share their literal start or end, or have none, and so are found by what lies inside."""

import re
from random import Random

import pytest

POLICIES = {"first": lambda rows: rows[:1], "last": lambda rows: rows[-1:], "all": lambda rows: rows}


def make_pattern(random, words):
    inner = [random.choice(words) for _ in range(random.choice([0, 1, 1, 1, 1, 2, 3]))]
    start, end = random.choices(["", "", "", words[0], words[1]], k=2)
    return start + "".join(random.choice(["*", "*", "*?", "?*"]) + word for word in inner) + "*" + end


def make_text(random, words):
    """Some have a word twice, and some are longer than one stride of the search."""
    chosen = random.choices(words, k=random.choice([1, 1, 2, 3, 30]))
    return "".join([random.choice(["", *words[:2]]), *chosen, *chosen[: random.randint(0, 1)]])


def as_regex(pattern):
    return re.compile(pattern.replace("*", ".*").replace("?", "."))


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("letters", "shortest", "count"),
    [("abcd", 1, 40), ("abcdefg", 5, 60), ("абвгж東", 2, 60), ("abcde", 4, 900)],
)
def test_every_pattern_that_fits_is_found_once(keyway, letters, shortest, count, policy):
    random = Random(f"{letters}{policy}")
    words = ["".join(random.choices(letters, k=random.randint(shortest, 11))) for _ in range(count // 2)]
    patterns = [make_pattern(random, words) for _ in range(count)]
    texts = [make_text(random, words) for _ in range(120)]
    tests, expected = [as_regex(pattern) for pattern in patterns], ["k,v"]
    for text in texts:
        rows = POLICIES[policy]([n for n, test in enumerate(tests) if test.fullmatch(text)])
        expected += [f"{text},{row}" for row in rows or [""]]

    table = "glob,v\n" + "".join(f"{pattern},{n}\n" for n, pattern in enumerate(patterns))
    options = f"--on 'k~glob' --add v --multiple {policy}"
    assert keyway.enrich("\n".join(["k", *texts, ""]), table, options).out.splitlines() == expected


@pytest.mark.parametrize("cache", ["preload", "disk"])
def test_keywords_beside_a_key_and_a_range(keyway, cache):
    shops = ["tesco", "aldi", "lidl", "bp", "shell", "café"]
    table = "land,glob,least,v\n" + "".join(
        f"{land},*{shop}*,{least},{land} {shop} {least}\n"
        for land in "AB"
        for shop in shops
        for least in (50, 0)
    )
    records = "land,k,sum\nA,CARD TESCO 12,70\nB,Café Nero,5\nB,bp,50\nC,aldi,1\nA,ald,1\nA,,1\n"
    options = f"--on 'land,k~glob:nocase,sum>=least' --add v --multiple first --cache {cache}"
    for _ in range(2):
        lines = keyway.enrich(records, table, options).out.splitlines()[1:]
        assert [line.split(",")[-1] for line in lines] == ["A tesco 50", "B café 0", "B bp 50", "", "", ""]


def test_keywords_that_disagree_are_named(keyway):
    table = "glob,v\n*one*,1\n*two*,2\n*three*,3\n*four*,1\n*five*,5\n"
    assert keyway.enrich("k\nfour one\n", table, "--on 'k~glob' --add v").out == "k,v\nfour one,1\n"
    keyway.enrich("k\nfive two\n", table, "--on 'k~glob' --add v", status=1).says("lines 3 and 6")


@pytest.mark.parametrize("policy", ["first", "last"])
@pytest.mark.parametrize("broad", ["*error*", "error*"])
def test_an_early_row_rules_out_a_crowd_of_later_ones(keyway, policy, broad):
    rows = ["*timeout*,5,no", f"{broad},0,yes", *["*timeout*,5,no"] * 20000]
    table = "\n".join(["glob,least,v", *(rows if policy == "first" else reversed(rows)), ""])
    options = f"--on 'k~glob,n>=least' --add v --multiple {policy}"
    assert keyway.enrich("k,n\n" + "error: timeout,1\n" * 3000, table, options).out.count(",yes\n") == 3000
