"""The input files: one recipe each, run only when a job needs a file that is absent."""

import subprocess
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl

from . import values
from .values import Random, text

PRODUCTS, CURRENCIES, DAYS, NETWORKS = 10_000, 160, 5000, 400_000
BANDS, SERIALS, SITES, SENSORS, PATTERNS = 100_000, 100_000_000, 100_000, 200, 10_000
PREFIX_LENGTHS = range(3, 8)
DUPLICATES = 20
YEAR = 365 * 86400

# The columns of a fixed-width order. An EBCDIC record is a packed key, then the same columns.
WIDTHS = {"order_id": 8, "order_date": 10, "customer_id": 11, "sku": 11, "amount": 8, "ip": 15, "note": 27}
PACKED_BYTES = 4


@dataclass
class Data:
    folder: Path
    rows: int

    def path(self, name: str) -> Path:
        """The file, made first if need be. It appears only once it is whole."""
        path = self.folder / name
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            partial = path.with_name(f"partial.{name}")
            frame = RECIPES[name](Making(self.folder, self.rows, partial, Random(zlib.crc32(name.encode()))))
            if frame is not None:
                save(frame, partial)
            partial.rename(path)
        return path

    def read(self, name: str, rows: int | None = None) -> pl.DataFrame:
        return pl.read_csv(self.path(name), infer_schema=False, n_rows=rows)


@dataclass
class Making(Data):
    """What a recipe is given. It returns a frame, or writes `target` itself."""

    target: Path
    random: Random


def save(frame: pl.DataFrame, path: Path) -> None:
    if path.suffix == ".jsonl":
        frame.write_ndjson(path)
    elif path.suffix == ".tsv":
        frame.write_csv(path, separator="\t", quote_style="never")
    else:
        frame.write_csv(path)


def columns(**named: object) -> pl.DataFrame:
    return pl.DataFrame(named)


def products(m: Making) -> pl.DataFrame:
    r, n = m.random, PRODUCTS
    return columns(sku=values.sku(np.arange(n)), name=r.names(n), category=r.words(n, 40), price=r.money(n))


def customers(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 2
    return columns(
        customer_id=values.customer(r.distinct(n, n)),
        name=r.names(n),
        city=r.words(n),
        segment=r.words(n, 6),
        email=r.words(n) + "@" + r.words(n) + ".example",
    )


def rates(m: Making) -> pl.DataFrame:
    r, n = m.random, CURRENCIES * DAYS
    codes = pl.Series(
        ["".join(chr(65 + code // 26**i % 26) for i in range(3)) for code in r.distinct(26**3, CURRENCIES)]
    )
    index = np.arange(n)
    return columns(
        currency=codes.gather(index % CURRENCIES), valid_from=values.day(index // CURRENCIES), rate=r.money(n)
    ).filter(r.chance(5 / 7, n))


def currencies(m: Making) -> pl.Series:
    return m.read("rates.csv")["currency"].unique().sort()


def networks(m: Making) -> pl.DataFrame:
    r, n = m.random, NETWORKS
    starts = np.sort(r.distinct(223 << 11, n) + (1 << 11)) << 13
    lengths = r.integers(19, 22, n)
    return columns(
        network=values.ipv4(starts) + "/" + text(lengths),
        low=starts,
        high=starts + (1 << 32 - lengths) - 1,
        asn=r.integers(1, 400_000, n),
        org=r.words(n),
    )


def orders(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows
    return columns(
        order_id=np.arange(n) + 10_000_000,
        order_date=values.day(r.integers(0, DAYS, n)),
        customer_id=values.customer(r.integers(0, n // 2 * 11 // 10, n)),
        sku=values.sku(r.integers(0, PRODUCTS * 11 // 10, n)),
        qty=r.integers(1, 20, n),
        amount=r.money(n),
        currency=r.among(currencies(m), n),
        ip=values.ipv4(r.integers(1 << 24, 224 << 24, n)),
        note=(r.words(n) + ", " + r.words(n)).zip_with(r.chance(0.05, n), r.words(n)),
    )


def wide(m: Making) -> None:
    r, n = m.random, m.rows // 8
    pl.DataFrame(
        {f"c{i}": r.names(n) for i in range(30)}
        | {"sku": m.read("orders.csv", n)["sku"]}
        | {f"d{i}": r.money(n) for i in range(10)}
    ).write_csv(m.target, quote_style="always", line_terminator="\r\n")


def fees(m: Making) -> pl.DataFrame:
    keys = columns(currency=currencies(m)).join(columns(qty=np.arange(1, 18)), how="cross")
    return keys.with_columns(name=m.random.names(len(keys)), price=m.random.money(len(keys)))


def orders_with_breaks(m: Making) -> pl.DataFrame:
    frame = m.read("orders.csv")
    note = frame["note"]
    return frame.with_columns(note=(note + '\n"urgent"').zip_with(m.random.chance(0.2, len(note)), note))


def revisions(m: Making) -> pl.DataFrame:
    """Many rows a key, in no order. They agree on `price`, and not on `name`."""
    r, n = m.random, PRODUCTS * DUPLICATES
    rows = m.read("products.csv")[r.distinct(n, n) % PRODUCTS]
    return rows.select("sku", "price", name=r.words(n, 4), line=np.arange(n), revision=r.distinct(n, n))


def events(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 2
    groups = [values.hexadecimal(r.integers(0x1000, 1 << 16, n)) for _ in range(6)]
    host = (":" + groups[1] + ":" + groups[2] + ":" + groups[3] + ":" + groups[4] + ":" + groups[5]).zip_with(
        r.chance(0.5, n), "::" + groups[5]
    )
    return columns(
        seen=values.instant(r.integers(0, YEAR, n), r.integers(-8, 10, n)),
        sensor="S" + text(r.integers(0, SENSORS, n)),
        weight=values.cents(r.integers(0, BANDS * 100, n)),
        serial=r.integers(0, SERIALS, n),
        sku=values.sku(r.integers(0, PRODUCTS * 11 // 10, n)),
        qty=r.integers(1, 100, n),
        ip=values.ipv6_site(r.integers(0, SITES * 11 // 10, n)) + ":" + groups[0] + host,
        phone=text(r.integers(10**10, 10**11, n)),
    )


def bands(m: Making) -> pl.DataFrame:
    r, n = m.random, BANDS
    low = r.distinct(n, n) * 100
    return columns(low=values.cents(low), high=values.cents(low + r.integers(80, 100, n)), band=r.words(n))


def recalls(m: Making) -> pl.DataFrame:
    """Ranges that overlap and nest, about five deep."""
    r, n = m.random, 50_000
    low = r.distinct(SERIALS, n)
    return columns(low=low, high=low + r.integers(1, SERIALS // n * 10, n), reason=r.words(n))


def networks6(m: Making) -> pl.DataFrame:
    r, n = m.random, SITES
    site, lengths = values.ipv6_site(r.distinct(n, n)), r.integers(32, 34, n)
    return columns(
        network=site + "::/" + text(lengths),
        low=site + ":0000",
        high=site + ":" + values.hexadecimal((1 << 48 - lengths) - 1),
        asn=r.integers(1, 400_000, n),
        org=r.words(n),
    )


def carriers(m: Making) -> pl.DataFrame:
    codes = np.concatenate(
        [10 ** (n - 1) + m.random.distinct(9 * 10 ** (n - 1), 600 * 3 ** (n - 3)) for n in PREFIX_LENGTHS]
    )
    return columns(code=codes, carrier=m.random.words(len(codes)))


def calibrations(m: Making) -> pl.DataFrame:
    r, n = m.random, 200_000
    return columns(
        sensor="S" + text(r.integers(0, SENSORS, n)),
        since=values.instant(r.distinct(YEAR, n), r.integers(-8, 10, n)),
        gain=r.money(n),
    )


def discounts(m: Making) -> pl.DataFrame:
    r, n = m.random, PRODUCTS * 5
    index = r.distinct(n, n)
    return columns(
        sku=values.sku(index // 5),
        min_qty=index % 5 * 20 + r.integers(1, 20, n),
        percent=r.integers(1, 40, n),
    )


def requests(m: Making) -> pl.DataFrame:
    r, n = m.random, m.rows // 4
    site = r.site(r.integers(0, PATTERNS * 11 // 10, n))
    return columns(
        host=r.words(n) + "." + site + ".example", path="/" + site + "/" + r.words(n), agent=r.names(n)
    )


def patterns(m: Making) -> pl.DataFrame:
    site = m.random.site(np.arange(PATTERNS))
    return columns(
        site=site, hosts="*." + site + ".example", paths="/" + site + "/*", team=m.random.words(PATTERNS)
    )


def revised_customers(m: Making) -> pl.DataFrame:
    """In another order, and with a tenth of the addresses changed."""
    rows = m.read("customers.csv").sample(fraction=1, shuffle=True, seed=1)
    return rows.with_columns(
        pl.when(pl.int_range(pl.len()) % 10 == 0).then(pl.col("email") + ".new").otherwise("email")
    )


def huge(m: Making) -> None:
    """Orders, then a hole that takes the file to 10 GB without filling the disk."""
    with m.target.open("wb") as file:
        file.write(m.path("quarter_orders.csv").read_bytes())
        file.truncate(10**10)


def typed_orders(m: Making, rows: int) -> pl.DataFrame:
    return m.read("orders.csv", rows).with_columns(pl.col("order_id", "qty").cast(pl.Int64))


def nested(m: Making) -> pl.DataFrame:
    """Inner members are in alphabetical order, as ClickHouse writes them so."""
    return typed_orders(m, m.rows // 4).select(
        "order_id",
        customer=pl.struct("customer_id", host=pl.struct("ip", path="C:\\users\\" + pl.col("note"))),
        remark='said "' + pl.col("note") + '"\n\tat the café {twice}',
        item=pl.struct("amount", "qty", "sku"),
        tags=pl.concat_list("currency", "note"),
    )


def fixed_lines(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(line=pl.concat_str(pl.col(name).str.pad_end(width) for name, width in WIDTHS.items()))


def fixed(m: Making) -> None:
    fixed_lines(m.read("orders.csv")).write_csv(m.target, include_header=False, quote_style="never")


def ebcdic(m: Making) -> None:
    frame = m.read("orders.csv")
    # A packed number's bytes, read in hexadecimal, are its digits and then C for plus.
    keys = bytes.fromhex((frame["sku"].str.slice(4) + "C").str.join().item())
    lines = fixed_lines(frame)["line"].str.join().item().encode("cp037")
    np.hstack([np.frombuffer(part, np.uint8).reshape(len(frame), -1) for part in (keys, lines)]).tofile(
        m.target
    )


def workbook(m: Making) -> None:
    frame, book = m.read("some_customers.csv"), openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [frame.columns, *frame.iter_rows()]:
        sheet.append(row)
    book.save(m.target)


Recipe = Callable[[Making], pl.DataFrame | None]


def compressed(tool: str) -> Recipe:
    def recipe(m: Making) -> None:
        with m.target.open("wb") as file:
            subprocess.run([tool, "-c", m.path("orders.csv")], stdout=file, check=True)

    return recipe


def rekeyed(source: str, pattern: str, replacement: str) -> Recipe:
    return lambda m: m.read(source).with_columns(pl.col("sku").str.replace(pattern, replacement))


RECIPES: dict[str, Recipe] = {
    "products.csv": products,
    "products.tsv": lambda m: m.read("products.csv"),
    "products_lower.csv": rekeyed("products.csv", "SKU", "sku"),
    "products_numbered.csv": rekeyed("products.csv", "SKU-0*([0-9])", "$1"),
    "products_other.csv": rekeyed("products.csv", "SKU", "ALT"),
    "products_unicode.csv": rekeyed("products.csv", "SKU", "Größe-товар"),
    "tiny_products.csv": lambda m: m.read("products.csv", 3),
    "customers.csv": customers,
    "some_customers.csv": lambda m: m.read("customers.csv", m.rows // 20),
    "some_customers.xlsx": workbook,
    "orders.csv": orders,
    "orders.tsv": lambda m: m.read("orders.csv"),
    "orders.jsonl": lambda m: typed_orders(m, m.rows // 2),
    "orders.dat": fixed,
    "orders.ebc": ebcdic,
    "orders.csv.gz": compressed("gzip"),
    "orders.csv.zst": compressed("zstd"),
    "orders_breaks.csv": orders_with_breaks,
    "orders_numbered.csv": rekeyed("orders.csv", "SKU-", ""),
    "orders_unicode.csv": rekeyed("orders.csv", "SKU", "Größe-товар"),
    "quarter_orders.csv": lambda m: m.read("orders.csv", m.rows // 4),
    "some_orders.csv": lambda m: m.read("orders.csv", m.rows // 20),
    "few_orders.csv": lambda m: m.read("orders.csv", 1000),
    "tiny_orders.csv": lambda m: m.read("orders.csv", 3),
    "huge_orders.csv": huge,
    "nested.jsonl": nested,
    "wide.csv": wide,
    "rates.csv": rates,
    "networks.csv": networks,
    "fees.csv": fees,
    "revisions.csv": revisions,
    "events.csv": events,
    "bands.csv": bands,
    "recalls.csv": recalls,
    "networks6.csv": networks6,
    "carriers.csv": carriers,
    "calibrations.csv": calibrations,
    "discounts.csv": discounts,
    "requests.csv": requests,
    "revised_customers.csv": revised_customers,
    "patterns.csv": patterns,
    "few_patterns.csv": lambda m: m.read("patterns.csv", 100),
}
