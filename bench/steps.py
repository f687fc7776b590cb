"""A job file with three lookups in one pass: a small table, a big one, and an as-of."""

from dataclasses import replace
from pathlib import Path

from .jobs import raced
from .queries import DATE, AsOf, Queries, duck
from .runner import Result, Runner

STEPS = """
input: ${records}
steps:
  - {table: "${small}", on: sku, add: [product=name, price]}
  - {table: "${big}", on: customer_id, add: [name, city, segment]}
  - {table: "${rates}", on: currency, as-of: order_date=valid_from, add: rate}
"""
FILES = {"records": "orders.csv", "small": "products.csv", "big": "customers.csv", "rates": "rates.csv"}
RATE = AsOf("orders.csv", "rates.csv", "order_date", "valid_from", DATE, "rate", "currency")


def joined() -> Queries:
    """Each peer's as-of join, with the two others in place of its records."""
    columns = "r.*, p.name AS product, p.price AS price, c.name AS name, c.city AS city, c.segment AS segment"
    duckdb = (
        f"(SELECT {columns} FROM {duck('orders.csv')} r LEFT JOIN {duck('products.csv')} p USING (sku) "
        f"LEFT JOIN {duck('customers.csv')} c USING (customer_id))"
    )
    polars = (
        "scan('orders.csv').join(scan('products.csv').select('sku', 'price', product='name')"
        ".select('sku', 'product', 'price'), on='sku', how='left')"
        ".join(scan('customers.csv').select('customer_id', 'name', 'city', 'segment'), "
        "on='customer_id', how='left')"
    )
    return {
        "duckdb": RATE.duckdb().replace(duck("orders.csv"), duckdb),
        "polars": RATE.polars().replace("scan('orders.csv')", polars),
        "clickhouse": RATE.clickhouse().replace("file('orders.csv')", clickhouse_joins()),
    }


def clickhouse_joins() -> str:
    return (
        "(SELECT r.*, t.name AS name, t.city AS city, t.segment AS segment FROM "
        "(SELECT r.*, t.name AS product, t.price AS price FROM file('orders.csv') r "
        "LEFT ANY JOIN file('products.csv') t ON r.sku = t.sku) r "
        "LEFT ANY JOIN file('customers.csv') t ON r.customer_id = t.customer_id)"
    )


LINE = "keyway run JOB " + " ".join(f"--param {name}=HERE/{file}" for name, file in FILES.items())
JOBS = {"three-steps": raced(LINE, joined(), 6)}


def run(runner: Runner, name: str) -> Result:
    job, path = JOBS[name], runner.scratch / "job.yaml"
    path.write_text(STEPS)
    line = job.line.replace("JOB", str(path)).replace("HERE", str(Path.cwd()))
    return runner.run(name, replace(job, line=line))
