"""Work that Arrow data is spared changes no answer and no message."""

from datetime import datetime
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest

import keyway

pytestmark = pytest.mark.usefixtures("command")


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())], ids=str
)
@pytest.mark.parametrize("match_empty", [False, True])
def test_a_key_that_misses_as_it_is_spelt_is_still_read(kind, match_empty):
    known = "café, with a name that is long"
    spellings = [known, known.replace("é", "e\u0301"), f"\u00a0{known} ", "чай", "thé", "tea", " ", "", None]
    table = pa.table({"k": [known, " чай", ""], "v": [1, 2, 3]})
    records = pa.table({"k": pa.array(spellings * 3000).cast(kind)})
    result = keyway.enrich(records, table=table, on="k", match_empty=match_empty)
    assert result["v"].to_pylist() == [1, 1, 1, 2, None, None, *[3 if match_empty else None] * 3] * 3000


def test_a_miss_that_is_not_utf8_is_a_fault():
    records = pa.table(
        {"k": pa.array([b"a long key that is known", b"a long key that is \xff"]).view(pa.string())}
    )
    with pytest.raises(keyway.Error, match="row 2, column 'k'.*is not UTF-8"):
        keyway.enrich(records, table=pa.table({"k": ["a long key that is known"], "v": [1]}), on="k")


@pytest.mark.parametrize(
    "values",
    [
        [1.5, 2.25],
        [0.0, -0.0],
        [-7, None],
        [Decimal("1.50"), Decimal("2.00")],
        [datetime(2024, 1, 1), datetime(2024, 1, 2, 3)],
    ],
    ids=str,
)
def test_typed_values_disagree_in_a_frame_as_in_a_file(values):
    options = {"table": pa.table({"k": [1, 1, 2, 2], "v": [values[0]] * 2 + values}), "on": "k"}
    assert keyway.enrich(pa.table({"k": [1]}), **options)["v"].to_pylist() == values[:1]
    messages = []
    for output in (None, "out.csv"):
        with pytest.raises(keyway.Error, match="rows 3 and 4 have") as raised:
            keyway.enrich(pa.table({"k": [2]}), output=output, **options)
        messages.append(raised.value.message)
    assert messages[0] == messages[1]


@pytest.mark.parametrize(
    "options",
    [
        {"on": "k"},
        {"on": "k", "add": "v:number"},
        {"on": "n:number", "multiple": "list"},
        {"on": "n", "as_of": "at"},
    ],
    ids=str,
)
def test_a_few_records_get_what_they_would_among_many(options):
    numbers = range(3000)
    table = pl.DataFrame(
        {
            "k": [f"k{n}" for n in numbers],
            "n": [n // 2 for n in numbers],
            "at": numbers,
            "v": [*map(str, numbers[1:]), "0.5"],
        }
    ).with_columns(coded=pl.col("k").cast(pl.Categorical))
    records = table.select("k", "n", "at").with_columns(pl.col("k").str.replace("k2$", " k3"))
    many = keyway.enrich(records, table=table, **options).head(10)
    few = keyway.enrich(records.head(10), table=table, **options)
    assert few.schema == many.schema and few.equals(many)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_few_hits_in_a_big_table_are_all_found(threads):
    """Most records miss, so a screen is put before the index. Then most hit, and it is taken away."""
    rows = 140_000
    table = pl.select(v=pl.int_range(rows)).with_columns(k=pl.format("key {}", "v"))
    number = pl.int_range(3 * rows)
    number = pl.when(number < rows).then(number * 7919 % (10 * rows)).otherwise(number % rows)
    records = pl.select(n=number).with_columns(
        k=pl.when(pl.col("n") % 50 == 0).then(pl.format(" key {}", "n")).otherwise(pl.format("key {}", "n"))
    )
    result = keyway.enrich(records, table=table, on="k", threads=threads)
    assert result["v"].equals(records.select(pl.when(pl.col("n") < rows).then("n")).to_series())


def test_strings_outlive_a_stock_whose_rows_were_all_picked():
    values = ["the first of two long values", "the second of two long values"]
    table = pl.DataFrame({"k": [1, 2], "v": values})
    result = keyway.enrich(pl.DataFrame({"k": [1, 2, 3] * 30_000}), table=table, on="k")
    assert result["v"].to_list() == [*values, None] * 30_000
