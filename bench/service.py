"""The service's jobs, on loopback. Each has a server and a store of its own."""

import os
import re
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.request import Request, urlopen

from . import check
from .jobs import SMALL, Baseline, Faster, Job, Within
from .runner import CommandError, Result, Runner, Timing

KEYS, CONNECTIONS, BATCH, SECONDS = 1_000_000, 50, 1000, 3
TOKEN = "bench"
GET = "/v1/tables/t/get?on=key"
ENRICH = "/v1/tables/t/enrich?on=sku&add=name,price"
REDIS, LIMIT, ECHO = Baseline("Redis", ""), Baseline("the limit", ""), Baseline("up and down", "")
MOST_LATENCY = 0.005

JOBS = {
    "serve-get": Job("", "", Faster(1), baseline=REDIS),
    "serve-p99": Job("", "", Within(1), baseline=LIMIT),
    "serve-p99-loads": Job("", "", Within(1), baseline=LIMIT),
    "serve-batch": Job("", "", Faster(3), baseline=REDIS),
    "serve-enrich": Job(SMALL.line, SMALL.truth, Within(1.5), baseline=ECHO),
    "serve-1gb-load": Job(SMALL.line, "", None, memory_mb=48),
    "serve-1gb-enrich": Job(SMALL.line, "", None, memory_mb=48),
}

# wrk's script. Its requests are made beforehand, since it shares the machine with the server.
SCRIPT = """
local requests, turn = {}, 0
local function key() return string.format("key:%012d", math.random(0, KEYS - 1)) end
function init()
  for i = 1, SIZE == 1 and 200000 or KEYS / SIZE do
    local keys = {}
    for k = 1, SIZE do keys[k] = key() end
    requests[i] = SIZE == 1 and wrk.format("GET", wrk.path .. "&key=" .. keys[1])
      or wrk.format("POST", wrk.path, nil, '["' .. table.concat(keys, '","') .. '"]')
  end
end
function request() turn = turn % #requests + 1; return requests[turn] end
function done(all, latency)
  local e = all.errors
  print(string.format("figures %d %d %d %d", all.requests, all.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def output_of(*command: str, stdin: bytes | None = None) -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise CommandError(f"{command[0]}: {done.stderr.decode()[-500:]}")
    return done.stdout.decode()


def upload(method: str, body: Path | str, url: str) -> list[str]:
    curl = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*"]
    return [*curl, "-H", f"Authorization: Bearer {TOKEN}", "-X", method, "-T", str(body), url]


def rows() -> Iterator[tuple[str, str]]:
    return ((f"key:{number:012d}", f"the value of {number}") for number in range(KEYS))


@contextmanager
def running(*command: str, env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        try:
            yield process
        finally:
            process.terminate()


def redis_seconds(runs: int, size: int) -> float:
    """For a million keys, `size` at a time."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    with running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "") as server:
        assert server.stdout
        if not any(b"Ready to accept" in line for line in server.stdout):
            raise CommandError("redis-server did not start")
        address = ("-h", "127.0.0.1", "-p", port)
        output_of(
            "redis-cli", *address, "--pipe", stdin="".join(f'SET {k} "{v}"\r\n' for k, v in rows()).encode()
        )
        load = (
            "-c",
            str(CONNECTIONS),
            "-r",
            str(KEYS),
            "-n",
            str(300_000 if size == 1 else 5 * KEYS // size),
        )
        words = ["GET" if size == 1 else "MGET", *["key:__rand_int__"] * size]
        reports = [output_of("redis-benchmark", *address, *load, "--csv", *words) for _ in range(runs)]
    return 1e6 / size / max(float(report.splitlines()[-1].split('","')[1]) for report in reports)


@contextmanager
def echoing(reply: Path, folder: Path) -> Iterator[str]:
    """The least that a server must do: keep the body in a file, and then send a file of the reply's size."""

    def answer() -> None:
        client, _ = listener.accept()
        with client, tempfile.TemporaryFile(dir=folder, buffering=0) as spool, reply.open("rb") as file:
            head = client.recv(65536)
            left = int(re.findall(rb"Content-Length: (\d+)", head)[0])
            left -= len(head.partition(b"\r\n\r\n")[2])  # a small body does not wait
            client.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
            piece = memoryview(bytearray(1 << 20))
            while left and (size := client.recv_into(piece)):
                left -= spool.write(piece[:size])
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % reply.stat().st_size)
            client.sendfile(file)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=answer, daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.join()


class Trial:
    def __init__(self, runner: Runner, folder: Path, server: subprocess.Popen[bytes], result: Result) -> None:
        assert server.stdout
        self.runner, self.folder, self.server, self.result = runner, folder, server, result
        self.url = server.stdout.readline().decode().split()[-1].rstrip("/")

    def note(self, tool: str, seconds: float) -> None:
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        peak_mb = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6 if tool == "keyway" else 0
        earlier = self.result.timings.get(tool)
        self.result.timings[tool] = Timing(min(seconds, earlier.seconds) if earlier else seconds, peak_mb, 1)

    def ask(self, method: str, path: str, body: bytes | None = None) -> bytes:
        request = Request(self.url + path, body, {"Authorization": f"Bearer {TOKEN}"}, method=method)
        with urlopen(request) as reply:
            return bytes(reply.read())

    def curl(self, method: str, url: str, body: Path, out: Path = Path(os.devnull)) -> float:
        start = time.perf_counter()
        output_of(*upload(method, body, url), "-o", str(out))
        return time.perf_counter() - start

    def load_keys(self) -> None:
        self.ask(
            "PUT", "/v1/tables/t/rows", "".join(["key,v\n", *(f"{k},{v}\n" for k, v in rows())]).encode()
        )
        if self.ask("POST", GET, b'["key:000000000007"]') != b'[{"v":"the value of 7"}]':
            self.result.faults.append("keyway's answer differs")

    def wrk(self, size: int) -> tuple[float, float]:
        """The seconds for a million keys, and the 99th percentile of a request's."""
        script = self.folder / "script.lua"
        script.write_text(f"local KEYS, SIZE = {KEYS}, {size}\n{SCRIPT}")
        load = ("-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "-H", f"Authorization: Bearer {TOKEN}")
        report = output_of("wrk", *load, "-s", str(script), self.url + GET)
        requests, microseconds, latency, errors = map(int, report.split("figures")[1].split())
        if errors:
            self.result.faults.append(f"{errors} requests failed")
        return microseconds / (requests * size), latency / 1e6

    def throughput(self, size: int) -> None:
        self.load_keys()
        for _ in range(self.runner.runs):
            self.note("keyway", self.wrk(size)[0])
        self.note(REDIS.name, redis_seconds(self.runner.runs, size))

    def land_loads(self, done: threading.Event) -> None:
        """Ten changed rows, ten times a second."""
        for number in count():
            lines = "".join(f"key:{(10 * number + i) % KEYS:012d},at {time.time()}\n" for i in range(10))
            self.ask("POST", "/v1/tables/t/rows?key=key", f"key,v\n{lines}".encode())
            if done.wait(0.1):
                return

    def latency(self, with_loads: bool) -> None:
        self.load_keys()
        done = threading.Event()
        loader = threading.Thread(target=self.land_loads, args=[done], daemon=True)
        if with_loads:
            loader.start()
        for _ in range(self.runner.runs):
            self.note("keyway", self.wrk(1)[1])
        self.note(LIMIT.name, MOST_LATENCY)
        if with_loads and not loader.is_alive():
            self.result.faults.append("a load failed")
        done.set()
        if with_loads:
            loader.join()

    def enrich(self) -> None:
        records, out = Path("orders.csv"), self.runner.scratch / "out.csv"
        self.curl("PUT", f"{self.url}/v1/tables/t/rows", Path("products.csv"))
        self.curl("POST", self.url + ENRICH, records, out)
        if not check.is_right(out, self.result.job.truth):
            self.result.faults.append("keyway's output differs")
        for _ in range(self.runner.runs):
            self.note("keyway", self.curl("POST", self.url + ENRICH, records))
            with echoing(out, self.folder) as url:
                self.note(ECHO.name, self.curl("POST", url, records))
        out.unlink()

    def gigabyte(self, method: str, path: str) -> None:
        body = self.folder / "large.csv"
        header, records = Path("orders.csv").read_bytes().split(b"\n", 1)
        with body.open("wb") as file:
            file.write(header + b"\n")
            while file.tell() < 1e9:
                file.write(records[: records.rfind(b"\n", 0, int(1e9) - file.tell() + 1000) + 1])
        self.curl("PUT", f"{self.url}/v1/tables/t/rows", Path("products.csv"))
        self.note("keyway", self.curl(method, self.url + path, body))


def run(runner: Runner, name: str) -> Result:
    result = Result(name, JOBS[name])
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder:
        own = {"KEYWAY_STORE": f"{folder}/store.db", "XDG_CACHE_HOME": folder, "TMPDIR": folder}
        env = os.environ | own | {"KEYWAY_TOKEN": TOKEN}
        with running(str(runner.keyway), "serve", "--listen", "127.0.0.1:0", env=env) as server:
            trial = Trial(runner, Path(folder), server, result)
            try:
                if name in ("serve-get", "serve-batch"):
                    trial.throughput(1 if name == "serve-get" else BATCH)
                elif name.startswith("serve-p99"):
                    trial.latency(with_loads=name.endswith("loads"))
                elif name == "serve-enrich":
                    trial.enrich()
                elif name == "serve-1gb-load":
                    trial.gigabyte("PUT", "/v1/tables/large/rows")
                else:
                    trial.gigabyte("POST", ENRICH)
            except (CommandError, OSError) as error:
                result.faults.append(f"a command failed: {error}")
    return result
