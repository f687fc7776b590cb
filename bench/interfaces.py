"""One lookup through every interface, on data of several shapes and sizes. The slowest gives the figure."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from . import library, peers
from .corners import ADDED, CUSTOMERS, PRODUCTS, plain
from .runner import CommandError, Result, Runner, Timing
from .service import ECHO, TOKEN, echoing, running, upload

PYTHON = """
import json, sys, time, keyway
start = time.perf_counter()
keyway.enrich(sys.argv[1], output=sys.argv[2], **json.loads(sys.argv[3]))
print("inner", time.perf_counter() - start, file=sys.stderr)
"""
# The service is not charged for starting curl, nor for curl's writing of a file.
DISCARDING = ["-o", os.devnull, "-w", "%{stderr}inner %{time_total}"]


@dataclass(frozen=True)
class Case:
    records: str
    table: str
    on: str = "key"
    add: str = ADDED


def paired(name: str) -> Case:
    return Case(f"{name}.csv", f"{name}_table.csv")


CASES = {
    "any-few": Case("few_orders.csv", PRODUCTS, "sku"),
    "any-40m": Case("tenfold_orders.csv", PRODUCTS, "sku"),
    "any-in-20m": Case("orders.csv", "all_customers.csv", *CUSTOMERS),
    "any-skewed": paired("skewed"),
    "any-long-keys": paired("long_keys"),
    "any-long-records": Case("long_records.csv", PRODUCTS, "sku"),
    "any-cyrillic": paired("cyrillic"),
    "any-missed": paired("absent"),
}
JOBS = {name: plain(case.records, case.table, case.on, case.add) for name, case in CASES.items()}


def write_jobs(case: Case, folder: Path) -> tuple[Path, Path]:
    """One with a lookup step, and one whose rules call the lookup by name. JSON is YAML."""
    records, lookup = os.path.abspath(case.records), {"table": os.path.abspath(case.table), "on": case.on}
    lookup["add"] = case.add
    columns = case.add.split(",")
    rules = f"%%{columns[0]} = CALL(t, %%{case.on})\n" + "".join(
        f"%%{c} = %%{{t.{c}}}\n" for c in columns[1:]
    )
    (folder / "call.rules").write_text(rules)
    step, call = folder / "step.yaml", folder / "call.yaml"
    step.write_text(json.dumps({"input": records, "steps": [lookup]}))
    steps = [{"rules": "call.rules", "add": case.add}]
    call.write_text(json.dumps({"input": records, "lookups": {"t": lookup}, "steps": steps}))
    return step, call


def checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return subprocess.run(["cksum"], stdin=file, capture_output=True, check=True).stdout


def up_and_down(runner: Runner, records: str, reply: Path) -> float:
    with echoing(reply, runner.scratch) as url:
        return runner.time([*upload("POST", records, url), *DISCARDING], runner.scratch / "nothing")


def time_tool(runner: Runner, result: Result, tool: str, command: list[str], out: Path) -> None:
    """Leaves the tool's output in `out`."""
    try:
        times = [runner.time([*command, *DISCARDING * (tool == "HTTP")], out) for _ in range(runner.runs - 1)]
        result.timings[tool] = Timing(min([*times, runner.time(command, out)]), 0, 0)
    except CommandError as error:
        result.faults.append(f"{tool} failed: {error}")


def run(runner: Runner, name: str) -> Result:
    """Every interface must write the command's bytes, which the other groups check."""
    case, out, keyway = CASES[name], runner.scratch / "out.csv", str(runner.keyway)
    result, sums = Result(name, JOBS[name]), set()
    step, call = write_jobs(case, runner.scratch)
    options = {"table": case.table, "on": case.on, "add": case.add}
    words = [word for option in (options | {"output": str(out)}).items() for word in option]
    python = ["env", f"PYTHONPATH={runner.keyway.parent / 'python'}", sys.executable, "-c", PYTHON]
    env = os.environ | {"KEYWAY_TOKEN": TOKEN, "KEYWAY_STORE": f"{out}.db", "TMPDIR": str(runner.scratch)}
    with running(keyway, "serve", str(call), "--listen", "127.0.0.1:0", env=env) as server:
        assert server.stdout
        url = server.stdout.readline().decode().split()[-1].rstrip("/")
        ours = {
            "command": runner.command(result.job.line, out),
            "job": [keyway, "run", str(step)],
            "rules": [keyway, "run", str(call)],
            "C": [str(library.build(runner, "enrich")), case.records, *words],
            "Python": [*python, case.records, str(out), json.dumps(options)],
            "HTTP": upload("POST", case.records, f"{url}/v1/lookups/t/enrich"),
        }
        for tool, command in ours.items():
            time_tool(runner, result, tool, command, out)
            sums.add(checksum(out) if out.exists() else b"")
    if len(sums) > 1:
        result.faults.append("the interfaces' outputs differ")
    if not result.faults:
        result.timings["keyway"] = max(result.timings.values(), key=lambda timing: timing.seconds)
        echoes = [up_and_down(runner, case.records, out) for _ in range(runner.runs)]
        result.timings[ECHO.name] = Timing(min(echoes), 0, 0)
    time_tool(runner, result, "cp", ["cp", case.records, str(out)], out)
    for peer, query in result.job.peers.items() if runner.with_peers else ():
        time_tool(runner, result, peer, peers.command(peer, query, out), out)
    out.unlink(missing_ok=True)
    return result
