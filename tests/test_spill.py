"""A table beyond --memory goes on in a file, and gives the same output."""

import os
import random
import resource
import shlex
from pathlib import Path

import pytest
from scenario import POLICIES, Scenario
from seeded import seeds
from test_properties import KINDS, combine

ROWS = 60000
BIG = [
    "--on key --multiple list",
    "--on side --multiple all --order-by 'low desc' --where low<90000",
    "--on side --multiple max --order-by name",
    "--on side --as-of value=low",
    "--between value=low..high --multiple last",
    "--prefix name --multiple first",
    "--on name~name --multiple first",
    "--on key --multiple first --where low>=100",
]


def spill_files(process):
    links = {}
    for entry in Path(f"/proc/{process.pid}/fd").iterdir():
        if "keyway-" in (target := os.readlink(entry)):
            links[target] = entry.stat()
    return links


@pytest.fixture(scope="module")
def big_table(tmp_path_factory):
    order = random.Random(1).sample(range(ROWS), ROWS)
    lines = (f"k{n % 997},{'ab'[n % 2]},{n * 3},{n * 3 + 4},a name that is long {n}\n" for n in order)
    path = tmp_path_factory.mktemp("spill") / "t.csv"
    path.write_text("key,side,low,high,name\n" + "".join(lines))
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_a_spilled_table_gives_the_same_bytes(keyway, kind):
    for source in seeds(len(POLICIES), "spill", kind):
        scenario = Scenario(source, rows=40)
        combine(scenario, kind)
        scenario.check(keyway)
        line = f"enrich r.csv --table t.csv {shlex.join(scenario.arguments)} -q"
        spilled = keyway(f"{line} --memory 1K", env={"TMPDIR": keyway.folder}, status=None)
        assert spilled == keyway(line, status=None)


@pytest.mark.parametrize("options", BIG)
def test_big_groups_and_scales_spill_too(keyway, big_table, options):
    keyway.write(
        "r.csv", "key,side,value,name\nk5,a,301,a name that is long 77\nk,b,9,a name that is long 5x\n"
    )
    line = f"enrich r.csv --table {big_table} --add low {options}"
    spilled = keyway(f"{line} --memory 1M --trace verbose", env={"TMPDIR": keyway.folder})
    assert spilled.says("went to disk").out == keyway(line).out
    assert keyway.files() == ["r.csv"]


def test_the_file_is_nameless_and_private(keyway):
    keyway.write("t.csv", "k,v\na,1\n")
    with keyway.start("enrich --table t.csv --on k --memory 1K", env={"TMPDIR": keyway.folder}) as process:
        process.stdin.write(b"k,n\na,1\na,2\n")
        assert process.stdout.readline() == b"k,n,v\n"
        files = spill_files(process)
        process.communicate()
    assert files
    for target, status in files.items():
        assert target.startswith(str(keyway.folder))
        assert (status.st_nlink, status.st_mode & 0o777) == (0, 0o600)


def test_no_folder_to_spill_in(keyway):
    keyway.write("t.csv", "k,v\na,1\n")
    env = {"TMPDIR": keyway.folder / "absent"}
    assert keyway("get a --table t.csv --on k", env=env).out == "v\n1\n"
    result = keyway("get a --table t.csv --on k --memory 1K", env=env, status=1)
    assert not result.says("absent", "TMPDIR", "--memory").out


def test_no_room_to_spill_in(keyway):
    keyway.write("t.csv", "k,v\na,1\n")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    line = "get a --table t.csv --on k --memory 1K"
    keyway(line, env={"TMPDIR": keyway.folder}, preexec_fn=limit, status=1).says(
        "outgrown its memory", "TMPDIR"
    )


def test_a_limit_on_data_counts_as_what_is_allowed(keyway):
    if b"san_init" in keyway.binary.read_bytes():
        pytest.skip("a sanitizer needs more than any limit on data")
    keyway.write("t.csv", "k,v\n" + "".join(f"{n},{n:0500}\n" for n in range(100000)))

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    line = "enrich --table t.csv --on k --threads 2"
    result = keyway(line, stdin="k\n99999\n", env={"TMPDIR": keyway.folder}, preexec_fn=limit)
    assert result.out == f"k,v\n99999,{99999:0500}\n"


@pytest.mark.parametrize("size", ["512M", "2GiB", "1.5 gb", "100000000", "64k"])
def test_sizes(keyway, size):
    assert keyway.enrich("k\na\n", "k,v\na,1\n", "--on k --memory", size).out == "k,v\na,1\n"


@pytest.mark.parametrize("size", ["much", "1X", "M", "1,5G", "1e9", "99999999999T"])
def test_what_is_no_size(keyway, size):
    keyway.enrich("k\na\n", "k,v\na,1\n", "--on k --memory", size, status=2).says("--memory", size, "512M")
