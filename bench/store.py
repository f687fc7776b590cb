"""The store's jobs. Each works on a store of its own, on the data's disk, so that syncs are real."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from . import check
from .jobs import Baseline, Faster, Job, Within
from .queries import duck
from .runner import CommandError, Result, Runner

TABLE = "customers.csv"
LOAD = f"table load t {TABLE}"
MESSAGE = "revised_customers.csv"
CREATE = f"CREATE TABLE t AS FROM {duck(TABLE)}"
# DuckDB's MERGE is slower.
REPLACE = (
    f"BEGIN; CREATE TEMP TABLE m AS FROM {duck(MESSAGE)}; "
    "DELETE FROM t WHERE customer_id IN (SELECT customer_id FROM m); INSERT INTO t FROM m; COMMIT"
)
COMPARE = "COPY ((FROM t EXCEPT ALL FROM u) UNION ALL (FROM u EXCEPT ALL FROM t)) TO '/dev/null'"
AFRESH = Baseline("load and get", "")
FULL = Baseline("a full load", "")

JOBS = {
    "store-load": Job(LOAD, f"FROM {duck(TABLE)}", Faster(3), {"duckdb": CREATE}),
    "store-upsert": Job(
        f"table load t {MESSAGE} --key customer_id", f"FROM {duck(MESSAGE)}", Faster(2), {"duckdb": REPLACE}
    ),
    "store-diff": Job(f"table load t {MESSAGE}", "", Faster(2), {"duckdb": COMPARE}),
    "store-key": Job(LOAD, "", Faster(20), baseline=AFRESH),
    "store-key-1000": Job(LOAD, "", Faster(20), baseline=AFRESH),
    "store-criteria": Job(LOAD, "", Within(1), baseline=FULL),
}


class Trial:
    def __init__(self, runner: Runner, folder: Path, result: Result) -> None:
        self.runner, self.folder, self.result = runner, folder, result
        self.out, self.message = runner.scratch / "out.csv", runner.scratch / "message.csv"

    def clear(self) -> None:
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def keyway(self, line: str) -> list[str]:
        return self.runner.command(f"keyway {line}", self.out)

    def note(self, tool: str, *commands: list[str]) -> None:
        """Keeps the tool's best time for all the commands together. The first time, it measures memory."""
        if tool in self.result.timings:
            seconds = sum(self.runner.time(command, self.out) for command in commands)
            self.result.timings[tool].seconds = min(self.result.timings[tool].seconds, seconds)
            return
        parts = [self.runner.first_run(command, self.out, []) for command in commands]
        self.result.timings[tool] = max(parts, key=lambda part: part.peak_mb)
        self.result.timings[tool].seconds = sum(part.seconds for part in parts)

    def expect(self, text: str) -> None:
        if text not in self.out.read_text():
            self.result.faults.append(f"keyway did not print {text!r}")

    def duckdb(self, sql: str) -> list[str]:
        return ["duckdb", str(self.folder / "t.duckdb"), "-c", sql]

    def race(self, line: str, earlier_lines: Sequence[str] = (), earlier_sql: str = "") -> None:
        """Each run starts afresh, from what the earlier commands make. keyway's output is left."""
        for _ in range(self.runner.runs):
            self.clear()
            if self.runner.with_peers and earlier_sql:
                self.runner.time(self.duckdb(earlier_sql), self.out)
            if self.runner.with_peers:
                self.note("duckdb", self.duckdb(self.result.job.peers["duckdb"]))
            for earlier in earlier_lines:
                self.runner.time(self.keyway(earlier), self.out)
            self.note("keyway", self.keyway(line))

    def check_rows(self) -> None:
        self.runner.time(self.keyway("table export t"), self.out)
        if not check.is_right(self.out, self.result.job.truth):
            self.result.faults.append("keyway's output differs")

    def diff(self) -> None:
        self.race(
            "table diff t 1 2",
            [LOAD, self.result.job.line],
            f"{CREATE}; CREATE TABLE u AS FROM {duck(MESSAGE)}",
        )
        text, revised = self.out.read_text(), Path(MESSAGE).read_text().count(".new\n")
        if (text.count("\nremoved,"), text.count("\nadded,"), text.count(".new\n")) != (revised,) * 3:
            self.result.faults.append("keyway's output differs")

    def key(self, earlier_changes: int) -> None:
        with Path(TABLE).open() as file:
            header, keys = file.readline(), [line.split(",")[0] for line in islice(file, 0, None, 97)]
        for _ in range(self.runner.runs):
            self.clear()
            self.note(
                AFRESH.name, self.keyway(LOAD), self.keyway(f"get {keys[0]} --table store:t --on customer_id")
            )
        for number in range(earlier_changes + 5 * self.runner.runs):
            key = keys[number * 7919 % len(keys)]
            self.message.write_text(f"{header}{key},change {number},,,\n")
            change = self.keyway(f"table load t {self.message} --key customer_id")
            if number < earlier_changes:
                self.runner.time(change, self.out)
            else:
                self.note("keyway", change, self.keyway(f"get {key} --table store:t --on customer_id"))
                self.expect(f"change {number},")

    def criteria(self) -> None:
        """Every hundredth row is replaced, so that no block is left alone."""
        table = self.runner.scratch / "lots.csv"
        header, *lines = Path(TABLE).read_text().splitlines()
        table.write_text(f"{header},lot\n" + "".join(f"{line},{i % 100}\n" for i, line in enumerate(lines)))
        self.message.write_text(f"{header},lot\n" + "".join(f"X{line},0\n" for line in lines[::100]))
        for _ in range(self.runner.runs):
            self.clear()
            self.note(FULL.name, self.keyway(f"table load t {table}"))
            self.note("keyway", self.keyway(f"table load t {self.message} --criteria lot=0"))
            self.expect(f"removed {len(lines[::100])},")
        table.unlink()


def run(runner: Runner, name: str) -> Result:
    result = Result(name, JOBS[name])
    with (
        tempfile.TemporaryDirectory(dir=Path.cwd()) as folder,
        patch.dict(os.environ, KEYWAY_STORE=f"{folder}/store.db", XDG_CACHE_HOME=folder),
    ):
        trial = Trial(runner, Path(folder), result)
        try:
            if name == "store-load":
                trial.race(LOAD)
                trial.check_rows()
            elif name == "store-upsert":
                trial.race(result.job.line, [LOAD], CREATE)
                trial.check_rows()
            elif name == "store-diff":
                trial.diff()
            elif name == "store-criteria":
                trial.criteria()
            else:
                trial.key(1000 if name == "store-key-1000" else 0)
        except CommandError as error:
            result.faults.append(f"a command failed: {error}")
    return result
