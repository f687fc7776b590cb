"""The shell examples in cases/*.toml.

A case has a shell line `run`, and may have `r` (written to r.csv), `t` (t.csv), other `files`, the exact
standard output `out`, an exit `status` (0 unless given) and patterns `err` that standard error must hold.
"""

import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

CASES = {
    f"{path.stem}/{name}": case
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())
def test_case(keyway, case):
    files = {f"{name}.csv": case[name] for name in "rt" if name in case} | case.get("files", {})
    for name, text in files.items():
        keyway.write(name, text)
    script = f'keyway() {{ {shlex.quote(str(keyway.binary))} "$@"; }}\n{case["run"]}'
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=keyway.folder,
        env=keyway.env,
        input=b"",
        capture_output=True,
        timeout=60,
        check=False,
    )
    err = done.stderr.decode()
    assert done.returncode == case.get("status", 0), err
    if "out" in case:
        assert done.stdout.decode() == case["out"]
    for pattern in case.get("err", []):
        assert re.search(pattern, err)
