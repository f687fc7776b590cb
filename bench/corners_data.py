"""Recipes for data of unusual shapes. In a pair, NAME.csv has the records and NAME_table.csv their rows."""

import shutil
import unicodedata
from collections.abc import Callable

import numpy as np
import polars as pl

from . import values
from .data import DAYS, PRODUCTS, YEAR, Making, Recipe, columns
from .values import Random, text

Spelling = Callable[[Random, np.ndarray], pl.Series]
Draw = Callable[[Random, int, int], np.ndarray]

LATIN = "abdefgiklmnoprstuv"
CYRILLIC = "абдефгиклмнопрстув"
HAN = "東京大阪山川田中本村上下北南西高小林"
DEVANAGARI = "ाबदेफगिकलमनोपरसतुव"
ACCENTED = "àbdéfgïklmñöprstüv"
MANY = 200


def uniform(r: Random, keys: int, count: int) -> np.ndarray:
    return r.integers(0, keys * 11 // 10, count)


def skewed(r: Random, keys: int, count: int) -> np.ndarray:
    return r.generator.zipf(1.2, count) % keys


def mostly_absent(r: Random, keys: int, count: int) -> np.ndarray:
    return r.integers(0, keys * 20, count)


def customer(r: Random, numbers: np.ndarray) -> pl.Series:
    return values.customer(numbers)


def uuid(r: Random, numbers: np.ndarray) -> pl.Series:
    shifts = [0, 16, 3, 7, 11, 5, 9, 13]
    a, b, c, d, e, f, g, h = (values.hexadecimal(numbers * 40_503 >> n & 0xFFFF).str.zfill(4) for n in shifts)
    return a + b + "-" + c + "-" + d + "-" + e + "-" + f + g + h


def url(r: Random, numbers: np.ndarray) -> pl.Series:
    return "https://www." + r.site(numbers % 97) + ".example/catalog/" + r.site(numbers) + "?ref=home&page=2"


def long_key(r: Random, numbers: np.ndarray) -> pl.Series:
    return url(r, numbers).str.pad_start(200, "x")


def person(r: Random, numbers: np.ndarray) -> pl.Series:
    words = r.vocabulary.unique(maintain_order=True)
    return words.gather(numbers % 1000) + " " + words.gather(numbers // 1000)


def written_in(letters: str, words: pl.Series) -> pl.Series:
    return words.str.replace_many(list(LATIN), list(letters))


def script(letters: str) -> Spelling:
    return lambda r, numbers: written_in(letters, person(r, numbers))


def decomposed(r: Random, numbers: np.ndarray) -> pl.Series:
    letters = [unicodedata.normalize("NFD", letter) for letter in ACCENTED]
    return person(r, numbers).str.replace_many(list(LATIN), letters)


def phone(r: Random, numbers: np.ndarray) -> pl.Series:
    return "+44 (20) " + text(numbers // 1000, 4) + "-" + text(numbers % 1000, 4)


def moment(r: Random, numbers: np.ndarray) -> pl.Series:
    return values.instant(numbers * 61, r.integers(-8, 10, len(numbers)))


def dotted_day(r: Random, numbers: np.ndarray) -> pl.Series:
    return values.day(numbers).str.to_date().dt.strftime("%d.%m.%Y")


def visits(m: Making, key: pl.Series) -> pl.DataFrame:
    return columns(id=np.arange(len(key)), key=key, amount=m.random.money(len(key)))


def labels(m: Making, key: pl.Series) -> pl.DataFrame:
    return columns(key=key, name=m.random.names(len(key)), price=m.random.money(len(key)))


def pair(
    name: str, share: int, spell: Spelling, in_table: Spelling | None = None, draw: Draw = uniform
) -> dict[str, Recipe]:
    """The table has one row for every `share` records."""

    def records(m: Making) -> pl.DataFrame:
        return visits(m, spell(m.random, draw(m.random, m.rows // 2 // share, m.rows // 2)))

    def table(m: Making) -> pl.DataFrame:
        keys = m.rows // 2 // share
        return labels(m, (in_table or spell)(m.random, m.random.distinct(keys, keys)))

    return {f"{name}.csv": records, f"{name}_table.csv": table}


def skus(m: Making, count: int) -> pl.Series:
    return values.sku(uniform(m.random, PRODUCTS, count))


def half(m: Making) -> pl.DataFrame:
    return m.read("orders.csv", m.rows // 2)


def long_records(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 100
    sentences = pl.Series([", ".join(r.names(250)) for _ in range(100)])
    return columns(body=r.among(sentences, n), sku=skus(m, n))


def last_of_many(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 20
    return pl.DataFrame({f"c{i}": r.integers(0, 1000, n) for i in range(MANY)} | {"sku": skus(m, n)})


def quoted(m: Making) -> None:
    frame = half(m).with_columns(note='a "' + pl.col("note") + '", 9" wide')
    frame.write_csv(m.target, quote_style="always")


def awkward_products(m: Making) -> pl.DataFrame:
    name = pl.col("name").str.replace(" ", ", ")
    return m.read("products.csv").with_columns(name=name, price=pl.col("price") + ' per 9" tile')


def broad_products(m: Making) -> pl.DataFrame:
    return m.read("products.csv").select("sku", **{f"a{i}": m.random.words(PRODUCTS) for i in range(50)})


def stock(m: Making) -> pl.DataFrame:
    """One row in ten of every day, shop and size."""
    cell = m.random.distinct(DAYS * 1000, m.rows // 8)
    return labels(m, "S" + text(cell % 50)).with_columns(size=cell // 50 % 20, day=values.day(cell // 1000))


def sales(m: Making) -> pl.DataFrame:
    rows = m.read("stock.csv")
    return rows[m.random.integers(0, len(rows), m.rows // 2)].select("key", "size", "day", amount="price")


def varying(m: Making) -> None:
    """The first record has every member. Each later one has the key, and its own choice of the others."""
    frame = m.read("orders.csv", m.rows // 4)
    later = pl.Series(np.arange(len(frame)) > 0)
    members = [
        (f'"{name}":"' + frame[name] + '"').set(
            later & m.random.chance(0.3 * (name != "sku"), len(frame)), None
        )
        for name in frame.columns
    ]
    lines = pl.select(line="{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}")
    lines.write_csv(m.target, include_header=False, quote_style="never")


def escaped(m: Making) -> None:
    """As Python's json module writes: spaces, and only ASCII."""
    frame = m.read("cyrillic.csv", m.rows // 4)
    key = frame["key"].str.replace_many(list(CYRILLIC), [f"\\u{ord(letter):04x}" for letter in CYRILLIC])
    lines = '{"id": "' + frame["id"] + '", "key": "' + key + '", "amount": "' + frame["amount"] + '"}'
    lines.to_frame().write_csv(m.target, include_header=False, quote_style="never")


def accented_orders(m: Making) -> pl.DataFrame:
    frame = half(m)
    return frame.with_columns(note=written_in(ACCENTED, frame["note"]))


def encoded(source: str, encoding: str) -> Recipe:
    def recipe(m: Making) -> None:
        m.target.write_bytes(m.path(source).read_text().encode(encoding))

    return recipe


def ticks(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 2
    return columns(since=r.distinct(YEAR * 1000, n), bid=r.money(n))


def trades(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 2
    frame = visits(m, values.customer(uniform(r, n // 2, n)))
    return frame.with_columns(seen=r.integers(0, YEAR * 1000, n), day=values.day(r.integers(0, DAYS, n)))


def addresses(m: Making) -> pl.DataFrame:
    """Two rows a key."""
    r, n = m.random, m.rows // 2
    row = r.distinct(n, n)
    since = values.day(row % 2 * (DAYS // 2) + r.integers(0, DAYS // 2, n))
    return columns(key=values.customer(row // 2), since=since, city=r.words(n))


def shelves(m: Making) -> pl.DataFrame:
    n = m.rows // 8
    return columns(since=person(m.random, m.random.distinct(n * 2, n)), shelf=m.random.words(n))


def windows(m: Making) -> pl.DataFrame:
    """Disjoint ranges, in no order."""
    r, n = m.random, m.rows // 2
    width = YEAR * 1000 // n
    low = r.distinct(n, n) * width
    return columns(low=low, high=low + r.integers(width // 2, width, n), shift=r.words(n))


def written(content: str) -> Recipe:
    def recipe(m: Making) -> None:
        m.target.write_text(content)

    return recipe


def tenfold(source: str) -> Recipe:
    def recipe(m: Making) -> None:
        with m.target.open("wb") as target:
            for copy in range(10):
                with m.path(source).open("rb") as file:
                    header = file.readline()
                    target.write(b"" if copy else header)
                    shutil.copyfileobj(file, target)

    return recipe


def all_customers(m: Making) -> None:
    """The customers, and nine times as many others."""
    frame = m.read("customers.csv")
    with m.target.open("wb") as target:
        for letter in "CDEFGHIJKL":
            others = frame.with_columns(pl.col("customer_id").str.replace("C", letter))
            others.write_csv(target, include_header=letter == "C")


RECIPES: dict[str, Recipe] = {
    **pair("skewed", 2, customer, draw=skewed),
    **pair("absent", 2, customer, draw=mostly_absent),
    **pair("uuids", 2, uuid),
    **pair("urls", 10, url),
    **pair("long_keys", 10, long_key),
    **pair("cyrillic", 20, script(CYRILLIC)),
    **pair("capitals", 20, lambda r, n: script(CYRILLIC)(r, n).str.to_titlecase(), script(CYRILLIC)),
    **pair("han", 20, script(HAN)),
    **pair("devanagari", 20, script(DEVANAGARI)),
    **pair("decomposed", 20, decomposed, script(ACCENTED)),
    **pair("padded", 20, lambda r, n: person(r, n).str.pad_end(30), person),
    **pair("dialled", 20, phone, lambda r, n: phone(r, n).str.replace_all(r"\D", "")),
    **pair("decimals", 20, lambda r, n: values.cents(n) + "0", lambda r, n: values.cents(n)),
    **pair("moments", 20, moment),
    **pair("days", 400, dotted_day, lambda r, n: values.day(n)),
    "stock.csv": stock,
    "sales.csv": sales,
    "half_orders.csv": half,
    "half_orders.tsv": half,
    "crlf_orders.csv": lambda m: half(m).write_csv(m.target, line_terminator="\r\n"),
    "quoted_orders.csv": quoted,
    "accented_orders.csv": accented_orders,
    "cp1252_orders.csv": encoded("accented_orders.csv", "cp1252"),
    "utf16_orders.csv": encoded("accented_orders.csv", "utf-16"),
    "long_records.csv": long_records,
    "short_records.csv": lambda m: columns(sku=uniform(m.random, 1000, m.rows * 2)),
    "short_table.csv": lambda m: columns(sku=np.arange(1000), size=m.random.integers(0, 10, 1000)),
    "last_of_many.csv": last_of_many,
    "awkward_products.csv": awkward_products,
    "broad_products.csv": broad_products,
    "varying.jsonl": varying,
    "escaped.jsonl": escaped,
    "customers.jsonl": lambda m: m.read("customers.csv"),
    "ticks.csv": ticks,
    "trades.csv": trades,
    "few_trades.csv": lambda m: m.read("trades.csv", 1000),
    "addresses.csv": addresses,
    "windows.csv": windows,
    "shelves.csv": shelves,
    "books.csv": lambda m: visits(m, person(m.random, m.random.integers(0, m.rows // 4, m.rows // 2))),
    "keywords.csv": lambda m: m.read("patterns.csv").select(
        "site", "team", glob="*." + pl.col("site") + ".*"
    ),
    "few_keywords.csv": lambda m: m.read("keywords.csv", 100),
    "label.rules": written("%%label = UPPER(SUBSTR(%%note, 1, 4)) | '-' | LOWER(%%currency)"),
    "total.rules": written("%%total = %%total + %%qty * %%amount"),
    "tenfold_orders.csv": tenfold("orders.csv"),
    "all_customers.csv": all_customers,
}
