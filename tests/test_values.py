"""Spellings of numbers, dates and addresses, and the values that are refused rather than guessed at."""

import pytest
from model import delimited


def column(*cells, delimiter=","):
    """A file whose column k holds the cells, from line 2 on, and whose column n numbers them from 1."""
    return delimited.render([["k", "n"], *([cell, str(n)] for n, cell in enumerate(cells, 1))], delimiter)


def found(keyway, records, table, options):
    """The last cell of each output record."""
    return [line.cells[-1] for line in delimited.parse(keyway.enrich(records, table, options).out)[1:]]


@pytest.mark.parametrize(
    ("options", "same", "others"),
    [
        (
            "k:number",
            ["7", "007", "7.0", "7e0", "+7", "0.7E1", "70e-1", " 7 "],
            ["-7", "7.000000000000000000001"],
        ),
        ("k:number", ["0", "-0", "0.00", "0e9"], ["1e-30"]),
        ("k:number", ["1234567.5", "1,234,567.50", "1 234 567.5"], ["1234567"]),
        ("k:number", ["9" * 38, "0" + "9" * 38], ["9" * 37 + "8", "1e38"]),
        ("k:number --decimal comma", ["1234.5", "1.234,5", "1234,50", "1 234,5"], ["1,2345"]),
        (
            "k:date",
            ["2024-01-31", "20240131", "2024/01/31", "31.01.2024", "31 Jan 2024", "2024-01-31T00:00:00.000"],
            ["2024-01-31 00:00:00.000000001", "2024-01-30 23:59"],
        ),
        (
            "k:date",
            [
                "2015-05-17T10:05:03Z",
                "17/May/2015:10:05:03 +0000",
                "20150517T120503+0200",
                "2015-05-16T23:05:03-11:00",
            ],
            ["2015-05-17T10:05:03+00:01"],
        ),
        ("k:date --timezone Europe/Berlin", ["2024-07-01T10:00Z", "2024-07-01 12:00"], ["2024-07-01 11:00"]),
        ("k:date --timezone Europe/Berlin", ["2024-01-01T23:00Z", "2024-01-02"], ["2024-01-01"]),
        (
            "k:date --timezone Asia/Tokyo --table-timezone UTC",
            ["2024-01-01", "2024-01-01 09:00"],
            ["2024-01-01"],
        ),
        ("k:ip", ["192.168.1.1", "::ffff:192.168.1.1", "::FFFF:c0a8:101", "3232235777"], ["::c0a8:101"]),
        ("k:ip", ["2001:db8::1", "2001:0DB8:0:0:0:0:0:1", str(0x20010DB8 << 96 | 1)], ["2001:db8::1:0"]),
        ("k:digits", ["44207", "+44 20-7", "tel. (44) 207"], ["044207", "none"]),
        ("k:nocase", ["straße ος", "STRASSE \t ΟΣ", " Straße\u00a0οσ"], ["strasseος", "strase ος"]),
        ("k:bytes", ["é"], ["e\u0301", "é ", "É"]),
    ],
)
def test_spellings_of_one_value(keyway, options, same, others):
    table, *spellings = same
    expected = ["1"] * len(spellings) + [""] * len(others)
    assert found(keyway, column(*spellings, *others), column(table), f"--on {options}") == expected


# Each is a type, a good value, a bad one, and the option that the message names.
BAD_VALUES = [
    ("number", "1", "twelve", None),
    ("number", "1", "1.2.3", None),
    ("number", "1", "0x10", None),
    ("number", "1", "NaN", None),
    ("number", "1", "12 34", None),
    ("number", "1", "123456789" * 4 + "123", None),
    ("number", "1", "12,5", "decimal"),
    ("number", "1", "1.234,5", "decimal"),
    ("date", "2024-01-01", "2023-02-29", None),
    ("date", "2024-01-01", "2024-13-01", None),
    ("date", "2024-01-01", "2024-01-01 25:00", None),
    ("date", "2024-01-01", "03/04/2024", "dates"),
    ("ip", "10.0.0.1", "10.0.0.256", None),
    ("ip", "10.0.0.1", "10.0.1", None),
    ("ip", "10.0.0.1", "1::2::3", None),
]


@pytest.mark.parametrize(("kind", "good", "bad", "option"), BAD_VALUES)
def test_a_bad_value(keyway, kind, good, bad, option):
    clean, spoilt, on = column(good), column(good, bad), f"--on k:{kind}"
    result = keyway.enrich(spoilt, clean, on, status=1).blames("r.csv", 3).says(bad)
    result.says(f"--{option}" if option else "--bad-rows")
    result = keyway.enrich(clean, spoilt, on, status=1).blames("t.csv", 3).says(bad)
    result.says(f"--table-{option}" if option else "--table-null")
    if not option:
        assert found(keyway, spoilt, clean, f"{on} --bad-rows bad.csv") == ["1"]
        assert keyway.read("bad.csv") == delimited.render([["k", "n"], [bad, "2"]])


@pytest.mark.parametrize(("cell", "point", "comma"), [("1.200", "1", "2"), ("1,200", "2", "1")])
def test_three_digits_after_a_mark_in_a_semicolon_file(keyway, cell, point, comma):
    files = column(cell, delimiter=";"), column("1.2", "1200")
    keyway.enrich(*files, "--on k:number", status=1).blames("r.csv", 2).says(cell, "--decimal")
    keyway.enrich(*files[::-1], "--on k:number", status=1).blames("t.csv", 2).says(cell, "--table-decimal")
    for mark, row in (("point", point), ("comma", comma)):
        assert keyway.enrich(*files, f"--on k:number --decimal {mark}").out.endswith(f";{row}\n")


@pytest.mark.parametrize(("proof", "row"), [("13/01/2024", "2"), ("01/13/2024", "1")])
def test_other_values_prove_the_order_of_a_date(keyway, proof, row):
    iso = column("2024-03-04", "2024-04-03")
    assert found(keyway, column("03/04/2024", proof), iso, "--on k:date") == [row, ""]
    hits = found(keyway, iso, column("03/04/2024", proof), "--on k:date")
    assert hits == ["1" if str(n) == row else "" for n in (1, 2)]


@pytest.mark.parametrize("chunk", [100, 1000000])
def test_an_input_proves_its_order_within_1000_records(keyway, chunk):
    table, env = column("2024-04-03"), {"KEYWAY_CHUNK": chunk}
    result = keyway.enrich(column(*["03/04/2024"] * 999, "13/01/2024"), table, "--on k:date", env=env)
    assert result.out.count(",1\n") == 999
    late = column(*["03/04/2024"] * 1000, "13/01/2024")
    keyway.enrich(late, table, "--on k:date", env=env, status=1).blames("r.csv", 2).says("--dates")


def test_proof_both_ways(keyway):
    torn, iso = column("03/04/2024", "13/01/2024", "01/13/2024"), column("2024-04-03")
    keyway.enrich(torn, iso, "--as-of k", status=1).says("r.csv", "--dates")
    keyway.enrich(iso, torn, "--as-of k", status=1).says("t.csv", "--table-dates")


@pytest.mark.parametrize("local", ["2024-01-01 10:00", "2024-01-01"])
@pytest.mark.parametrize("condition", ["--on k:date", "--as-of k", "--on 'k>=k'"])
def test_times_with_and_without_offsets(keyway, condition, local):
    files = column(local), column("2024-01-01T10:00Z")
    keyway.enrich(*files, condition, status=1).says("timezone")
    keyway.enrich(*files[::-1], condition, status=1).says("timezone")


@pytest.mark.parametrize("time", ["2024-03-31 02:30", "2024-10-27 02:30"], ids=["skipped", "repeated"])
def test_a_local_time_at_a_clock_change(keyway, time):
    files = column(time), column("2024-01-01T00:00Z")
    keyway.enrich(*files, "--as-of k --timezone Europe/Berlin", status=1).blames("r.csv", 2).says(time)


def test_an_unknown_time_zone(keyway):
    files = column("2024-01-01"), column("2024-01-01T00:00Z")
    keyway.enrich(*files, "--as-of k --timezone Mars/Olympus", status=2).says("Mars/Olympus")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--between k=low..high", ["x", "x", ""]),
        ("--between k=low..high --inclusive high", ["x", "x", ""]),
        ("--between k=low..high --inclusive low", ["", "", ""]),
        ("--between k=low..high --timezone Europe/Berlin", ["x", "x", ""]),
        ("--on 'k<=high'", ["x", "x", ""]),
        ("--on 'k<high'", ["", "", ""]),
    ],
)
def test_a_date_as_an_inclusive_upper_bound_covers_its_day(keyway, options, expected):
    records = column("2024-03-31", "2024-03-31 23:59:59.999999999", "2024-04-01")
    assert found(keyway, records, "low,high,v\n2024-03-01,2024-03-31,x\n", options) == expected


@pytest.mark.parametrize(
    "options",
    [
        "--as-of k",
        "--on 'k>=k' --multiple last",
        "--on 'k!=k' --order-by 'k desc'",
        "--prefix k=n --where 'k>2'",
    ],
)
def test_a_value_that_spoils_a_column(keyway, options):
    files = column("3"), column("1", "n/a", "3", "2")
    keyway.enrich(*files, options, status=1).blames("t.csv", 3).says("n/a", "--table-null", ":text")
    for mend in ("--table-null n/a", "--where 'k!=n/a'"):
        assert found(keyway, *files, f"{options} {mend}") in (["3"], ["4"])


def test_an_ordering_falls_to_text_where_most_values_fit_no_type(keyway):
    table = "k,v\na,v10\na,v9\na,3\na,w\n"
    assert found(keyway, "k\na\n", table, "--on k --multiple all --order-by v") == ["3", "v9", "v10", "w"]


def test_a_filter_takes_a_stated_type(keyway):
    table = "k,v\na,007\na,7\na,8\n"
    assert found(keyway, "k\na\n", table, "--on k --multiple list --where v=7") == ["7"]
    assert found(keyway, "k\na\n", table, "--on k --multiple list --where v=7:number") == ["007|7"]


@pytest.mark.parametrize("options", ["--as-of k", "--between k=k..n", "--cidr k", "--prefix k", "--on 'k<k'"])
def test_a_table_without_rows_matches_nothing(keyway, options):
    assert found(keyway, column("10.0.0.1"), column(), f"{options} --flag hit") == ["false"]


@pytest.mark.parametrize(
    ("low", "high"), [("100", "20"), ("2024-02-01", "2024-01-31"), ("10.0.0.10", "10.0.0.9")]
)
def test_a_range_whose_low_is_above_its_high(keyway, low, high):
    table = f"low,high\n{low},{low}\n{low},{high}\n"
    keyway.enrich(column(low), table, "--between k=low..high", status=1).blames("t.csv", 3).says(low, high)


@pytest.mark.parametrize(
    "network", ["10.0.0.0/33", "10.0.0.1/24", "10.0.0.0/", "10.0/x", "::/129", "2001:db8::1/64"]
)
def test_a_malformed_network(keyway, network):
    keyway.enrich(column("10.0.0.1"), column("::/0", network), "--cidr k", status=1).blames("t.csv", 3).says(
        network
    )


def test_each_family_keeps_to_its_networks(keyway):
    records = column("10.0.0.1", "::ffff:10.0.0.1", "::1")
    assert found(keyway, records, column("::/0"), "--cidr k") == ["", "", "1"]
    assert found(keyway, records, column("0.0.0.0/0"), "--cidr k") == ["1", "1", ""]
