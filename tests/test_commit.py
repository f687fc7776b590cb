"""Where a run reads and writes, and that it commits at its end or not at all."""

import ctypes
import os
import resource
import signal
import sqlite3
import stat
import struct
import time
from contextlib import closing
from pathlib import Path

import pytest

RECORDS = "k\na\nb\n"
ENRICHED = "k,v\na,1\nb,\n"
LOOKUP = "--table t.csv --on k"
RUN = f"enrich r.csv {LOOKUP}"
FILES = ["old.csv", "r.csv", "t.csv"]
MANY = "k\n" + "a\n" * 1_000_000


@pytest.fixture(autouse=True)
def files(keyway):
    keyway.write("r.csv", RECORDS)
    keyway.write("t.csv", "k,v\na,1\n")
    keyway.write("old.csv", "old")


def assert_untouched(keyway):
    assert keyway.files() == FILES
    assert keyway.read("old.csv") == "old"


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def staged_files(keyway, process, count):
    """Feeds the process, and waits until it holds that many unpublished files open."""
    process.stdin.write(RECORDS.encode())
    deadline = time.monotonic() + 20
    while process.poll() is None and time.monotonic() < deadline:
        try:
            links = [(link, os.path.realpath(link)) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        except FileNotFoundError:  # a descriptor was closed meanwhile
            continue
        staged = [
            link
            for link, target in links
            if target.startswith(str(keyway.folder.resolve())) and Path(target).name.startswith(("#", "."))
        ]
        if len(staged) == count:
            return staged
        time.sleep(0.01)
    return pytest.fail("the outputs were not staged")


@pytest.mark.parametrize("name", ["-", "/dev/stdin", "/dev/fd/0"])
def test_names_of_standard_input(keyway, name):
    assert keyway(f"enrich {name} {LOOKUP}", stdin=RECORDS).out == ENRICHED


def test_descriptors_that_do_not_block(keyway):
    def stop_blocking():
        os.set_blocking(0, False)
        os.set_blocking(1, False)

    assert (
        keyway(f"enrich {LOOKUP}", stdin=MANY, preexec_fn=stop_blocking).out == "k,v\n" + "a,1\n" * 1_000_000
    )


def test_fifos_are_read_and_written_through(keyway):
    source, sink = keyway.folder / "in", keyway.folder / "out"
    os.mkfifo(source)
    os.mkfifo(sink)
    reader = os.open(sink, os.O_RDONLY | os.O_NONBLOCK)
    with keyway.start(f"enrich in {LOOKUP} -o out") as process, open(reader) as written:
        source.write_text(RECORDS)
        assert (process.wait(), written.read()) == (0, ENRICHED)
    assert sink.is_fifo()


@pytest.mark.parametrize(("name", "cause"), [("absent.csv", "No such file"), (".", "Is a directory")])
def test_inputs_that_cannot_be_read(keyway, name, cause):
    keyway(f"enrich {name} {LOOKUP} -o old.csv", status=1).says(name, cause)
    assert_untouched(keyway)


@pytest.mark.parametrize(
    ("name", "cause"), [("absent/out.csv", "folder"), ("absent/", "folder"), (".", "Is a directory")]
)
def test_outputs_that_cannot_be_written(keyway, name, cause):
    keyway(f"{RUN} --unmatched old.csv -o {name}", status=1).says(name, cause)
    assert_untouched(keyway)


def test_a_new_file_obeys_the_umask(keyway):
    keyway(f"{RUN} -o new.csv", umask=0o027)
    assert (keyway.read("new.csv"), mode_of(keyway.folder / "new.csv")) == (ENRICHED, 0o640)
    assert keyway.files() == ["new.csv", *FILES]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_is_private_until_then(keyway, mode):
    (keyway.folder / "old.csv").chmod(mode)
    with keyway.start(f"enrich {LOOKUP} -o old.csv", umask=0) as process:
        (staged,) = staged_files(keyway, process, 1)
        assert (mode_of(staged), keyway.read("old.csv")) == (0o600, "old")
    assert (keyway.read("old.csv"), mode_of(keyway.folder / "old.csv")) == (ENRICHED, mode)
    assert keyway.files() == FILES


def test_a_replaced_file_keeps_its_owner_and_group(keyway):
    path = keyway.folder / "old.csv"
    owner = (12, 34) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    os.chown(path, *owner)
    keyway(f"{RUN} -o old.csv")
    assert (path.read_text(), path.stat().st_uid, path.stat().st_gid) == (ENRICHED, *owner)


def test_a_replaced_file_keeps_its_acl_and_gains_none(keyway):
    access = "system.posix_acl_access"
    entries = [(0x01, 6, -1), (0x02, 4, 1234), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    shared = keyway.write("shared.csv", "old")
    os.setxattr(shared, access, acl)
    os.setxattr(keyway.folder, "system.posix_acl_default", acl)
    keyway(f"{RUN} -o shared.csv --unmatched old.csv")
    assert os.getxattr(shared, access) == acl
    assert access not in os.listxattr(keyway.folder / "old.csv")


@pytest.mark.parametrize("target", ["old.csv", "dangling.csv"])
def test_a_link_stays_and_its_target_is_replaced(keyway, target):
    link = keyway.folder / "links" / "out.csv"
    link.parent.mkdir()
    link.symlink_to(f"../{target}")
    keyway(f"{RUN} -o links/out.csv")
    assert (link.is_symlink(), keyway.read(target)) == (True, ENRICHED)


def test_a_read_only_file_is_refused(keyway):
    (keyway.folder / "old.csv").chmod(0o444)
    keyway(f"{RUN} -o old.csv", status=1).says("old.csv", "read-only")
    assert_untouched(keyway)


def test_in_place(keyway):
    keyway(f"{RUN} -o r.csv --unmatched old.csv")
    assert (keyway.read("r.csv"), keyway.read("old.csv")) == ("k,v\na,1\n", "k\nb\n")
    assert keyway.files() == FILES


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("new.csv", "./new.csv"),
        ("new.csv", "dangling.csv"),
        ("old.csv", "soft.csv"),
        ("old.csv", "hard.csv"),
        ("-", "/dev/stdout"),
    ],
)
def test_two_outputs_cannot_share_a_file(keyway, first, second):
    (keyway.folder / "dangling.csv").symlink_to("new.csv")
    (keyway.folder / "soft.csv").symlink_to("old.csv")
    os.link(keyway.folder / "old.csv", keyway.folder / "hard.csv")
    keyway(f"{RUN} -o {first} --unmatched {second}", status=2).says("same file", "--unmatched")
    assert keyway.read("old.csv") == "old"
    assert "new.csv" not in keyway.files()


def test_the_null_device_may_be_shared(keyway):
    assert keyway(f"{RUN} -o /dev/null --unmatched /dev/null").out == ""


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [("old.csv", "--unmatched old.csv", "same file"), ("r.csv", "", "reads"), ("t.csv", "", "reads")],
)
def test_standard_output_cannot_go_to_a_file_in_use(keyway, name, options, words):
    before = keyway.read(name)
    with (keyway.folder / name).open("a") as appended:
        keyway(f"{RUN} {options}", stdout=appended, status=2).says("standard output", words)
    assert keyway.read(name) == before


@pytest.mark.parametrize("name", ["store.db", "store.db-wal"])
def test_no_output_replaces_a_store_that_the_run_does_not_read(keyway, name):
    keyway("table load t t.csv")
    keyway(f"{RUN} -o {name}", status=2).says("is the store")
    assert keyway("table export t").out == "k,v\na,1\n"


@pytest.mark.parametrize("name", ["d.db-wal", "./d.db-shm", "d.db-journal", "config/keyway/connections.yaml"])
def test_no_output_replaces_what_a_database_depends_on(keyway, name):
    connections = keyway.write("config/keyway/connections.yaml", "d: 'sqlite:d.db'\n")
    with closing(sqlite3.connect(keyway.folder / "d.db")) as writer:
        writer.executescript("pragma journal_mode=wal; create table t(k, v); insert into t values('a', 1)")
        keyway(f"enrich r.csv --db d --table t --on k -o {name}", status=2).says("would be lost")
        assert keyway("enrich r.csv --db d --table t --on k").out == ENRICHED
    assert connections.read_text() == "d: 'sqlite:d.db'\n"


def test_checking_a_job_finds_an_output_on_a_file_of_its_rules(keyway):
    keyway.write("a.rules", "%%v = LOOKUP('t.csv', %%k, 1, ',')")
    keyway.write("job.yaml", "input: r.csv\nsteps: [{rules: a.rules}]\noutput: t.csv\n")
    keyway("run job.yaml --check", status=2).says("would replace 't.csv'")


@pytest.mark.parametrize("option", ["-o ", "--route A=", "--bad-rows ", "--stats "])
def test_no_output_replaces_a_bound_file_that_no_rule_uses(keyway, option):
    keyway.write("a.rules", "%%v = 1")
    keyway(f"rules a.rules r.csv --dd X=old.csv {option}./old.csv", status=2).says("old.csv", "--dd")
    keyway.write(
        "job.yaml", "input: r.csv\ndd: {X: old.csv}\nsteps: [{table: t.csv, on: k}]\noutput: old.csv\n"
    )
    keyway("run job.yaml", status=2).says("would replace 'old.csv'", "`dd`")
    assert keyway.read("old.csv") == "old"


def test_a_bound_file_may_still_change_as_the_input_or_a_table(keyway):
    step = "{table: t.csv, on: k, dynamic: insert, write-back: true}"
    keyway.write("job.yaml", f"input: r.csv\ndd: {{R: r.csv, T: t.csv}}\nsteps: [{step}]\noutput: r.csv\n")
    keyway("run job.yaml")
    assert (keyway.read("r.csv"), keyway.read("t.csv")) == ("k,v,change\na,1,0\nb,,1\n", "k,v\na,1\nb,\n")


def test_a_named_descriptor_is_written_through(keyway):
    with (keyway.folder / "old.csv").open("a") as appended:
        keyway(f"{RUN} -o /dev/stdout", stdout=appended)
        keyway(f"{RUN} -o /dev/fd/{appended.fileno()}", pass_fds=[appended.fileno()])
    assert keyway.read("old.csv") == "old" + ENRICHED * 2


@pytest.mark.parametrize("number", range(3, 9))
def test_a_descriptor_that_was_not_given_is_refused(keyway, number):
    assert keyway(f"{RUN} -o old.csv --unmatched /dev/fd/{number}", status=None).status in (1, 2)
    assert_untouched(keyway)


def test_a_late_fault_commits_nothing(keyway):
    keyway.write("r.csv", MANY + "a,extra\n")
    keyway(f"{RUN} -o old.csv --unmatched new.csv", status=1)
    assert_untouched(keyway)


def test_a_full_disk_commits_nothing(keyway):
    keyway(f"{RUN} -o old.csv --unmatched /dev/full", status=1).says("/dev/full", "No space left")
    assert_untouched(keyway)


def test_a_file_size_limit_commits_nothing(keyway):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    keyway.write("r.csv", MANY)
    keyway(f"{RUN} -o old.csv", preexec_fn=limit, status=1).says("old.csv", "file size limit")
    assert_untouched(keyway)


def test_one_output_that_cannot_be_placed_holds_back_the_others(keyway):
    with keyway.start(f"enrich {LOOKUP} -o old.csv --unmatched new.csv") as process:
        staged_files(keyway, process, 2)
        (keyway.folder / "new.csv").mkdir()
        assert b"new.csv" in process.communicate()[1]
    assert process.returncode == 1
    (keyway.folder / "new.csv").rmdir()
    assert_untouched(keyway)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_nothing(keyway, number):
    def take_signals():
        for inherited in (signal.SIGINT, signal.SIGHUP):
            signal.signal(inherited, signal.SIG_DFL)

    line = f"enrich {LOOKUP} -o old.csv --unmatched new.csv"
    with keyway.start(line, preexec_fn=take_signals) as process:
        staged_files(keyway, process, 2)
        process.send_signal(number)
        assert process.wait(20) == -number
    assert_untouched(keyway)


def test_a_closed_pipe_ends_quietly_and_commits_nothing(keyway):
    keyway.write("r.csv", MANY)
    with keyway.start(f"{RUN} --unmatched old.csv") as process:
        assert process.stdout.read(1) == b"k"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert_untouched(keyway)


def test_the_table_is_renamed_first_and_the_input_last(keyway):
    moved_to, event = 0x80, struct.Struct("iIII")
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_CLOEXEC), "rb", buffering=0) as watcher:
        assert libc.inotify_add_watch(watcher.fileno(), bytes(keyway.folder), moved_to) >= 0
        line = "--on k --dynamic insert --write-back -o r.csv --stats s.json --bad-rows b.csv"
        keyway.enrich("k\nb\n", "k\na\n", line)
        events, names = watcher.read(65536), []
    while events:
        end = event.size + event.unpack_from(events)[3]
        names.append(events[event.size : end].rstrip(b"\0").decode())
        events = events[end:]
    assert [name for name in names if name in keyway.files()] == ["t.csv", "b.csv", "s.json", "r.csv"]


def test_post_sql_comes_after_the_files(keyway, sqlite):
    sqlite.run("create table t(k, v); insert into t values ('a', 1)")
    line = "enrich --table t --on k -o out.csv --post-sql 'delete from absent' --db"
    keyway(line, sqlite.address, stdin="k\na\n", status=1).says("absent")
    assert keyway.read("out.csv") == "k,v\na,1\n"
