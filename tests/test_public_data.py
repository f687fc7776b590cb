"""Files that others published, with answers known from elsewhere."""

import csv
import io
import ipaddress
import json
from decimal import Decimal

from model import delimited
from seeded import agrees


def parse(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def load(path):
    return parse(path.read_bytes().decode())


def test_csv_spectrum(keyway, public_data):
    paths = sorted((public_data / "csv-spectrum/csvs").glob("*.csv"))
    assert paths
    for path in paths:
        twin = json.loads((public_data / f"csv-spectrum/json/{path.stem}.json").read_bytes())
        key = next(iter(twin[0]))
        keyway.write("keys.csv", delimited.render([[key], *([row[key]] for row in twin)]))
        assert parse(keyway(f"enrich keys.csv --on {key} --table", path).out) == twin, path
        expected = [row | {f"{name}_2": row[name] for name in row if name != key} for row in twin]
        assert parse(keyway(f"enrich --on {key} --table", path, path).out) == expected, path


def test_ourairports(keyway, public_data):
    regions, countries = (public_data / f"ourairports/{name}.csv" for name in ("regions", "countries"))
    rows = parse(keyway("enrich --on iso_country=code --missing error --table", countries, regions).out)
    added = {row.pop("code"): {f"{name}_2": cell for name, cell in row.items()} for row in load(countries)}
    assert rows == [region | added[region["iso_country"]] for region in load(regions)]
    assert {row["name_2"] for row in rows if row["iso_country"] == "NA"} == {"Namibia"}


def test_country_codes(keyway, public_data):
    path, code = public_data / "country-codes/country-codes.csv", "ISO3166-1-Alpha-2"
    countries = load(path)
    keys = delimited.render([[code], *([row[code]] for row in countries)])
    assert parse(keyway(f"enrich --on {code} --table", path, stdin=keys).out) == countries

    currency = "ISO4217-currency_alphabetic_code"
    line = f"enrich --on money={currency} --add code={code} --table"
    keyway(line, path, stdin="money\nEUR\n", status=1).says("EUR", "--multiple")
    rows = parse(keyway(line, path, "--multiple", "all", stdin="money\nEUR\n").out)
    assert [row["code"] for row in rows] == [row[code] for row in countries if row[currency] == "EUR"]


def test_pandas_asof(keyway, public_data):
    def prices(rows):
        return [[row[side] and Decimal(row[side]) for side in ("bid", "ask")] for row in rows]

    folder = public_data / "pandas-asof"
    for options, answer in (("", "asof.csv"), ("--strict", "allow_exact_matches.csv")):
        line = f"enrich --on ticker --as-of time --multiple last {options} --table"
        result = keyway(line, folder / "quotes.csv", folder / "trades.csv")
        assert prices(parse(result.out)) == prices(load(folder / answer))


def test_exchange_rates(keyway, public_data):
    path = public_data / "exchange-rates/monthly.csv"
    rates = load(path)
    records = [["Country", "day"], *([row["Country"], row["Date"][:8] + "28"] for row in rates)]
    records.append(["Australia", "1970-12-31"])
    line = "enrich --on Country --as-of day=Date --add rate=exchange_rate --table"
    rows = parse(keyway(line, path, stdin=delimited.render(records)).out)
    assert [row["rate"] for row in rows] == [*(row["Exchange rate"] for row in rates), ""]


def test_phone_prefixes(keyway, public_data):
    table, numbers = (
        public_data / "phone-prefixes" / name for name in ("timezones.txt", "example-numbers.csv")
    )
    line = "enrich --prefix e164=prefix:digits --add zone --table-columns prefix,zone --table-comment '#'"
    rows = parse(keyway(line, "--table", table, numbers).out)
    zones = dict(delimited.table(table.read_text(encoding="utf-8"), "|", "#"))
    for row in rows:
        starts = (row["e164"][1:end] for end in range(len(row["e164"]), 1, -1))
        assert row["zone"] == next((zones[start] for start in starts if start in zones), "")
    assert (sum(bool(row["zone"]) for row in rows), len(rows)) == (1132, 1144)


def test_ip_country(keyway, public_data):
    ranges = delimited.table((public_data / "ip-country/asn-country-ipv6.head5000.csv").read_text())
    edges = [ipaddress.ip_address(edge) for row in ranges[::500] for edge in row[:2]]
    records = [["ip"], *([str(edge + step)] for edge in edges for step in (-1, 0, 1))]
    agrees(
        keyway,
        ["--between", "ip=low..high", "--add", "country"],
        records,
        [["low", "high", "country"], *ranges],
    )

    path = public_data / "ip-country/asn-country-ipv6.head5000.csv"
    line = "enrich --no-header --table-no-header --between 2=1..2 --add 3 --table"
    assert keyway(line, path, path).out.splitlines() == [",".join([*row, row[2]]) for row in ranges]
