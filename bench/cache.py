"""The jobs of the disk cache and of spill. Each keeps its files on the data's disk."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from . import check, peers
from .jobs import Baseline, Faster, Job, Within, enrich
from .queries import duck, left_join
from .runner import CommandError, Result, Runner
from .store import LOAD, TABLE, Trial

ADD = "name,city,segment"
MATCH = f"--on customer_id --add {ADD}"
IN_MEMORY = Baseline("in memory", enrich("orders.csv", TABLE, MATCH))


def joined(records: str, rows: str) -> str:
    return left_join(records, rows, "r.customer_id = t.customer_id", ADD)


JOBS = {
    "cache-few": Job(
        enrich("few_orders.csv", "store:t", MATCH),
        joined("few_orders.csv", duck(TABLE)),
        Faster(30),
        {"duckdb": joined("few_orders.csv", "stored")},
    ),
    "cache-big": Job(
        f"{IN_MEMORY.line} --cache disk", joined("orders.csv", duck(TABLE)), Within(1), baseline=IN_MEMORY
    ),
    "spill": Job(IN_MEMORY.line, joined("orders.csv", duck(TABLE)), Within(3), baseline=IN_MEMORY),
}


def private_peak(command: list[str]) -> int:
    """In bytes, sampled: the resident size would count the pages of the spill file too."""
    peak = 0
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(found[1]) * 1024 if found else 0)
            time.sleep(0.001)
    return peak


def race(trial: Trial, ours: list[str], others: dict[str, list[str]], repeats: int = 1) -> None:
    """keyway's first run, which builds any index, is not timed."""
    trial.runner.time(ours, trial.out)
    for _ in range(trial.runner.runs):
        for tool, command in others.items():
            trial.note(tool, command)
        for _ in range(repeats):
            trial.note("keyway", ours)
    if not check.is_right(trial.out, trial.result.job.truth):
        trial.result.faults.append("keyway's output differs")


def few(trial: Trial, ours: list[str]) -> None:
    trial.runner.time(trial.keyway(LOAD), trial.out)
    others = {}
    if trial.runner.with_peers:
        database = str(trial.folder / "t.duckdb")
        trial.runner.time(["duckdb", database, "-c", f"CREATE TABLE stored AS FROM {duck(TABLE)}"], trial.out)
        others["duckdb"] = [*peers.duckdb(trial.result.job.peers["duckdb"], trial.out), "-readonly", database]
    race(trial, ours, others, repeats=30)


def spill(trial: Trial, ours: list[str]) -> None:
    budget = Path(TABLE).stat().st_size // 4
    limited = [*ours, "--memory", str(budget)]
    race(trial, limited, {IN_MEMORY.name: ours})
    peak = private_peak(limited)
    trial.result.timings["keyway"].peak_mb = peak / 1e6
    if peak > budget:
        trial.result.faults.append(f"{peak} bytes of private memory pass the budget of {budget}")


def run(runner: Runner, name: str) -> Result:
    result = Result(name, JOBS[name])
    with (
        tempfile.TemporaryDirectory(dir=Path.cwd()) as folder,
        patch.dict(os.environ, KEYWAY_STORE=f"{folder}/store.db", XDG_CACHE_HOME=folder, TMPDIR=folder),
    ):
        trial = Trial(runner, Path(folder), result)
        ours = runner.command(result.job.line, trial.out)
        try:
            if name == "cache-few":
                few(trial, ours)
            elif name == "spill":
                spill(trial, ours)
            else:
                race(trial, ours, {IN_MEMORY.name: runner.command(IN_MEMORY.line, trial.out)})
        except CommandError as error:
            result.faults.append(f"a command failed: {error}")
    return result
