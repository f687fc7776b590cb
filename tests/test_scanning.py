"""Every scanner, thread count and chunk size reads awkward files as the model parser does."""

import itertools
import json

import pytest
from model import delimited
from seeded import seeds

SCANNERS = ["portable", "avx2", "avx512", "neon"]
CHUNKS = [1, 2, 3, 7, 63, 64, 65, 200, 4096]
ENDS = ["\n", "\r\n", "\r"]
VALUES = {"a": "ash", "é": "1,5;|\t", 'b"': 'say "hi"', "x\ny": "two\r\nlines", "😀": ""}
TABLE = delimited.render([["k", "v"], *VALUES.items()])
WIDTH = 4


@pytest.fixture(params=SCANNERS)
def scanner(request, keyway):
    """Makes every run use one scanner, or skips if this CPU lacks it."""
    keyway.env["KEYWAY_SIMD"] = request.param
    status = keyway.enrich("k\na\n", TABLE, "--on k", status=None).status
    if status == 2 and request.param != "portable":
        pytest.skip(f"this CPU lacks {request.param}")


def schedules(random, count):
    """The default, then thread counts with chunk sizes."""
    yield "", {}
    for chunk in random.sample(CHUNKS, count):
        yield f"--threads {random.choice([1, 2, 3, 8])}", {"KEYWAY_CHUNK": chunk}


def field(random, delimiter, cell=None):
    if cell is None:
        pieces = [
            "a",
            "b c",
            "é",
            "€",
            "😀",
            '"',
            '""',
            "#",
            ",",
            ";",
            "\t",
            "|",
            *ENDS,
            "x" * random.randint(1, 70),
        ]
        if random.random() < 0.1:
            pieces = [f"\n1{delimiter}a{delimiter}looks{delimiter}real\n"]
        cell = "".join(random.choices(pieces, k=random.choice([0, 1, 1, 2, 3, 8])))
    can_be_bare = not cell.startswith('"') and not any(special in cell for special in delimiter + "\r\n")
    if can_be_bare and random.random() < 0.7:
        return cell
    return delimited.quote(cell) + random.choice(["", "", "", "", " ", "  "])


def awkward_file(random, delimiter, bad_rows=False, count=40):
    """Columns n, k, p and q, and every oddity at once. The last record is whole and plain."""
    ends = random.choice([*([end] for end in ENDS), ENDS])
    lines = [delimiter.join("nkpq")]
    for number in range(count):
        key = field(random, delimiter, random.choice([*VALUES, "miss", ""]))
        fields = [str(number), key, field(random, delimiter), field(random, delimiter)]
        oddities = [
            fields[:1],
            fields[:2],
            fields[:3],
            [*fields, ""],
            [*fields, "", ""],
            [""] * WIDTH,
            ["", ""],
        ]
        oddities += [[""], ["  "], ['# a "comment', '"b'], ["#"]]
        if bad_rows:
            oddities += [
                [*fields, "extra"],
                [*fields, "", '"x\ny"'],
                [*fields[:2], '"open', "z"],
                ['"a"b', "a"],
            ]
        lines.append(delimiter.join(random.choice(oddities) if random.random() < 0.3 else fields))
    lines.append(delimiter.join(["last", "a", "p", "q"]))
    lines += random.choices(["", delimiter * (WIDTH - 1)], k=random.choice([0, 0, 0, 1, 30]))
    text = "".join(line + random.choice(ends) for line in lines)
    return text.rstrip("\r\n") if random.random() < 0.3 else text


def enriched(text, delimiter):
    """The output, the side file, and for the first bad row its line and the output before it."""
    header, *lines = delimited.parse(text, delimiter, "#")
    while not any(lines[-1].cells):
        lines.pop()
    out, aside, first_bad = header.raw + delimiter + "v" + header.end, header.raw + header.end, None
    for line in lines:
        if line.comment:
            out += line.raw + line.end
        elif line.is_bad(WIDTH):
            aside += line.raw + line.end
            first_bad = first_bad or (line.number, out)
        elif not line.blank:
            added = VALUES.get(delimited.padded(line.cells, WIDTH)[1].strip(), "")
            fields = [*delimited.padded(line.fields, WIDTH), delimited.spell(added, delimiter)]
            out += delimiter.join(fields) + (line.end or header.end)
    return out, aside, first_bad


@pytest.mark.scanner
def test_awkward_inputs(keyway, scanner):
    for random in seeds(8, "inputs"):
        delimiter = random.choice(",,;\t|")
        text = awkward_file(random, delimiter)
        expected, _, _ = enriched(text, delimiter)
        for threads, env in schedules(random, 4):
            assert keyway.enrich(text, TABLE, f"--on k --comment '#' {threads}", env=env).out == expected, (
                threads,
                env,
            )


@pytest.mark.scanner
def test_awkward_tables(keyway, scanner):
    for random in seeds(6, "tables"):
        delimiter = random.choice(",,;\t|")
        text = awkward_file(random, delimiter)
        rows = delimited.table(text, delimiter, "#")
        records = delimited.render([row[:1] for row in rows])
        for threads, env in schedules(random, 3):
            result = keyway.enrich(records, text, f"--on n --table-comment '#' {threads}", env=env)
            assert result.out == delimited.render(rows), (threads, env)


@pytest.mark.scanner
def test_bad_rows_are_set_aside(keyway, scanner):
    for random in seeds(6, "bad rows"):
        text = awkward_file(random, ",", bad_rows=True)
        expected, aside, _ = enriched(text, ",")
        for threads, env in schedules(random, 3):
            result = keyway.enrich(text, TABLE, f"--on k --comment '#' --bad-rows bad.csv {threads}", env=env)
            assert (result.out, keyway.read("bad.csv")) == (expected, aside), (threads, env)


def test_the_first_bad_row_stops_the_run(keyway, scanner):
    for random in seeds(6, "first bad row"):
        text = awkward_file(random, ",", bad_rows=True, count=200)
        _, _, (line, before) = enriched(text, ",")
        for threads, env in schedules(random, 3):
            result = keyway.enrich(text, TABLE, f"--on k --comment '#' {threads}", env=env, status=1)
            assert result.blames("r.csv", line).out == before, (threads, env)


def test_a_pipe_reads_as_a_file_does(keyway):
    keyway.write("t.csv", TABLE)
    for random in seeds(5, "pipe"):
        text = awkward_file(random, ",", count=300)
        expected, _, _ = enriched(text, ",")
        for threads, env in schedules(random, 3):
            assert (
                keyway(f"enrich --table t.csv --on k --comment '#' {threads}", stdin=text, env=env).out
                == expected
            )


def test_counts_do_not_depend_on_the_schedule(keyway):
    for random in seeds(3, "counts"):
        text, counts = awkward_file(random, ",", count=200), set()
        for threads, env in schedules(random, 4):
            keyway.enrich(text, TABLE, f"--on k --comment '#' --stats s.json {threads}", env=env)
            stats = json.loads(keyway.read("s.json"))
            counts.add((stats["records"], stats["matched"], stats["missed"], stats["table_rows"]))
        assert len(counts) == 1


@pytest.mark.scanner
@pytest.mark.parametrize("end", ENDS, ids=repr)
def test_each_oddity_at_each_place_in_a_block(keyway, scanner, end):
    oddities = ['"a""b"', '""', '""""', '9" tile', 'a""', '"x,\ny"', '"x\r"', '"x" ', "é", "€", "😀", ""]
    text = "n,k,p,q" + end
    for oddity, place in itertools.product(oddities, range(64)):
        text += "1,a," + "." * ((place - len(text.encode()) - 5) % 64) + f",{oddity}{end}"
    expected, _, _ = enriched(text, ",")
    for env in ({}, {"KEYWAY_CHUNK": 1000}):
        assert keyway.enrich(text, TABLE, "--on k --threads 2", env=env).out == expected


@pytest.mark.scanner
@pytest.mark.parametrize("chunk", [64, 4096])
def test_a_cell_of_many_chunks_that_looks_like_records(keyway, scanner, chunk):
    text = 'n,k,p,q\n1,a,"' + '2,a,"",x\n' * 2000 + '",z\n3,é,,\n'
    result = keyway.enrich(text, TABLE, "--on k --threads 4", env={"KEYWAY_CHUNK": chunk})
    assert result.out == enriched(text, ",")[0]


@pytest.mark.scanner
@pytest.mark.parametrize(
    "bad",
    [
        b"\x80",
        b"\xc3",
        b"\xc0\xaf",
        b"\xe0\x9f\xbf",
        b"\xe2\x82",
        b"\xed\xa0\x80",
        b"\xf0\x8f\xbf\xbf",
        b"\xf4\x90\x80\x80",
    ],
    ids=bytes.hex,
)
def test_invalid_utf8_is_found_at_a_block_border(keyway, scanner, bad):
    for place in (61, 62, 63, 64):
        start = "k,p\na,é\na,".encode()
        records = start.ljust(place, b".") + bad + b"\na,fine\n"
        keyway.enrich(records, TABLE, "--on k", status=1).blames("r.csv", 3).says("--encoding")


@pytest.mark.scanner
def test_the_edges_of_valid_utf8_pass(keyway, scanner):
    cell = "\x00\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff" * 70
    assert keyway.enrich(f"k,p\na,{cell}\n", TABLE, "--on k").out == f"k,p,v\na,{cell},ash\n"


def test_an_unknown_scanner_is_refused(keyway):
    keyway.enrich("k\na\n", TABLE, "--on k", env={"KEYWAY_SIMD": "abacus"}, status=2).says("KEYWAY_SIMD")
