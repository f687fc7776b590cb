"""The command line itself: help, arguments, statuses, the summary, signals and the progress bar."""

import fcntl
import json
import os
import pty
import re
import select
import shlex
import signal
import struct
import termios
import time
import unicodedata

import pytest

ENRICH = "enrich r.csv --table t.csv --on k"
PIPED = "enrich --table t.csv --on k"
ENRICHED = "k,v\na,1\nb,2\nz,\n"
PATIENCE = 30
BAR_DELAY = 0.5


@pytest.fixture(autouse=True)
def files(keyway):
    keyway.env.pop("COLUMNS", None)
    keyway.write("r.csv", "k\na\nb\nz\n")
    keyway.write("t.csv", "k,v\na,1\nb,2\n-5,3\n-x,4\n")


def test_version(keyway):
    assert re.fullmatch(r"keyway \d+\.\d+\.\d+\n", keyway("--version").out)


def test_the_overview_is_asked_for_or_is_a_mistake(keyway):
    page = keyway("--help").out
    assert page.index("Examples:") < page.index("Commands:")
    assert keyway("help").out == keyway("-h").out == page
    bare = keyway("", status=2)
    assert (bare.out, bare.err) == ("", page)


@pytest.mark.parametrize("command", ["enrich", "get"])
def test_a_commands_help_leads_with_examples(keyway, command):
    page = keyway(f"help {command}").out
    assert page.index(f"keyway {command} ") < page.index("Usage:") < page.index("Matching:")
    assert keyway(f"{command} --help").out == keyway(f"{command} x --on k -h").out == page


def test_help_lists_only_what_the_command_takes(keyway):
    enrich, get = keyway("help enrich").out, keyway("help get").out
    assert (
        "\n  --delimiter" in enrich and "\n  --table-delimiter" not in enrich and "--table-format" in enrich
    )
    assert "\n  --table-delimiter" in get and "--delimiter" not in get and "--unmatched" not in get


@pytest.mark.parametrize(("columns", "width"), [("", 100), (60, 60), (80, 80), (300, 100)])
def test_help_fits_the_screen(keyway, columns, width):
    for line in "help", "help enrich", "help get":
        assert width - 20 < max(map(len, keyway(line, env={"COLUMNS": columns}).out.splitlines())) <= width


@pytest.mark.parametrize("command", ["enrich", "get"])
def test_the_examples_in_the_help_are_well_formed(keyway, command):
    page = keyway(f"help {command}", env={"COLUMNS": 60}).out.split("Usage:")[0].replace("\\\n", "")
    examples = re.findall(r"^  keyway (.*)", page, re.MULTILINE)
    assert len(examples) > 2
    for example in examples:
        keyway("", *shlex.split(example), status=1).says("No such file")


@pytest.mark.parametrize(
    "line",
    [
        "enrich r.csv --table=t.csv --on=k --output=o.csv",
        "enrich --on k -oo.csv --table t.csv r.csv",
        "enrich -o=o.csv --on k r.csv --table t.csv",
        "enrich -qo o.csv --on k --table t.csv -- r.csv",
        "enrich - --on k --table t.csv -o o.csv --missing KEEP --null - --comment --",
    ],
)
def test_ways_to_write_arguments(keyway, line):
    keyway(line, stdin=keyway.read("r.csv"))
    assert keyway.read("o.csv") == ENRICHED


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("enrcih", ["'enrcih'", "did you mean 'enrich'?"]),
        ("help gte", ["did you mean 'get'?"]),
        ("--table t.csv enrich", ["command comes first"]),
        (f"{ENRICH} --order_by v", ["'--order_by'", "did you mean '--order-by'?"]),
        (f"{ENRICH} --table-delimeter=x", ["did you mean '--table-delimiter'?"]),
        (f"{ENRICH} --table-add v", ["unknown option '--table-add'"]),
        (f"{ENRICH} -x", ["unknown option '-x'"]),
        (f"{ENRICH} -order-by v", ["two dashes", "--order-by"]),
        (f"{ENRICH} --multiple frist", ["--multiple", "'frist'", "did you mean 'first'?"]),
        (f"{ENRICH} --threads 0", ["--threads", "from 1 to"]),
        (f"{ENRICH} --add", ["--add needs a value"]),
        (f"{ENRICH} --default -o o.csv", ["--default needs a value", "--default='-o'"]),
        (f"{ENRICH} -o ''", ["--output", "empty"]),
        (f"{ENRICH} --match-empty=no", ["--match-empty takes no value"]),
        (f"{ENRICH} --table u.csv", ["--table is given twice", "'t.csv'", "'u.csv'"]),
        (f"{ENRICH} --rows 3", ["--rows is not an option of `keyway enrich`"]),
        (f"{ENRICH}:numbr", ["--on 'k:numbr'", "did you mean 'number'?"]),
        ("get a --table t.csv --on k --delimiter ,", ["use --table-delimiter"]),
        ("get -x --table t.csv --on k", ["after '--'"]),
    ],
)
def test_wrong_usage(keyway, line, words):
    result = keyway(line, status=2).says(*words)
    assert re.fullmatch(r"keyway: .+\n(  hint: .+\n)?", result.err)
    assert (result.out, keyway.files()) == ("", ["r.csv", "t.csv"])


def test_control_characters_in_arguments_are_spelt_out(keyway):
    for line in ["\x1b[2J"], ["enrich", "--\x1b[2J"], ["enrich", "--to", "\x1b[2J"]:
        assert "\x1b" not in keyway("", *line, status=2).says("\\x1B").err


def test_a_failure_is_reported_even_when_quiet(keyway):
    keyway("enrich r.csv --table absent.csv --on k -q", status=1).says("keyway: ", "absent.csv")


def test_get(keyway):
    hit = keyway("get a --table t.csv --on k")
    assert (hit.out, hit.err) == ("v\n1\n", "")
    assert keyway("get -5 --table t.csv --on k").out == "v\n3\n"
    assert keyway("get --table t.csv --on k -- -x").out == "v\n4\n"
    assert keyway("get z --table t.csv --on k", status=3).err == "keyway: no row matches 'z'\n"
    assert keyway("get z --table t.csv --on k -q", status=3).err == ""


@pytest.mark.parametrize(
    ("records", "options", "summary"),
    [
        ("k\na\nb\nz\n", "", "3 records, 2 matched (66.7%), 1 missed"),
        ("k\na\n", "", "1 record, 1 matched (100%), 0 missed"),
        ("k\n", "", "0 records, 0 matched, 0 missed"),
        ("k\nz\n" + "a\n" * 9999, "", "10,000 records, 9,999 matched (99.9%), 1 missed"),
        ("k\na\n" + "z\n" * 9999, "", "10,000 records, 1 matched (<0.1%), 9,999 missed"),
        ("k\na\nz\n", "--missing drop", "2 records, 1 matched (50.0%), 1 missed, 1 written"),
        ("k,n\na,1\n\nb\n", "", "2 records, 2 matched (100%), 0 missed, 1 line skipped, 1 line padded"),
        (
            "k,n\na,1\nb,2,3\n",
            "--bad-rows b.csv",
            "2 records, 1 matched (50.0%), 0 missed, 1 bad row, 1 written",
        ),
    ],
    ids=["some", "all", "no records", "nearly all", "nearly none", "dropped", "untidy", "bad row"],
)
def test_summary(keyway, records, options, summary):
    said = keyway(f"{PIPED} {options}", stdin=records).err
    assert re.fullmatch(rf"keyway: {re.escape(summary)}, \d+\.\d+ s\n", said), said


def test_the_summary_tells_of_the_tables_untidy_lines(keyway):
    keyway.write("t.csv", "k,v\na,1\n\n\nb\n")
    keyway(ENRICH).says("2 table lines skipped, 1 table line padded")


def test_no_match_at_all_points_to_preview(keyway):
    assert keyway(PIPED, stdin="k\nA\n").says("0 matched (0%)", "keyway preview").err.count("\n") == 1


def test_each_trace_level_adds_to_the_last(keyway):
    keyway.write("r.csv", "k\na\nstranger\n")
    levels = ["-q", "--trace terse", "--trace normal", "--trace verbose", "--trace data"]
    runs = [keyway(f"{ENRICH} {level}") for level in levels]
    quiet, terse, normal, verbose, data = (run.err.splitlines() for run in runs)
    assert {run.out for run in runs} == {"k,v\na,1\nstranger,\n"}
    assert len(quiet) == len(terse) == 0 and 1 == len(normal) < len(verbose) < len(data)
    assert "2 records" in verbose[-1] and "2 records" in data[-1]
    assert ["stranger" in run.err for run in runs] == [False, False, False, False, True]


def test_stats(keyway):
    keyway(f"{ENRICH} --stats s.json -q")
    wanted = {"records": 3, "matched": 2, "missed": 1, "table_rows": 4, "queries": 0}
    assert json.loads(keyway.read("s.json")).items() >= wanted.items()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("--help", 0),
        (ENRICH, 0),
        (f"{ENRICH} --unmatched u.csv", -signal.SIGPIPE),
        (f"{ENRICH} --stats s.json", -signal.SIGPIPE),
    ],
)
def test_a_closed_pipe_ends_the_run_quietly(keyway, line, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert keyway(line, stdout=closed, status=status).err == ""
    assert keyway.files() == ["r.csv", "t.csv"]


def test_a_full_disk_under_the_help_is_a_failure(keyway):
    with open("/dev/full", "wb") as full:
        keyway("--help", stdout=full, status=1).says("standard output", "No space")


def test_messages_never_land_in_a_file_when_standard_error_is_closed(keyway):
    def close_streams():
        os.close(1)
        os.close(2)

    keyway(f"{ENRICH} -o o.csv --trace data", preexec_fn=close_streams)
    assert keyway.read("o.csv") == ENRICHED


def feed_until_read(process):
    """Writes more than a pipe holds, so the run is under way when this returns."""
    data = memoryview(b"k\n" + (b"z" * 99 + b"\n") * 30_000)
    while data:
        data = data[process.stdin.write(data) :]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_changes_nothing(keyway, number):
    keyway.write("o.csv", "old")
    line = f"{PIPED} -o o.csv --unmatched u.csv"
    with keyway.start(line, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        feed_until_read(process)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        assert process.stderr.read() == b"keyway: interrupted; no file was changed\n"
    assert (keyway.read("o.csv"), keyway.files()) == ("old", ["o.csv", "r.csv", "t.csv"])


def test_a_signal_owns_up_to_redirected_output(keyway):
    with open(keyway.folder / "o.csv", "wb") as output, keyway.start(PIPED, stdout=output) as process:
        feed_until_read(process)
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
        assert b"redirected output may be incomplete" in process.stderr.read()


def test_a_signal_after_the_commit_does_not_deny_it(keyway):
    # A full pipe holds the run at its summary.
    reader, writer = os.pipe()
    filling = b"." * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)
    os.write(writer, filling)
    with keyway.start(f"{ENRICH} -o o.csv", stderr=writer) as process, open(reader, "rb") as errors:
        os.close(writer)
        deadline = time.monotonic() + PATIENCE
        while "o.csv" not in keyway.files() and time.monotonic() < deadline:
            time.sleep(0.01)
        process.terminate()
        said = errors.read().removeprefix(filling)
    assert keyway.read("o.csv") == ENRICHED
    assert b"interrupted after" in said or (process.returncode == 0 and b"interrupted" not in said)


def test_an_ignored_signal_stays_ignored(keyway):
    line = f"{PIPED} -o o.csv"
    with keyway.start(line, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        feed_until_read(process)
        process.send_signal(signal.SIGHUP)
        assert b"30,000 records" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 0


class Terminal:
    """A pseudo-terminal: a process is given `device`, and `shown` gathers what it writes there."""

    columns = 60

    def __init__(self):
        self.screen, self.device = pty.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", 24, self.columns, 0, 0))
        self.shown = b""

    def watch(self, seconds):
        while select.select([self.screen], [], [], seconds)[0]:
            self.shown += os.read(self.screen, 65536)
        return self.shown.decode(errors="replace")

    def lines(self):
        """What is left to be seen, once carriage returns have done their work."""
        lines = []
        for written in self.watch(0.05).split("\r\n"):
            line = ""
            for piece in written.split("\r"):
                line = piece + line[len(piece) :]
            lines.append(line.rstrip())
        return lines


@pytest.fixture
def terminal():
    terminal = Terminal()
    yield terminal
    os.close(terminal.screen)
    os.close(terminal.device)


def trickle(process, terminal, seconds, until=None):
    """Feeds records slowly for that long, or until the terminal shows a text."""
    process.stdin.write(b"k\n")
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        process.stdin.write(b"a\n" * 100)
        shown = terminal.watch(0.02)
        if until and until in shown:
            return


def test_records_are_not_awaited_from_a_terminal(keyway, terminal):
    with keyway.start(PIPED, stdin=terminal.device) as process:
        assert process.wait(PATIENCE) == 2
        assert b"no INPUT" in process.stderr.read()


def test_progress_on_a_pipe_is_a_count_that_gives_way_to_the_summary(keyway, terminal):
    started = time.monotonic()
    with keyway.start(f"{PIPED} -o o.csv", stderr=terminal.device) as process:
        trickle(process, terminal, PATIENCE, until="records")
        assert time.monotonic() - started >= BAR_DELAY
        assert re.search(r" [\d,]+ records$", terminal.lines()[0]) and "%" not in terminal.lines()[0]
    summary, rest = terminal.lines()
    assert re.fullmatch(r"keyway: [\d,]+ records, .* s", summary) and rest == ""


def test_progress_on_a_file_is_a_bar_that_fits(keyway, terminal):
    name = "注文" * 20 + "\x1b.csv"
    keyway.write(name, "k,n\n" + f"a,{'n' * 200}\n" * 40_000)
    started = time.monotonic()
    with keyway.start(f"{PIPED} --threads 1", name, stderr=terminal.device) as process:
        # The unread pipe holds the run back.
        process.stdout.read(1)
        time.sleep(BAR_DELAY + 0.1)
        process.stdout.read()
    frames = [frame for frame in terminal.watch(0.05).split("\r") if "[" in frame]
    assert 1 <= len(frames) <= 1 + (time.monotonic() - started - BAR_DELAY) * 10
    for frame in frames:
        assert re.match(r"注文\w* \[=* *\] +\d+%", frame)
        assert sum(1 + (unicodedata.east_asian_width(each) == "W") for each in frame) < terminal.columns


def test_an_interruption_clears_the_bar(keyway, terminal):
    with keyway.start(f"{PIPED} -o o.csv", stderr=terminal.device) as process:
        trickle(process, terminal, PATIENCE, until="records")
        process.terminate()
        process.wait(PATIENCE)
    assert terminal.lines() == ["keyway: interrupted; no file was changed", ""]


@pytest.mark.parametrize("options", ["-q -o o.csv", ""], ids=["quiet", "records on the terminal"])
def test_no_bar(keyway, terminal, options):
    with keyway.start(f"{PIPED} {options}", stdout=terminal.device, stderr=terminal.device) as process:
        trickle(process, terminal, BAR_DELAY + 0.2)
        process.stdin.close()
        while process.poll() is None:
            terminal.watch(0.02)
    assert process.returncode == 0
    assert "\r" not in terminal.watch(0.05).replace("\r\n", "\n")
