"""The same lookup in each peer's language, in the fastest form that we know."""

from dataclasses import dataclass, replace

from .data import PREFIX_LENGTHS

Queries = dict[str, str]


def duck(name: str) -> str:
    if name.endswith(".jsonl"):
        return f"read_ndjson('{name}')"
    return f"read_csv('{name}', all_varchar=true, header=true)"


def each(pattern: str, names: str, separator: str = ", ") -> str:
    return separator.join(pattern.format(name) for name in names.split(","))


def left_join(records: str, rows: str, condition: str, add: str) -> str:
    """DuckDB's join of a file, r, with any rows, t."""
    return f"SELECT r.*, {each('t.{}', add)} FROM {duck(records)} r LEFT JOIN {rows} t ON {condition}"


def exact(records: str, table: str, keys: str, add: str) -> Queries:
    equal = each("r.{0} = t.{0}", keys, " AND ")
    return {
        "duckdb": left_join(records, duck(table), equal, add),
        "polars": f"scan('{records}').join(scan('{table}').select({f'{keys},{add}'.split(',')}), "
        f"on={keys.split(',')}, how='left')",
        "clickhouse": f"SELECT r.*, {each('t.{}', add)} FROM file('{records}') r "
        f"LEFT ANY JOIN file('{table}') t ON {equal}",
    }


@dataclass(frozen=True)
class Cast:
    """How each peer parses a column, whose name goes in the braces."""

    duckdb: str
    polars: str
    clickhouse: str


DATE = Cast("{}::DATE", "pl.col('{}').str.to_date('%F')", "toDate({})")
DECIMAL = Cast("{}::DOUBLE", "pl.col('{}').cast(pl.Float64)", "toFloat64({})")
INTEGER = Cast("{}::BIGINT", "pl.col('{}').cast(pl.Int64)", "toInt64({})")
INSTANT = Cast(
    "{}::TIMESTAMPTZ", "pl.col('{}').str.to_datetime('%FT%T%:z')", "parseDateTimeBestEffort({}, 'UTC')"
)


@dataclass(frozen=True)
class AsOf:
    """The last row whose `low` is not above the record's value, if its `high` is not below it."""

    records: str
    table: str
    value: str
    low: str
    cast: Cast
    add: str
    key: str = ""
    high: str = ""

    def duckdb(self, rows: str = "", value: str = "") -> str:
        cast = self.cast.duckdb.format
        add = f"if(x <= {cast(self.high)}, t.{{0}}, NULL) AS {{0}}" if self.high else "t.{}"
        equal = f"r.{self.key} = t.{self.key} AND " if self.key else ""
        return (
            f"SELECT r.* EXCLUDE x, {each(add, self.add)} "
            f"FROM (SELECT *, {value or cast(self.value)} x FROM {duck(self.records)}) r "
            f"ASOF LEFT JOIN {rows or duck(self.table)} t ON {equal}x >= {cast('t.' + self.low)}"
        )

    def polars(self, rows: str = "") -> str:
        cast = self.cast.polars.format
        kept = [name for name in (self.key, self.high) if name] + self.add.split(",")
        rows = rows or f"scan('{self.table}')"
        query = (
            f"scan('{self.records}').with_columns(x={cast(self.value)}).sort('x').join_asof("
            f"{rows}.select(*{kept}, x={cast(self.low)}).sort('x'), "
            f"on='x', by={self.key or None!r}, check_sortedness=False)"
        )
        if self.high:
            inside = f"pl.when(pl.col('x') <= {cast(self.high)}).then(pl.col({self.add.split(',')}))"
            query += f".with_columns({inside}).drop('{self.high}')"
        return query + ".drop('x')"

    def clickhouse(self, rows: str = "") -> str:
        cast = self.cast.clickhouse.format
        add = "if(r.x <= t.top, t.{0}, '') AS {0}" if self.high else "t.{}"
        top = f", {cast(self.high)} top" if self.high else ""
        key = self.key or "materialize(0)"
        rows = rows or f"file('{self.table}')"
        return (
            f"SELECT r.* EXCEPT (x, k), {each(add, self.add)} "
            f"FROM (SELECT *, {key} k, {cast(self.value)} x FROM file('{self.records}')) r "
            f"ASOF LEFT JOIN (SELECT {self.add}, {key} k, {cast(self.low)} x{top} FROM {rows}) t "
            "ON r.k = t.k AND r.x >= t.x"
        )

    def queries(self) -> Queries:
        return {"duckdb": self.duckdb(), "polars": self.polars(), "clickhouse": self.clickhouse()}


def network(records: str, table: str, version: int) -> Queries:
    """DuckDB has no addresses, so the table also gives it each network's bounds."""
    join = AsOf(records, table, "ip", "low", INTEGER, "asn,org", high="high")
    if version == 4:
        duckdb = join.duckdb(value="(string_split(ip,'.')::BIGINT[]).list_reduce((a,b) -> a*256+b)")
    else:
        as_integer = replace(INTEGER, duckdb="('0x' || replace(left({}, 14), ':', ''))::BIGINT")
        duckdb = replace(join, cast=as_integer).duckdb()
    return {
        "duckdb": duckdb,
        "clickhouse": "CREATE DICTIONARY n (network String, asn String, org String) PRIMARY KEY network "
        f"SOURCE(CLICKHOUSE(QUERY $$SELECT network, asn, org FROM file('{table}')$$)) "
        "LAYOUT(IP_TRIE) LIFETIME(0);"
        "SELECT * EXCEPT m, m.1 asn, m.2 org FROM "
        f"(SELECT *, dictGet(n, ('asn', 'org'), toIPv{version}(ip)) m FROM file('{records}'))",
    }


def earliest_range() -> Queries:
    """DuckDB clips each range to what no earlier one covers, which spares it an inequality join."""
    clipped = (
        "(SELECT greatest(low::BIGINT, max(high::BIGINT) OVER (ORDER BY low::BIGINT ROWS BETWEEN "
        "UNBOUNDED PRECEDING AND 1 PRECEDING) + 1) AS start, high, reason "
        f"FROM {duck('recalls.csv')} QUALIFY start <= high::BIGINT)"
    )
    join = AsOf("events.csv", "recalls.csv", "serial", "start", INTEGER, "reason", high="high")
    return {
        "duckdb": join.duckdb(clipped),
        "clickhouse": "CREATE DICTIONARY n (k UInt64, a Int64, b Int64, reason String) PRIMARY KEY k "
        "SOURCE(CLICKHOUSE(QUERY $$SELECT toUInt64(0) k, toInt64(low) a, toInt64(high) b, reason "
        "FROM file('recalls.csv')$$)) LAYOUT(RANGE_HASHED(range_lookup_strategy 'min')) "
        "RANGE(MIN a MAX b) LIFETIME(0);"
        "SELECT *, dictGet(n, 'reason', toUInt64(0), toInt64(serial)) reason FROM file('events.csv')",
    }


def longest_prefix() -> Queries:
    """One hash join for each length of prefix."""
    lengths = ",".join(map(str, reversed(PREFIX_LENGTHS)))
    joins = each("LEFT JOIN t t{0} ON left(phone, {0}) = t{0}.code", lengths, " ")
    chain = each(
        ".join(scan('carriers.csv').select('code', c{0}='carrier'), how='left', "
        "left_on=pl.col('phone').str.head({0}), right_on='code', coalesce=False).drop('code')",
        lengths,
        "",
    )
    found = each("'c{}'", lengths)
    return {
        "duckdb": f"WITH t AS MATERIALIZED (FROM {duck('carriers.csv')}) SELECT r.*, "
        f"coalesce({each('t{}.carrier', lengths)}) AS carrier FROM {duck('events.csv')} r {joins}",
        "polars": f"scan('events.csv'){chain}.with_columns(carrier=pl.coalesce({found})).drop({found})",
    }


def best_discount() -> Queries:
    """A running maximum turns the inequality into an as-of join."""
    join = AsOf("events.csv", "discounts.csv", "qty", "min_qty", INTEGER, "percent", key="sku")
    running = "(SELECT sku, min_qty, {} OVER (PARTITION BY sku ORDER BY min_qty::INTEGER) AS best FROM {})"
    duckdb = running.format("max(percent::INTEGER)", duck(join.table))
    clickhouse = running.format("max(percent::INTEGER)", f"file('{join.table}')")
    return {
        "duckdb": join.duckdb(f"(SELECT sku, min_qty, best AS percent FROM {duckdb})"),
        "polars": join.polars(
            f"scan('{join.table}').sort({INTEGER.polars.format('min_qty')})"
            f".with_columns({INTEGER.polars.format('percent')}.cum_max().over('sku'))"
        ),
        "clickhouse": join.clickhouse(f"(SELECT sku, min_qty, toString(best) AS percent FROM {clickhouse})"),
    }


def nested_key() -> Queries:
    return {
        "duckdb": left_join("nested.jsonl", duck("products.csv"), "r.item.sku = t.sku", "name,price"),
        "polars": "scan('nested.jsonl').with_columns(sku=pl.col('item').struct.field('sku')).join("
        "scan('products.csv').select('sku', 'name', 'price'), on='sku', how='left').drop('sku')",
        "clickhouse": "SELECT r.*, t.name, t.price FROM file('nested.jsonl') r "
        "LEFT ANY JOIN file('products.csv') t ON tupleElement(r.item, 'sku') = t.sku",
    }
