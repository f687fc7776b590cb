"""Runs one job's commands and measures them. The working folder is that of the data."""

import os
import shlex
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from . import check, peers
from .jobs import Job, files_in

# A peer whose first run is this much slower than the best of them is not run again.
OUT_OF_THE_RACE = 1.3


class CommandError(Exception):
    pass


@dataclass
class Timing:
    seconds: float
    peak_mb: float
    bytes_moved: int


@dataclass
class Result:
    """Timings go by the name of the tool: keyway, cp, a peer or the baseline."""

    name: str
    job: Job
    timings: dict[str, Timing] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


@dataclass
class Runner:
    keyway: Path
    scratch: Path
    runs: int
    with_peers: bool

    def run(self, name: str, job: Job) -> Result:
        result, out = Result(name, job), self.scratch / f"out.{job.output}"
        lines = {"keyway": job.line}
        if job.baseline:
            lines[job.baseline.name] = job.baseline.line
        if job.copy:
            lines["cp"] = f"cp {files_in(job.line)[0]} OUT"
        commands = {tool: self.command(line, out) for tool, line in lines.items()}
        rivals = job.peers if self.with_peers else {}
        commands |= {peer: peers.command(peer, query, out) for peer, query in rivals.items()}

        for tool, command in commands.items():
            try:
                result.timings[tool] = self.first_run(command, out, files_in(lines.get(tool, "")))
            except CommandError as error:
                result.faults.append(f"{tool} failed: {error}")
                continue
            if job.truth and (tool == "keyway" or tool in rivals) and not check.is_right(out, job.truth):
                result.faults.append(f"{tool}'s output differs")

        best = min((timing.seconds for tool, timing in result.timings.items() if tool in rivals), default=0)
        # In turns, so that a slow spell of the machine falls on every tool.
        for _ in range((job.runs or self.runs) - 1):
            for tool, timing in result.timings.items():
                if tool not in rivals or timing.seconds <= best * OUT_OF_THE_RACE:
                    timing.seconds = min(timing.seconds, self.time(commands[tool], out))
        out.unlink(missing_ok=True)
        return result

    def command(self, line: str, out: Path) -> list[str]:
        meanings = {"keyway": str(self.keyway), "OUT": str(out)}
        words = [meanings.get(word, word) for word in shlex.split(line)]
        if "|" not in words:
            return words
        pipeline = " ".join(word if word == "|" else shlex.quote(word) for word in words)
        return ["bash", "-o", "pipefail", "-c", pipeline]

    def first_run(self, command: list[str], out: Path, inputs: list[str]) -> Timing:
        """GNU time measures the memory: a child of this process would inherit its peak."""
        peak = self.scratch / "peak"
        seconds = self.time(["/usr/bin/time", "-f", "%M", "-o", str(peak), *command], out)
        moved = sum(Path(name).stat().st_size for name in [*inputs, str(out)])
        return Timing(seconds, int(peak.read_text()) * 1024 / 1e6, moved)

    def time(self, command: list[str], out: Path) -> float:
        """Standard output goes to `out`, unless the command names that file itself."""
        out.unlink(missing_ok=True)
        errors = self.scratch / "errors"
        stdout = Path(os.devnull) if any(str(out) in word for word in command) else out
        with stdout.open("wb") as output, errors.open("wb") as error:
            streams = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1), (os.POSIX_SPAWN_DUP2, error.fileno(), 2)]
            environment = dict(os.environ)
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawnp(command[0], command, environment, file_actions=streams), 0)
            seconds = time.perf_counter() - start
        said = errors.read_text(errors="replace").strip()
        if status or not out.exists():
            raise CommandError(said[-500:] or (f"wait status {status}" if status else "it wrote nothing"))
        inner = [float(line.split()[1]) for line in said.splitlines() if line.startswith("inner ")]
        return inner[0] if inner else seconds


def use_peers() -> None:
    """The peers are installed beside the Python that runs this."""
    os.environ["PATH"] = f"{sys.prefix}/bin:{os.environ['PATH']}"
