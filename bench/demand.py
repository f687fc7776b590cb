"""`--cache demand` on an indexed column of PostgreSQL."""

import shlex
from dataclasses import replace
from pathlib import Path

from tests.database_servers import Postgres

from .databases import bare_client
from .jobs import Baseline, Job, Within
from .queries import exact
from .runner import Result, Runner

CUSTOMERS = ("customers.csv", "customer_id", "name,city,segment")
PRODUCTS = ("products.csv", "sku", "name,price")
ONE_KEY = "SELECT name, city, segment FROM t WHERE customer_id = $1"


def demanded(records: str, table: tuple[str, str, str], times: float, options: str = "") -> Job:
    """Beside preload. ADDRESS stands for the server's, and the table's first column is its key."""
    line = f"keyway enrich {records} --db ADDRESS --table t --on {table[1]}:bytes --add {table[2]} -o OUT"
    truth, preload = exact(records, *table)["duckdb"], Baseline("preload", line)
    return Job(f"{line} --cache demand {options}", truth, Within(times), baseline=preload, copy=False)


JOBS = {
    "demand-few": demanded("few_orders.csv", CUSTOMERS, 0.1),
    "demand-many": replace(
        demanded("some_orders.csv", CUSTOMERS, 0.1, "--memory 48M"),
        baseline=Baseline("query a record", f"CLIENT each ADDRESS {shlex.quote(ONE_KEY)} some_orders.csv"),
        memory_mb=50,
    ),
    "demand-warm": demanded("orders.csv", PRODUCTS, 1.5),
}


def run(runner: Runner, name: str) -> Result:
    job, client = JOBS[name], bare_client(runner)
    table = job.files()[1]
    with Path(table).open() as file:
        columns = file.readline().strip().split(",")
    with Postgres() as server:
        database = server.database()
        database.run(
            f"create table t({' text, '.join(columns)} text);\n\\copy t from {table} csv header\n"
            f"create index on t({columns[0]}); vacuum freeze analyze t; checkpoint;"
        )

        def filled_in(line: str) -> str:
            return line.replace("CLIENT", shlex.quote(str(client))).replace("ADDRESS", database.address)

        assert job.baseline
        baseline = replace(job.baseline, line=filled_in(job.baseline.line))
        result = runner.run(name, replace(job, line=filled_in(job.line), baseline=baseline))
    return result
