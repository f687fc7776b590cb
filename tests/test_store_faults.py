"""The store under kills, full disks, damage and company."""

import os
import resource
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from seeded import seeds


def table(value, count=40000):
    return "k,v\n" + "".join(f"{i},{value}\n" for i in range(count))


def export(keyway):
    return keyway("table export t").out


def test_a_killed_load_leaves_one_whole_version(keyway):
    tables = [table(letter * 60) for letter in "ab"]
    for number, rows in enumerate(tables):
        keyway.write(f"{number}.csv", rows)
    start = time.monotonic()
    keyway("table load t 0.csv")
    duration, current = time.monotonic() - start, 0
    for rng in seeds(20, "kill"):
        with keyway.start(f"table load t {1 - current}.csv") as process:
            time.sleep(rng.uniform(0, 1.3 * duration))
            process.kill()
            acknowledged = process.stdout.read()
        now = tables.index(export(keyway))
        assert now != current or not acknowledged
        current = now


def test_a_killed_first_load_leaves_a_usable_store(keyway):
    keyway.write("t.csv", "k,v\na,1\n")
    for number, rng in enumerate(seeds(10, "first")):
        keyway.env["KEYWAY_STORE"] = f"{number}.db"
        with keyway.start("table load t t.csv") as process:
            time.sleep(rng.uniform(0, 0.008))
            process.kill()
        keyway("table list")
        assert keyway("table load t t.csv").out.endswith("version 1\n")


def test_a_full_disk_leaves_the_previous_version(keyway):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    keyway("table load t", stdin="k,v\na,1\n")
    for count in 15000, 60000:
        keyway.write("big.csv", table("x" * 80, count))
        keyway("table load t big.csv", preexec_fn=limit, status=1).says("store.db", "room")
        assert export(keyway) == "k,v\na,1\n"
    assert keyway("table load t big.csv").out.endswith("version 2\n")


def test_concurrent_loads_all_land(keyway):
    def append(number):
        keyway("table load t --append", stdin=table(number, 3))
        assert len(export(keyway).splitlines()) % 3 == 1

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(append, range(16)))
    values = [int(line.split(",")[1]) for line in export(keyway).splitlines()[1:]]
    assert sorted(values[::3]) == list(range(16))
    assert values[::3] == values[1::3] == values[2::3]


def test_a_slow_message_holds_back_nobody(keyway):
    keyway("table load t", stdin="k,v\na,1\n")
    keyway.write("more.csv", "k,v\nb,2\n")
    rows = table("x" * 100)
    with ExitStack() as stack:
        first = stack.enter_context(keyway.start("table load t", bufsize=-1))
        first.stdin.write(rows.encode())
        first.stdin.flush()
        keyway("table load t more.csv --append")
        assert export(keyway) == "k,v\na,1\nb,2\n"
        first.stdin.close()
        assert first.wait() == 0
    assert export(keyway) == rows


def test_a_writer_blocks_no_reader_and_holds_back_a_load(keyway):
    keyway("table load t", stdin="k,v\na,1\n")
    keyway.write("more.csv", "k,v\nb,2\n")
    with closing(sqlite3.connect(keyway.folder / "store.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with keyway.start("table load t more.csv --append") as load:
            seen = export(keyway)
            writer.rollback()
            assert (seen, load.wait()) == ("k,v\na,1\n", 0)
    assert export(keyway) == "k,v\na,1\nb,2\n"


def test_a_write_back_can_feed_a_load(keyway):
    keyway("table load t", stdin="k,v\na,1\n")
    keyway.write("r.csv", table("x" * 100))
    with keyway.start("enrich r.csv --table store:t --on k --dynamic upsert --write-back") as sender:
        try:
            loaded = keyway(
                "table load facts /dev/fd/" + str(pipe := sender.stdout.fileno()), pass_fds=[pipe]
            )
            assert (loaded.out, sender.wait()) == ("added 40000, removed 0, kept 0, version 1\n", 0)
        finally:
            sender.kill()


def test_a_reader_keeps_its_version_through_a_drop(keyway):
    rows = table("x" * 100)
    keyway("table load t", stdin=rows)
    with keyway.start("table export t") as reader:
        start = reader.stdout.read(1)
        keyway("table drop t")
        keyway("table load t", stdin=table("y" * 100))
        assert (start + reader.stdout.read()).decode() == rows


def test_a_damaged_block_is_reported_and_can_be_replaced(keyway):
    keyway("table load t", stdin="k,v\na,precious\n")
    keyway.write("store.db", keyway.read_bytes("store.db").replace(b"precious", b"precioux"))
    assert "precio" not in keyway("table export t", status=1).says("damaged").out
    keyway("table load t", stdin="k,v\na,precious\n")
    assert export(keyway) == "k,v\na,precious\n"


def test_damaged_key_filters_only_make_work(keyway):
    keyway("table load t", stdin=table("old"))
    keyway("table load t --key k", stdin="k,v\n0,new\n")
    for number, rng in enumerate(seeds(8, "filters")):
        filters = bytearray(keyway.read_bytes("store.db-keys1"))
        start = rng.choice([0, 24, rng.randrange(len(filters))])
        filters[start : start + 30000] = bytes(rng.choice([0, 5, 30000]))
        keyway.write("store.db-keys1", filters)
        done = keyway("table load t --key k", stdin=f"k,v\n{rng.randrange(40000)},{number}\n")
        assert done.out.startswith("added 1, removed 1, kept 39999")


def test_small_changes_take_little_room(keyway):
    keyway("table load t", stdin=table("x" * 40))
    before = (keyway.folder / "store.db").stat().st_size
    for number in range(60):
        keyway("table load t --key k", stdin=f"k,v\n{number * 601},new\n")
    assert (keyway.folder / "store.db").stat().st_size - before <= 60 * 2000


def test_a_damaged_catalog_does_not_serve_an_old_version(keyway):
    for value in "ab":
        keyway("table load t", stdin=table(value, 1))
    with closing(sqlite3.connect(keyway.folder / "store.db")) as database:
        database.executescript("UPDATE tables SET last_version = 1")
    keyway("table export t", status=1).says("damaged")


def test_a_reader_needs_no_right_to_write(keyway):
    keyway("table load t", stdin=table("a", 1))
    for path in [*keyway.folder.iterdir(), keyway.folder]:
        path.chmod(0o500)
    # Without its capabilities, root too is bound by the modes.
    prefix = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    done = subprocess.run(
        prefix + keyway.command("table export t"), env=keyway.env, capture_output=True, text=True, check=False
    )
    keyway.folder.chmod(0o700)
    assert (done.stdout, done.stderr) == (table("a", 1), "")


def test_an_output_cannot_replace_the_log(keyway):
    keyway("table load t", stdin=table("a", 1))
    keyway("table export t -o store.db-wal", status=2).says("is the store")


def test_a_dropped_table_leaves_no_bytes_and_starts_afresh(keyway):
    keyway("table load t", stdin="k,v\na,secret\n")
    keyway("table load other", stdin="k\na\n")
    keyway("get a --table store:t --on k")
    keyway("table drop t")
    assert not [
        path for path in keyway.folder.rglob("*") if path.is_file() and b"secret" in path.read_bytes()
    ]
    keyway("table load t", stdin="k\nb\n")
    assert keyway("table diff t").out == "change,k\nadded,b\n"


def test_a_long_lookup_lets_the_log_be_emptied(keyway):
    keyway("table load t", stdin="k,w\n1,old\n")
    keyway.write("r.csv", table("x" * 100))
    for _ in "built", "mapped":
        with keyway.start("enrich r.csv --table store:t --on k") as lookup:
            start = lookup.stdout.read(1)
            keyway("table load other --append", stdin="k\n1\n")
            with closing(sqlite3.connect(keyway.folder / "store.db", timeout=0)) as store:
                (busy, *_) = store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            assert b",old\n" in start + lookup.stdout.read()
        assert not busy


def test_a_keyed_message_that_outgrows_memory_gets_a_hint(keyway):
    if b"san_init" in keyway.binary.read_bytes():
        pytest.skip("a sanitizer needs more than any limit on data")

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    keyway("table load t", stdin="k,v\na,1\n")
    keyway.write("m.csv", table("x" * 1000))
    keyway("table load t m.csv --key k --threads 1", status=1, preexec_fn=limit).says("memory", "in parts")
