"""In 400 MB and a few seconds of processor time, each limit refuses, and no shape of data is quadratic.

The time is enforced, not measured: what is linear takes a tenth of it, and what is quadratic takes minutes.
"""

import ctypes
import gzip
import io
import itertools
import random
import resource
import subprocess
import zipfile

import openpyxl
import pytest

pytestmark = pytest.mark.slow_under_tools

MIB = 1 << 20
RUN = "enrich r.csv --table t.csv"
LOOKUP = "--table t.csv --on k"


def confine():
    resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
    resource.setrlimit(resource.RLIMIT_CPU, (8, 8))


@pytest.fixture
def confined(keyway):
    keyway.write("r.csv", "k\na\n")
    keyway.write("t.csv", "k,v\na,x\n")
    keyway.write("idle.rules", "%%a = 1")
    return lambda line, **options: keyway(line, preexec_fn=confine, **options)


ENDLESS = {
    "header": ("", "y", "", 1),
    "first-row": ("k\n", "y", "", 2),
    "first-quote": ('title\n\nk,n\n"', "\n", "", 4),
    "later-quote": ('k\na\n"', "\n", "", 3),
    "separators": ("k\na\n", ",", "", 3),
    "blank-lines": ("", "\n", "", 1),
    "utf-16": ("", "y", "encoding utf-16le", 1),
    "jsonl": ('{"k":"a"}\n{"k":"', "y", "format jsonl", 2),
    "json": ('[{"k":"', "y", "format json", 1),
    "fixed": ("a\n", "y", "layout k:1-1", 2),
}


def feed_for_ever(keyway, line, start, filler):
    with keyway.start(line, preexec_fn=confine, stdout=subprocess.DEVNULL) as process:
        with pytest.raises(BrokenPipeError):
            process.stdin.write(start.encode())
            for _ in range(1000):
                process.stdin.write(filler.encode() * MIB)
        return process.wait(), process.stderr.read().decode()


@pytest.mark.usefixtures("confined")
@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_record_from_a_pipe(keyway, name):
    start, filler, option, line = ENDLESS[name]
    as_input = f"enrich {LOOKUP} {option and '--' + option}"
    as_table = f"enrich r.csv --table - --on k {option and '--table-' + option}"
    for command in as_input, as_table, f"table load t {option and '--' + option}":
        status, message = feed_for_ever(keyway, command, start, filler)
        assert (status, f"line {line}:" in message, "64 MiB" in message) == (1, True, True), message


@pytest.mark.parametrize(
    "line",
    [
        f"enrich /dev/zero {LOOKUP}",
        f"preview /dev/zero {LOOKUP}",
        "rules idle.rules /dev/zero --format lines",
        "rules /dev/zero r.csv",
        "run /dev/zero",
        f"{RUN} --on k --copybook /dev/zero",
    ],
)
def test_an_endless_file(confined, line):
    confined(line, status=1).says("/dev/zero", "MiB")


def test_compression_bombs(keyway, confined):
    def zstd(content):
        return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout

    for name, pack in ("bomb.csv.gz", gzip.compress), ("bomb.csv.zst", zstd):
        keyway.write(name, pack(b"k\na\n") + pack(b"y" * MIB) * 10_000)
        confined(f"enrich {name} {LOOKUP}", status=1).blames(name, 3).says("64 MiB")
        confined(f"enrich r.csv --table {name} --on k", status=1).says("64 MiB")


def workbook(start, filler, times, noise=0):
    """The rows of its sheet are `start`, and then `filler` so many times."""
    plain, made = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(plain)
    with zipfile.ZipFile(plain) as model, zipfile.ZipFile(made, "w", zipfile.ZIP_DEFLATED) as book:
        for name in model.namelist():
            with book.open(name, "w") as part:
                head, is_sheet, _ = model.read(name).partition(b"<sheetData")
                part.write(head)
                part.writelines([b"<sheetData>" + start, *[filler] * times] if is_sheet else [])
        book.writestr("noise", random.Random(1).randbytes(noise))
    return made.getvalue()


@pytest.mark.parametrize(
    ("start", "filler", "times", "noise", "words"),
    [
        (b"", b" " * MIB, 80, 0, "100 times"),
        (b'<row><c t="inlineStr"><is><t>', b"y" * MIB, 80, MIB, "64 MiB"),
        (b'<row r="', b"1" * MIB, 80, MIB, "64 MiB"),
        (b"<row><c>", b"<a>" * MIB, 1, 0, "cut short"),
    ],
    ids=["inflation", "cell", "tag", "nesting"],
)
def test_workbook_bombs(keyway, confined, start, filler, times, noise, words):
    keyway.write("bomb.xlsx", workbook(start, filler, times, noise))
    confined("enrich r.csv --table bomb.xlsx --on k", status=1).says(words)


def copybook(*entries):
    return "".join(f"       {entry}.\n" for entry in ("01 R", *entries))


def laughs(pattern):
    levels = (f"x-{n + 1}: &a{n + 1} " + pattern.format(f"*a{n}, " * 4) for n in range(28))
    return "x-0: &a0 {a: b}\n" + "\n".join(levels)


def doubled(text, times):
    return f"%%a = '{text}'\n" + "%%a = %%a | %%a\n" * times


COMMANDS = {
    "csv": f"enrich x.csv {LOOKUP}",
    "json": f"enrich x.json {LOOKUP}",
    "jsonl": "enrich r.csv --table x.jsonl --on k",
    "yaml": "run x.yaml",
    "rules": "rules x.rules r.csv",
    "cpy": f"{RUN} --on k --copybook x.cpy",
}
REFUSED = {
    "columns.csv": (lambda: "k" + ",c" * 5_000_000 + "\n", "65,536"),
    "columns.jsonl": (lambda: "".join(f'{{"k":"a","c{n}":1}}\n' for n in range(200_000)), "65,536"),
    "arrays.json": (lambda: '[{"k":' + "[" * MIB, "512"),
    "objects.jsonl": (lambda: '{"k":' * MIB, "512"),
    "flow.yaml": (lambda: "x-a: " + "[" * MIB, "32"),
    "block.yaml": (lambda: "x-a:\n" + "- " * MIB, "32"),
    "aliases.yaml": (lambda: laughs("[{}]"), "32 MiB"),
    "merges.yaml": (lambda: laughs("{{<<: [{}]}}"), "32 MiB"),
    "anchors.yaml": (lambda: "".join(f"x-{n}: &a{n} a\n" for n in range(50_000)), "1,000"),
    "brackets.rules": (lambda: "%%a = " + "(" * MIB, "200"),
    "signs.rules": (lambda: "%%a = " + "- " * MIB, "200"),
    "calls.rules": (lambda: "%%a = " + "STRIP(" * 500_000, "200"),
    "branches.rules": (lambda: "IF 1 THEN\n" * 300_000, "200"),
    "length.rules": (lambda: "%%a = 1\n" * MIB, "4 MiB"),
    "value.rules": (lambda: "%%a = SUBSTR(a, 1, 999999999)", "64 MiB"),
    "no-loop.rules": (lambda: doubled("a", 22) + "%%b = %%a = %%a\n" * 100_000, "10,000,000 steps"),
    "pattern.rules": (lambda: doubled("a?", 20) + "%%b = %%a | %%a @= '*' | %%a | 'b*'", "10,000,000 steps"),
    "occurs.cpy": (
        lambda: copybook(*(f"{n:02} G OCCURS 9999" for n in range(2, 40)), "45 K PIC X"),
        "64 MiB",
    ),
    "entries.cpy": (lambda: copybook(*(f"02 K{n} PIC X" for n in range(100_000))), "10,000"),
    "levels.cpy": (lambda: copybook(*(f"{n:02} G" for n in range(2, 60))), "level 50"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_beyond_a_limit(keyway, confined, name):
    make, words = REFUSED[name]
    extension = name.partition(".")[2]
    keyway.write(f"x.{extension}", make())
    assert confined(COMMANDS[extension], status=None).says(words).status in (1, 2)


@pytest.fixture
def nested_ranges(keyway, confined):
    keyway.write("t.csv", "low,high,v\n" + "".join(f"{-n},{n},{n}\n" for n in range(100_000)))
    keyway.write("r.csv", "k,s\n" + "".join(f"{n},{n}\n" for n in range(20_000)))
    return lambda options, **more: confined(f"{RUN} --between k=low..high --add v {options}", **more)


@pytest.mark.parametrize("options", ["--multiple list", "--multiple all", "--on s!=v --multiple list"])
def test_an_explosion_of_candidates(nested_ranges, options):
    nested_ranges(f"{options} -o /dev/null", status=1).says("10,000 candidate")


@pytest.mark.parametrize(("policy", "answer"), [("first", lambda n: n + 1), ("last", lambda _: 99_999)])
def test_the_first_or_last_candidate_to_pass_ends_the_search(nested_ranges, policy, answer):
    rows = nested_ranges(f"--on s!=v --multiple {policy}").out.splitlines()
    assert rows[1:] == [f"{n},{n},{answer(n)}" for n in range(20_000)]


def test_long_patterns_on_long_values(keyway, confined):
    part = "a" * MIB
    keyway.write("r.csv", f"k\n{part * 2}\n{part * 2}b\n")
    for pattern in f"*{part}b*", f"*?{part}b":
        keyway.write("t.csv", f"p,v\n{pattern},x\n")
        assert confined(f"{RUN} --on k~p --add v").out.replace(part, "") == "k,v\n,\nb,x\n"
    keyway.write("a.rules", doubled("a", 20) + "%%v = %%k @= '*' | %%a | 'b*'")
    assert confined("rules a.rules r.csv --add v").out.replace(part, "") == "k,v\n,0\nb,1\n"


def test_a_long_part_of_a_pattern_with_a_question_mark(keyway, confined):
    keyway.write("r.csv", f"k\n{'a' * 300}\n")
    keyway.write("t.csv", f"p,v\n*{'?' * 256}*,x\n")
    assert confined(f"{RUN} --on k~p --add v").out.endswith(",x\n")
    confined(f"{RUN} --on k=p --where p~*{'?' * 257}*", status=1).says("256 bytes")
    keyway.write("t.csv", f"p,v\n*{'?' * 257}*,x\n")
    confined(f"{RUN} --on k~p", status=1).blames("t.csv", 2).says("256 bytes")


@pytest.mark.parametrize("key", ["k", "k:nocase"])
def test_a_long_run_of_combining_marks(keyway, confined, key):
    above, below = "\u0301", "\u0316"
    keyway.write("r.csv", "k\na" + (above + below) * 300_000 + "\n")
    keyway.write("t.csv", "k,v\na" + below * 300_000 + above * 300_000 + ",x\n")
    assert confined(f"{RUN} --on {key}").out.endswith(",x\n")


WIDTH = 65_000


def wide(name, value):
    return "k" + "".join(f",{name.format(n)}" for n in range(WIDTH)) + "\na" + f",{value}" * WIDTH + "\n"


@pytest.mark.parametrize("options", ["--existing replace", "--dynamic upsert --add ''"])
def test_many_columns_find_their_namesakes(keyway, confined, options):
    keyway.write("r.csv", wide("COLUMN {}", 1))
    keyway.write("t.csv", wide("column_{}", 2))
    row = confined(f"{RUN} --on k {options}").out.splitlines()[1]
    assert row == ("a" + ",2" * WIDTH if "replace" in options else "a" + ",1" * WIDTH + ",2")


def test_many_columns_of_one_name_are_numbered(keyway, confined):
    keyway.write("t.csv", wide("c", 1))
    assert confined(f"{RUN} --on k").out.startswith("k,c," + ",".join(f"c_{n + 2}" for n in range(WIDTH - 1)))


def test_many_columns_in_the_store(confined):
    confined("table load t", stdin=wide("column_{}", 1))
    for _ in range(4):
        confined("table load t --append", stdin=wide("COLUMN {}", 2))
    assert confined("table export t").out == wide("column_{}", 1) + ("a" + ",2" * WIDTH + "\n") * 4


def colliding_keys(count, shift=0):
    """Texts that XXH3 gives one hash if it has no seed, and if `shift` bytes come before them.

    It multiplies the two halves of each word, after mixing in a published secret. A half that equals the
    secret's makes that zero, and the other half is then only added to a sum, which a second word can offset.
    """
    for free in itertools.islice(itertools.product(range(48, 123), repeat=3), count):
        first = bytes(free) + bytes.fromhex("c2813a264c")
        second = bytes(170 - byte for byte in free) + bytes.fromhex("c295160428")
        yield (b"x" * (56 - shift) + first + b"x" * 952 + second + b"x" * 72).decode()


def test_keys_made_to_collide(keyway, confined):
    keys = list(colliding_keys(60_000))
    unseeded = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    assert len({unseeded(key.encode(), len(key.encode())) for key in keys[::97]}) == 1
    keyway.write("t.csv", "k,v\n" + "".join(f"{key},{n}\n" for n, key in enumerate(keys)))
    keyway.write("one.csv", "k,v\na,1\n")
    confined("enrich t.csv --table t.csv --on k -o /dev/null").says("60,000 matched")
    confined("enrich t.csv --table one.csv --on k --dynamic insert -o /dev/null").says("60,000 inserted")
    confined("table load t one.csv")
    assert confined("table load t t.csv --key k").out.startswith("added 60000,")
    for name in "t.csv", "store.db":
        (keyway.folder / name).unlink()


def test_rows_made_to_collide_still_differ(confined):
    for version in zip(*(colliding_keys(2, shift) for shift in range(8))):
        confined("table load t", stdin="k\n" + "\n".join(version) + "\n")
    assert confined("table diff t").out.count("\nadded,") == 8


def test_a_sparse_table_fits_or_is_refused(confined, keyway):
    def write(records, keys):
        keyway.write("t.jsonl", "".join(f'{{"k":"{n}","c{n % keys}":{n}}}\n' for n in range(records)))

    write(10_000, 1000)
    assert confined("get 1001 --table t.jsonl --on k").out.splitlines()[1] == ",1001" + "," * 998
    write(60_000, 60_000)
    for line in "get 7 --table t.jsonl --on k", "table load t t.jsonl":
        refused = confined(line, status=1).says("t.jsonl is too sparse", "60,001 different keys")
        assert ("--add" in refused.err) == line.startswith("get")
    assert confined("get 7 --table t.jsonl --on k --add c7").out == "c7\n7\n"
