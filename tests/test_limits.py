"""Up to each limit keyway works, and past it refuses."""

import re

import pytest

MIB = 1 << 20
TABLE = "k,v\na,x\n"


@pytest.mark.slow_under_tools
def test_a_record_just_within_64_mib(keyway):
    record = "a," + "y" * (64 * MIB - 100)
    as_input = keyway.enrich(f"k,n\n{record}\nb,1\n", TABLE, "--on k").out == f"k,n,v\n{record},x\nb,1,\n"
    as_table = keyway.enrich("k\na\n", f"k,n\n{record}\n", "--on k").out == f"k,n\n{record}\n"
    assert (as_input, as_table) == (True, True)


@pytest.mark.slow_under_tools
@pytest.mark.parametrize("start", ["", '"\n'], ids=["plain", "open-quote"])
def test_a_record_beyond_64_mib(keyway, start):
    keyway.write("small.csv", TABLE)
    path = keyway.write("big.csv", f"k,n\na,1\na,{start}" + "y" * (65 * MIB) + "\n")
    keyway("enrich big.csv --table small.csv --on k", status=1).blames("big.csv", 3).says("64 MiB")
    keyway("enrich small.csv --table big.csv --on k", status=1).blames("big.csv", 3).says("64 MiB")
    keyway("enrich --table small.csv --on k", stdin=path.read_bytes(), status=1).says("64 MiB")
    path.unlink()


def wide(count):
    return "k," + ",".join(f"c{n}" for n in range(1, count)) + "\na" + ",1" * (count - 1) + "\n"


def test_65536_columns(keyway):
    assert keyway.enrich(wide(65535), TABLE, "--on k").out.endswith(",1,x\n")
    assert keyway.enrich("k\na\n", wide(65536), "--on k --add c65535").out == "k,c65535\na,1\n"
    assert keyway.enrich("k\na\n", wide(65536), "--on k").stdout == wide(65536).encode()


def test_more_columns(keyway):
    for files in ((wide(65537), TABLE), (TABLE, wide(65537))):
        assert re.search("65,?536", keyway.enrich(*files, "--on k", status=1).err)


@pytest.mark.slow_under_tools
def test_too_many_candidates(keyway):
    table = "glob,v\n" + "*a?*,x\n" * 30000
    assert keyway.enrich("k\n" + "a\n" * 10, table, "--on 'k~glob' --add v").out == "k,v\n" + "a,\n" * 10
    records = "k\n" + "".join(f"{chr(0x4E00 + n)}a\n" for n in range(2000))
    assert re.search("10,?000", keyway.enrich(records, table, "--on 'k~glob'", status=1).err)


@pytest.mark.parametrize(
    ("columns", "row", "record", "options"),
    [
        ("glob", "host{n}.*", "host{n}.org", "--on 'k~glob'"),
        ("glob", "*.host{n}.org", "www.host{n}.org", "--on 'k~glob'"),
        ("glob", "*.host{n}.*", "www.host{n}.org", "--on 'k~glob'"),
        ("glob", "https://*/p{n}/*", "https://a.org/p{n}/b", "--on 'k~glob'"),
        ("low,high", "-{n},{n}", "{n}", "--between k=low..high --multiple first"),
        ("least", "{n}", "{n}", "--on 'k>=least' --multiple max"),
        ("k", "{n}", "{n}.5", "--as-of k"),
        ("least,other", "{n},x", "{n}", "--on 'k>=least,k!=other' --multiple max"),
    ],
    ids=[
        "literal-prefixes",
        "literal-suffixes",
        "keywords",
        "one-prefix",
        "nested-ranges",
        "inequality",
        "as-of",
        "leftover",
    ],
)
def test_indexed_lookups_stay_within_the_candidate_limit(keyway, columns, row, record, options):
    table = f"{columns},v\n" + "".join(f"{row.format(n=n)},{n}\n" for n in range(30000))
    keys = {record.format(n=n): n for n in range(0, 30000, 15)}
    result = keyway.enrich("k\n" + "".join(f"{key}\n" for key in keys), table, f"{options} --add v")
    assert result.out.splitlines() == ["k,v", *(f"{key},{n}" for key, n in keys.items())]


@pytest.mark.parametrize(("policy", "best", "next_best"), [("min", 0, 1), ("max", 29999, 29998)])
def test_an_order_ends_the_search_among_unequal_rows(keyway, policy, best, next_best):
    table = "v\n" + "".join(f"{n * 7 % 30000}\n" for n in range(30000))
    result = keyway.enrich("k\n" + f"5\n{best}\n" * 1000, table, f"--on 'k!=v' --add v --multiple {policy}")
    assert result.out == "k,v\n" + f"5,{best}\n{best},{next_best}\n" * 1000


def test_a_pattern_of_many_stars_ends(keyway):
    key = "a" * 5000
    assert (
        keyway.enrich(f"k\n{key}\n", f"p,v\n{'*a' * 50}*b*,x\n", "--on 'k~p' --add v").out == f"k,v\n{key},\n"
    )


def test_one_record_with_more_rows_than_a_batch(keyway):
    rows = "".join(f"a,{n}\n" for n in range(20000))
    result = keyway.enrich("k\na\nb\na\n", "k,v\n" + rows, "--on k --multiple all")
    assert result.out.splitlines() == f"k,v\n{rows}b,\n{rows}".splitlines()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_table_and_an_input_of_many_chunks(keyway, threads):
    table = "k,v\n" + "".join(f"key{n % 50000},{n}\n" for n in range(70000))
    keys = [n * 7919 % 60000 for n in range(80000)]
    answers = (n + 50000 if n < 20000 else n if n < 50000 else "" for n in keys)
    records = "k\n" + "".join(f"key{n}\n" for n in keys)
    result = keyway.enrich(records, table, f"--on k --multiple last --threads {threads}")
    assert result.out.splitlines()[1:] == [
        f"key{n},{answer}" for n, answer in zip(keys, answers, strict=True)
    ]


@pytest.mark.slow_under_tools
def test_the_limit_on_candidates_does_not_depend_on_chunks(keyway):
    table = "k,n,v\nb,0,x\n" + "a,1,x\n" * 50_000
    records = "k,n\n" + "a,1\n" * 260 + "b,1\n" * 5000
    for chunk in ("100", "200000"):
        done = keyway.enrich(
            records, table, "--on k --on 'n!=n' --add v", env={"KEYWAY_CHUNK": chunk}, status=1
        )
        done.says("10,000").blames("r.csv", 252)


def test_within_bounds_the_candidates(keyway):
    table = "t,s\n" + "".join(f"{t},a\n" for t in range(50_000))
    done = keyway.enrich("t,s\n" + "49999,a\n" * 1000, table, "--as-of t --within 2 --on 's!=s' --add ''")
    done.says("1,000 missed")
