"""Real database servers for tests and benchmarks, each a child process on loopback in a temporary folder."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

USER, PASSWORD = "reader", "s3cr3t-pw"
POSTGRES = Path("/usr/lib/postgresql/15/bin")


@dataclass
class Database:
    """`address` is for --db. `run` takes a script, and gives its rows as tab-separated lines."""

    dialect: str
    address: str
    run: Callable[[str], str]
    server: "Server | None" = None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def output_of(command: list[str], script: str = "", **options: Any) -> str:
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return str(done.stdout)


def sqlite_database(path: Path, odbc: bool = False) -> Database:
    sqlite3.connect(path).close()
    address = f"odbc:Driver=SQLite3;Database={path}" if odbc else f"sqlite:{path}"
    return Database(
        "sqlite", address, lambda script: output_of(["sqlite3", "-bail", "-tabs", str(path)], script)
    )


class Server:
    """Use it in a `with` statement. `stop` is as abrupt as a crash, and `start` recovers from that."""

    stop_signal = signal.SIGKILL

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="keyway-server-"))
        self.port = free_port()
        self.count = 0
        self.names: list[str] = []
        self.process: subprocess.Popen[bytes] | None = None
        # Neither server will run as root.
        self.options: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            self.options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}

    def __enter__(self) -> Self:
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self) -> None:
        raise NotImplementedError

    def command(self) -> list[str]:
        raise NotImplementedError

    def run(self, script: str, name: str = "") -> str:
        raise NotImplementedError

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(self.command(), stdout=output, stderr=output, **self.options)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.run("select 1")
                return
            except RuntimeError:
                time.sleep(0.05)
        raise RuntimeError(f"the server did not start: {log.read_text()}")

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
        self.process = None

    def new_name(self) -> str:
        self.count += 1
        self.names.append(f"d{self.count}")
        self.run(f"create database {self.names[-1]}")
        return self.names[-1]

    def drop_databases(self) -> None:
        """Files that have not reached the disk yet are far quicker to remove."""
        while self.process and self.names:
            self.run(f"drop database {self.names.pop()}")


class Postgres(Server):
    """Set to spell values in awkward ways, which must make no difference."""

    stop_signal = signal.SIGQUIT
    settings = (
        "listen_addresses=127.0.0.1 unix_socket_directories= fsync=off datestyle=German "
        "timezone=Asia/Kolkata extra_float_digits=-3 bytea_output=escape"
    )

    def prepare(self) -> None:
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        options = f"-D data -U {USER} --pwfile password -A md5 -E UTF8 --no-locale --no-sync"
        output_of([str(POSTGRES / "initdb"), *options.split()], **self.options)

    def command(self) -> list[str]:
        settings = [f"--{setting}" for setting in self.settings.split()]
        return [str(POSTGRES / "postgres"), "-D", "data", "-p", str(self.port), *settings]

    def url(self, name: str) -> str:
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def run(self, script: str, name: str = "") -> str:
        url = self.url(name or "postgres") + "?client_encoding=UTF8"
        return output_of([str(POSTGRES / "psql"), "-XqAt", "-F", "\t", "-v", "ON_ERROR_STOP=1", url], script)

    def database(self, odbc: bool = False) -> Database:
        name = self.new_name()
        address = (
            f"odbc:Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={self.port};Database={name};"
            f"UID={USER};PWD={PASSWORD}"
        )
        return Database(
            "postgresql", address if odbc else self.url(name), lambda script: self.run(script, name)
        )


class MariaDB(Server):
    settings = (
        "--no-defaults --innodb-log-file-size=8M --innodb-buffer-pool-size=64M --character-set-server=utf8mb4"
    )

    def common(self) -> list[str]:
        return [*self.settings.split(), f"--datadir={self.folder}/data"]

    def prepare(self) -> None:
        output_of(["mariadb-install-db", *self.common(), "--skip-test-db"], **self.options)
        (self.folder / "init.sql").write_text(
            f"grant all on *.* to {USER}@'127.0.0.1' identified by '{PASSWORD}';\n"
        )
        (self.folder / "init.sql").chmod(0o644)

    def command(self) -> list[str]:
        options = (
            f"--bind-address=127.0.0.1 --port={self.port} --socket={self.folder}/socket --skip-name-resolve "
            f"--init-file={self.folder}/init.sql"
        )
        return ["/usr/sbin/mariadbd", *self.common(), *options.split()]

    def run(self, script: str, name: str = "") -> str:
        options = f"--no-defaults -h127.0.0.1 -P{self.port} -u{USER} -p{PASSWORD} -NBr {name}"
        return output_of(["mariadb", *options.split(), "--default-character-set=utf8mb4"], script)

    def database(self) -> Database:
        name = self.new_name()
        address = (
            f"odbc:Driver={{MariaDB Unicode}};Server=127.0.0.1;Port={self.port};Database={name};"
            f"UID={USER};PWD={PASSWORD}"
        )
        return Database("mysql", address, lambda script: self.run(script, name))
