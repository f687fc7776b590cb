"""The command that runs a query in each peer. Python and Node report a time without their start-up."""

import os
import shlex
import sys
from pathlib import Path

from .jobs import files_in

POLARS = """import sys, time, polars as pl
def scan(name):
    if name.endswith('xlsx'):
        return pl.read_excel(name, engine='calamine').lazy()
    if name.endswith('jsonl'):
        return pl.scan_ndjson(name)
    return pl.scan_csv(name, infer_schema=False, separator='\\t' if name.endswith('tsv') else ',')
start = time.perf_counter()
{}
print('inner', time.perf_counter() - start, file=sys.stderr)"""

CLICKHOUSE = """const session = new (require(process.argv[1]).Session)();
session.query('SET input_format_try_infer_dates=0, input_format_try_infer_datetimes=0, ' +
              'output_format_json_quote_64bit_integers=0, max_threads=' + process.argv[3]);
const start = performance.now();
for (const query of process.argv[2].split(';')) session.query(query);
console.error('inner', (performance.now() - start) / 1000);
session.cleanup();"""


def duckdb(query: str, out: Path) -> list[str]:
    form = {".csv": "HEADER", ".tsv": "HEADER, DELIMITER '\t'", ".jsonl": "FORMAT JSON"}[out.suffix]
    return ["duckdb", "-c", f"SET preserve_insertion_order=false; COPY ({query}) TO '{out}' ({form})"]


def polars(query: str, out: Path) -> list[str]:
    sink = {".csv": "sink_csv({})", ".tsv": "sink_csv({}, separator='\\t')", ".jsonl": "sink_ndjson({})"}
    return [sys.executable, "-c", POLARS.format(f"{query}.{sink[out.suffix].format(repr(str(out)))}")]


def clickhouse(query: str, out: Path) -> list[str]:
    forms = {".csv": "CSVWithNames", ".tsv": "TSVWithNames", ".jsonl": "JSONEachRow"}
    for path in map(Path, files_in(query)):
        if path.suffix != ".jsonl":
            with path.open() as file:
                header = file.readline().strip().replace('"', "").replace("\t", ",")
            schema = ", ".join(f"{column} String" for column in header.split(","))
            query = query.replace(f"'{path}'", f"'{path.absolute()}', {forms[path.suffix]}, '{schema}'")
    query += f" INTO OUTFILE '{out}' TRUNCATE FORMAT {forms[out.suffix]}"
    threads = len(os.sched_getaffinity(0))
    return ["node", "-e", CLICKHOUSE, f"{sys.prefix}/node_modules/chdb", query, str(threads)]


def command(peer: str, query: str, out: Path) -> list[str]:
    """A peer with no language of its own has a command line for its query."""
    languages = {"duckdb": duckdb, "polars": polars, "clickhouse": clickhouse}
    return languages[peer](query, out) if peer in languages else shlex.split(query)
