"""Preloading a table from a database, beside a bare client that fetches the same values and drops them."""

import shlex
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tests.database_servers import Database, Postgres, output_of, sqlite_database

from .jobs import RACE, Baseline, Job, Within
from .runner import Result, Runner

TABLE = "customers.csv"
CREATE = "create table t(customer_id text, name text, city text, segment text, email text);\n"
SELECT = "SELECT customer_id, name, city, segment FROM t"
LINE = "keyway enrich few_orders.csv --table t --on customer_id --add name,city,segment -o OUT --db"

JOBS = {
    f"preload-{driver}": Job(LINE, RACE["few"].truth, Within(1.3), baseline=Baseline(bare, ""), copy=False)
    for driver, bare in {"postgres": "bare COPY", "sqlite": "bare fetch", "odbc": "bare fetch"}.items()
}


def filled(driver: str, folder: Path, stack: ExitStack) -> Database:
    """ODBC goes to PostgreSQL."""
    if driver == "sqlite":
        database = sqlite_database(folder / "customers.db")
        stack.callback((folder / "customers.db").unlink)
        database.run(f"{CREATE}.import --csv --skip 1 {TABLE} t")
    else:
        database = stack.enter_context(Postgres()).database(odbc=driver == "odbc")
        database.run(f"{CREATE}\\copy t from {TABLE} csv header\nvacuum freeze analyze t; checkpoint;")
    return database


def bare_client(runner: Runner) -> Path:
    source, bare = Path(__file__).with_name("bare_fetch.c"), runner.scratch / "bare-fetch"
    output_of(["gcc", "-O2", str(source), "-o", str(bare), "-lpq", "-lsqlite3", "-lodbc"])
    return bare


def run(runner: Runner, name: str) -> Result:
    job, driver, bare = JOBS[name], name.removeprefix("preload-"), bare_client(runner)
    with ExitStack() as stack:
        address = filled(driver, runner.scratch, stack).address
        arguments = {
            "postgres": [address, f"COPY ({SELECT}) TO STDOUT"],
            "sqlite": [address.removeprefix("sqlite:"), SELECT],
            "odbc": [address.removeprefix("odbc:") + ";UseDeclareFetch=1;Fetch=10000", SELECT],
        }[driver]
        assert job.baseline
        baseline = replace(job.baseline, line=shlex.join([str(bare), driver, *arguments]))
        result = runner.run(name, replace(job, line=f"{LINE} {shlex.quote(address)}", baseline=baseline))
    return result
