"""Fixed-width lines and records: as input, as table, as output."""

import json
import random
from decimal import Decimal

import pytest

TABLE = "k,v\nK1,north\nK2,so\n"
LINES = "--layout colour:1-4,k:5-6 --on k"


def enrich(keyway, records, options, table=TABLE, **more):
    keyway.write("r.dat", records)
    keyway.write("t.csv", table)
    return keyway(f"enrich r.dat --table t.csv {options}", **more)


def convert(keyway, records, options, **more):
    """The fields of records that start with the key K, as CSV without the key or a header."""
    result = enrich(keyway, records, f"{options} --on k --add '' --to csv", **more)
    return [line.partition(",")[2] for line in result.out.splitlines()[1:]] if not result.status else result


def number(keyway, data, kind, encoding="IBM037", **more):
    options = f"--layout 'k:1-1,n:2-{len(data) + 1}:{kind}' --record-length {len(data) + 1}"
    return convert(keyway, "K".encode(encoding) + data, f"{options} --encoding {encoding}", **more)


def ebcdic(text):
    return text.encode("cp037")


def described(*bodies):
    return b"".join((len(body) + 4).to_bytes(2, "big") + b"\0\0" + body for body in bodies)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_keep_their_bytes_and_count_characters(keyway, end):
    records = f"\ufeffröd K1{end}{end}  \t{end}日本語😀K2{end}x{end}blueK3"
    expected = f"\ufeffröd K1north{end}日本語😀K2so   {end}x          {end}blueK3     {end}"
    assert enrich(keyway, records, LINES).out == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "cp037"])
def test_lines_go_back_to_their_encoding(keyway, encoding):
    result = enrich(
        keyway, "röd K1\n".encode(encoding), f"{LINES} --encoding {encoding}", "k,v\nK1,é\nK2,ab\n"
    )
    assert result.stdout == "röd K1é \n".encode(encoding)


def test_titles_and_comments_pass_through_only_while_the_format_stays(keyway):
    records, options = "A long title\nblueK1\n# note\nblueK2\n", f"{LINES} --skip 1 --comment '#'"
    assert enrich(keyway, records, options).out == "A long title\nblueK1north\n# note\nblueK2so   \n"
    assert enrich(keyway, records, f"{options} --to csv").out == "colour,k,v\nblue,K1,north\nblue,K2,so\n"


def test_a_tail_beyond_the_layout_stays_before_the_added_columns(keyway):
    result = enrich(keyway, "blueK1 tail\nblueK2\nblueK2 tail  \n", LINES)
    assert result.out == "blueK1 tailnorth\nblueK2     so   \nblueK2 tailso     \n"


def test_a_longer_tail_is_refused_with_the_layout_that_takes_it(keyway):
    records = "blueK1\nblueK2 tail\n"
    enrich(keyway, records, LINES, status=1).blames("r.dat", 2).says("rest:7-11")
    result = enrich(keyway, records, "--layout colour:1-4,k:5-6,rest:7-11 --on k")
    assert result.out == "blueK1     north\nblueK2 tailso   \n"


def test_a_short_last_line_without_its_end_is_a_cut_file(keyway):
    enrich(keyway, "blueK1\n\nblueK", LINES, status=1).blames("r.dat", 3).says("cut short", "'blueK'")


def test_invalid_utf8_names_its_line(keyway):
    enrich(keyway, b"blueK1\n\nr\xf6d K1\n", LINES, status=1).blames("r.dat", 3).says("--encoding")


def test_records_read_as_lines_and_lines_as_records_are_refused(keyway):
    enrich(keyway, "blueK1blueK2", LINES, status=1).says("--record-length")
    enrich(keyway, "blueK1\n" * 6, f"{LINES} --record-length 6", status=1).says("line end")


def test_a_line_end_after_the_last_record_is_no_record(keyway):
    assert enrich(keyway, "blueK1blueK2\r\n", f"{LINES} --record-length 6").out == "blueK1northblueK2so   "


def test_widths_come_from_add_then_the_layout_then_the_values(keyway):
    assert enrich(keyway, "blueK2\n", f"{LINES} --add v:7").out == "blueK2so     \n"
    assert enrich(keyway, "blueK2\n", f"{LINES} --table-layout k:1-2,v:3-8", "K2so\n").out == "blueK2so    \n"
    assert enrich(keyway, "blueK2\n", LINES, "k,v\nK1,ööö\nK2,a\n").out == "blueK2a  \n"
    assert enrich(keyway, "blueK2", f"{LINES} --record-length 6", "k,v\nK1,öö\nK2,a\n").out == "blueK2a   "


def test_defaults_and_flags_fit_without_a_width(keyway):
    result = enrich(keyway, "blueK2\nblueK9\n", f"{LINES} --default unknown --flag hit")
    assert result.out == "blueK2so     true \nblueK9unknownfalse\n"


def test_a_number_from_a_layout_has_room_for_its_sign_and_point(keyway):
    options = f"{LINES} --table-layout 'k:1-2,n:3-4:packed(2)' --table-record-length 4"
    result = enrich(keyway, "blueK1\nblueK2\n", options, b"K1\x99\x9dK2\x00\x5c")
    assert result.out == "blueK1-9.99\nblueK20.05 \n"


def test_nothing_is_cut_and_no_value_breaks_a_line(keyway):
    result = enrich(keyway, "blueK2\nblueK1\n", f"{LINES} --add v:3", status=1)
    result.blames("r.dat", 2).says("'north'", "'v'", ":5")
    enrich(keyway, "blueK1\n", LINES, 'k,v\nK1,"a\nb"\n', status=1).says("line break")


def test_repeated_records_keep_their_positions(keyway):
    result = enrich(keyway, "ö\nröd K1\n", f"{LINES} --multiple all", "k,v\nK1,a\nK1,b\n")
    assert result.out == "ö      \nröd K1a\nröd K1b\n"


@pytest.mark.parametrize(
    ("kind", "data", "expected"),
    [
        ("packed(2)", "01250d", "-12.50"),
        ("packed(4)", "005f", "0.0005"),
        ("packed(1)", "000d", "0.0"),
        ("packed", "1b", "-1"),
        ("packed", "0" + "9" * 38 + "c", "9" * 38),
        ("packed", "4040", ""),
        ("packed", "0000", ""),
        ("bcd(1)", "0123", "12.3"),
        ("bcd", "0000", "0"),
        ("binary(2)", "fb1e", "-12.50"),
        ("binary:unsigned", "fb1e", "64286"),
        ("binary", "8000000000000000", "-9223372036854775808"),
        ("binary:unsigned", "ff" * 8, "18446744073709551615"),
        ("binary", "4040", "16448"),
        ("zoned(2)", "f1f2f5d0", "-12.50"),
        ("zoned", "40f1c2", "12"),
        ("zoned:leading", "d1f2", "-12"),
        ("zoned:leading:separate", "60f1f2", "-12"),
        ("zoned:separate", "f1f24e", "12"),
        ("zoned", "4040", ""),
        ("zoned", "0000", ""),
    ],
)
def test_mainframe_numbers(keyway, kind, data, expected):
    assert number(keyway, bytes.fromhex(data), kind) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "125}": "-12.50",
        "125p": "-12.50",
        "125I": "12.59",
        "000{": "0.00",
        " -125": "-1.25",
        "125-": "-1.25",
    }.items(),
)
def test_zoned_numbers_in_ascii(keyway, text, expected):
    assert convert(keyway, f"K{text}\n", f"--layout 'k:1-1,n:2-{len(text) + 1}:zoned(2)'") == [expected]


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("packed", "1A 2C"),
        ("packed", "12 34"),
        ("packed:unsigned", "12 3D"),
        ("bcd", "12 3C"),
        ("zoned", "F1 40"),
        ("zoned", "D1 F2"),
        ("zoned", "F1 FA"),
        ("zoned:separate", "F1 F2"),
    ],
)
def test_bad_numbers_name_record_field_and_bytes(keyway, kind, data):
    number(keyway, bytes.fromhex(data), kind, status=1).says("r.dat, record 1", "'n'", data, "--bad-rows")


PACKED = "--layout k:1-2:packed,other:3-3:packed --record-length 3 --on k:number"


def test_only_fields_that_are_used_are_checked(keyway):
    assert enrich(keyway, b"\x00\x7c\xff", PACKED, "k,v\n7.0,x\n").stdout == b"\x00\x7c\xffx"


@pytest.mark.parametrize("chunk", [1, 7, 100_000])
def test_record_numbers_ignore_bytes_like_line_ends(keyway, chunk):
    records = b"\x00\x0d\x0a" * 50 + b"\xff\xff\x0a"
    enrich(keyway, records, PACKED, "k,v\n0,x\n", status=1, env={"KEYWAY_CHUNK": chunk}).says("record 51")


def test_a_short_last_record_stops_the_run(keyway):
    result = enrich(keyway, b"\x00\x7c\x1c\x00\x7c", f"{PACKED} -o out", "k,v\n7,x\n", status=1)
    result.says("record 2", "2 of 3 bytes", "00 7C")
    assert "out" not in keyway.files()


def test_side_files_hold_records_as_they_were_read(keyway):
    good, missed, bad, short = b"\x00\x7c\x1c", b"\x00\x8c\x1c", b"\xff\xff\x1c", b"\x00"
    options = f"{PACKED} --unmatched missed --bad-rows bad"
    assert enrich(keyway, bad + good + missed + short, options, "k,v\n7,x\n").stdout == good + b"x"
    assert (keyway.read_bytes("missed"), keyway.read_bytes("bad")) == (missed, bad + short)


def test_a_bad_field_of_a_conversion_is_set_aside_once(keyway):
    options = f"{PACKED} --to csv --multiple all --bad-rows bad"
    result = enrich(keyway, b"\x00\x7c\xff\x00\x7c\x1c", options, "k,v\n7,x\n7,y\n")
    assert (result.out, keyway.read_bytes("bad")) == ("k,other,v\n7,1,x\n7,1,y\n", b"\x00\x7c\xff")


@pytest.mark.parametrize(
    ("encoding", "key", "value"),
    [("cp037", "é1", "Ölß"), ("cp1251", "Ж1", "дом"), ("shift_jis", "日", "本a")],
)
def test_text_fields_of_records_are_converted(keyway, encoding, key, value):
    record = b"\x0d\x25" + key.encode(encoding) + b"\0"
    options = f"--layout k:3-5 --record-length 5 --encoding {encoding} --on k --add v:5"
    result = enrich(keyway, record, options, f"k,v\n{key},{value}\n")
    assert result.stdout == record + f"{value}  ".encode(encoding)


def test_text_that_the_encoding_lacks_is_refused(keyway):
    options = f"{LINES} --record-length 6"
    enrich(keyway, ebcdic("blueK1"), f"{options} --encoding IBM037", "k,v\nK1,日\n", status=1).says("U+65E5")
    enrich(keyway, b"blueK\x81", f"{options} --encoding CP1252", status=1).says("record 1", "0x81")
    enrich(keyway, ebcdic("blueK1"), options, status=1).says("D2 F1", "--encoding")


def test_skipped_records_grow_with_the_rest(keyway):
    options = f"{LINES} --record-length 6 --encoding IBM037 --skip 1 --comment END"
    result = enrich(keyway, ebcdic("HEADERblueK1END  1"), options)
    assert result.stdout == ebcdic("HEADER     blueK1northEND  1     ")


RDW = f"{LINES} --record-length rdw"


@pytest.mark.parametrize("chunk", [1, 13, 100_000])
def test_descriptor_words_are_rewritten(keyway, chunk):
    records = described(ebcdic("blueK1"), ebcdic("red"), b"", ebcdic("blueK2"))
    result = enrich(keyway, records, f"{RDW} --encoding IBM037", env={"KEYWAY_CHUNK": chunk})
    assert result.stdout == described(*(ebcdic(t.ljust(11)) for t in ["blueK1north", "red", "", "blueK2so"]))


@pytest.mark.parametrize(
    ("records", "words"),
    [
        (described(b"blueK1") + b"\0\x0a\1\0blueK1", ["record 2", "00 0A 01 00"]),
        (described(b"blueK1") + b"\0\x02\0\0", ["record 2", "descriptor"]),
        (described(b"blueK1", b"blueK2")[:-1], ["record 2", "9 of 10 bytes"]),
        (described(described(b"blueK1", b"blueK2")), ["block"]),
        (described(b"blueK1".ljust(32755, b"x")), ["32,760"]),
    ],
    ids=["spanned", "too-small", "cut", "blocked", "too-long"],
)
def test_bad_variable_records(keyway, records, words):
    enrich(keyway, records, RDW, status=1).says(*words)


def test_existing_text_fields_are_written_in_place(keyway):
    table, records = "k,colour\nK1,grå\n", "röd K1\n    K1\nblueK2\n"
    assert enrich(keyway, records, f"{LINES} --existing replace", table).out == "grå K1\ngrå K1\nblueK2\n"
    assert enrich(keyway, records, f"{LINES} --existing fill", table).out == "röd K1\ngrå K1\nblueK2\n"


def replace(keyway, kind, old, value, encoding="IBM037", **more):
    options = f"--layout 'k:1-1,n:2-{len(old) + 1}:{kind}' --record-length {len(old) + 1}"
    options += f" --encoding {encoding} --on k --existing replace"
    return enrich(keyway, "K".encode(encoding) + old, options, f"k,n\nK,{value}\n", **more)


@pytest.mark.parametrize(
    ("kind", "old", "value", "new"),
    [
        ("packed(2)", "00000c", "-12.5", "01250d"),
        ("packed", "000f", "1e2", "100f"),
        ("packed", "001c", "", "4040"),
        ("bcd", "0000", "123", "0123"),
        ("binary(1)", "0000", "-3276.8", "8000"),
        ("zoned", "f0c0", "12", "f1c2"),
        ("zoned", "f0f0", "12", "f1f2"),
        ("zoned:leading", "f0f0", "-12", "d1f2"),
        ("zoned:separate", "f0f04e", "-7", "f0f760"),
    ],
)
def test_existing_numbers_are_written_in_place(keyway, kind, old, value, new):
    assert replace(keyway, kind, bytes.fromhex(old), value).stdout[1:].hex() == new


@pytest.mark.parametrize(("old", "new"), [("00{", "01K"), ("000", "01r"), ("+00", "-12")])
def test_a_replaced_sign_keeps_its_convention(keyway, old, new):
    assert replace(keyway, "zoned", old.encode(), "-12", "ascii").out[1:] == new


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("packed", "1000"),
        ("packed(1)", "1.25"),
        ("bcd", "-1"),
        ("binary", "32768"),
        ("binary", ""),
        ("zoned", "x"),
    ],
)
def test_a_number_that_does_not_fit_is_refused(keyway, kind, value):
    replace(keyway, kind, b"\0\0", value, status=1).says("record 1", "'n'", value)


def test_an_unnamed_column_has_no_field(keyway):
    options = "--on k --format csv --to fixed --layout k:1-2"
    assert keyway.enrich("k,\nK1,\n", TABLE, options).out == "K1north\n"
    refused = keyway.enrich("k,\nK1,\nK2,ask\n", TABLE, options, status=1)
    refused.says("line 3: 'ask' is in column 2, which has no name")


def test_another_format_is_written_in_the_layout(keyway):
    options = "--on k --format csv --to fixed --layout 'n:6-9:zoned(2),k:1-2'"
    assert keyway.enrich("k,n\nK1,1.5\nö,\n", TABLE, options).out == "K1   0150north\nö" + " " * 13 + "\n"
    keyway.enrich("k,n,x\nK1,1,2\n", TABLE, options, status=2).says("'x'")
    keyway.enrich("k\nK1\n", TABLE, "--on k --to fixed", status=2).says("--layout")


@pytest.mark.parametrize("kind", ["zoned", "zoned:leading:separate", "packed", "binary"])
def test_numbers_survive_a_round_trip(keyway, kind):
    rng = random.Random(kind)
    values = [f"{Decimal(rng.randint(-(10**d), 10**d)).scaleb(-2):f}" for d in [1, 2, 3, 4, 5, 6] * 50]
    storage, *signs = kind.split(":")
    options = f"--layout 'k:1-1,n:2-9:{':'.join([f'{storage}(2)', *signs])}' --record-length rdw"
    records = "k,n\n" + "".join(f"K,{value}\n" for value in values)
    written = keyway.enrich(records, TABLE, f"--on k --add '' --format csv --to fixed {options}").stdout
    assert convert(keyway, written, options) == values


@pytest.mark.parametrize("chunk", [1, 100, 100_000])
def test_random_lines_agree_with_slicing(keyway, chunk):
    rng = random.Random(chunk)
    lines = ["x" + "".join(rng.choices("ab  é日😀", k=rng.randrange(300))) for _ in range(200)]
    records = "".join(line + rng.choice(["\n", "\r\n", "\r"]) for line in lines)
    options = "--layout k:1-1,a:2-18,b:10-280,c:281-300 --on k --add '' --to jsonl"
    found = enrich(keyway, records, options, env={"KEYWAY_CHUNK": chunk}).out.splitlines()
    spans = {"k": (0, 1), "a": (1, 18), "b": (9, 280), "c": (280, 300)}
    assert list(map(json.loads, found)) == [
        {name: line[a:b].rstrip(" ") for name, (a, b) in spans.items()} for line in lines
    ]


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.jsonl", "o.json", "o.xlsx"])
def test_conversion_to_each_format_and_back(keyway, name):
    records, layout = "röd K1125p\nblueK20007\n", "--layout 'colour:1-4,k:5-6,n:7-10:zoned(2)'"
    enrich(keyway, records, f"{layout} --on k -o {name}")
    back = f"enrich {name} --format {name[2:]} --table t.csv --on k --add '' --to fixed {layout},v:11-15"
    assert keyway(back).out == "röd K1125pnorth\nblueK20007so   \n"


def test_uneven_lines_whose_sizes_look_even(keyway):
    assert convert(keyway, "Kab\nK\nK\nKabc\r\n\nKa\n", "--layout k:1-1,t:2-4") == ["ab", "", "", "abc", "a"]
    assert convert(keyway, "Ka\r\nKab\nKab\rKa\r\n", "--layout k:1-1,t:2-4") == ["a", "ab", "ab", "a"]


@pytest.mark.parametrize("width", [15, 16, 17, 64, 65, 200])
@pytest.mark.parametrize("encoding", ["utf-8", "cp037"])
def test_added_values_of_every_length_are_padded(keyway, width, encoding):
    values = [(start + "x" * width)[:length] for start in ["~", "é", "\t"] for length in range(width + 1)]
    table = "k,v,w\n" + "".join(f"{key:03},{value},z\n" for key, value in enumerate(values))
    records = "".join(f"{key:03}" for key in range(len(values))).encode(encoding)
    options = f"--layout k:1-3 --record-length 3 --encoding {encoding} --on k --add v:{width + 1},w"
    blank = " ".encode(encoding)
    assert enrich(keyway, records, options, table).stdout == b"".join(
        f"{key:03}{value}".encode(encoding).ljust(width + 4, blank) + "z".encode(encoding)
        for key, value in enumerate(values)
    )


def test_layouts_as_people_type_them(keyway):
    layout = ' k : 1 - 1 ,\n "a:""b" : 2-3 : Zoned (1) '
    result = enrich(keyway, "K12\n", f"--layout '{layout}' --on k --add '' --to jsonl")
    assert json.loads(result.out) == {"k": "K", 'a:"b': 1.2}


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--layout k:2,v:4", "FIRST-LAST"),
        ("--layout k:0-2", "from 1"),
        ("--layout k:3-2", "FIRST-LAST"),
        ("--layout k:1-2,k:3-4", "two fields"),
        ("--layout k:1-2:float", "'float'"),
        ("--layout k:1-2:packed", "--record-length"),
        ("--layout k:1-9:binary --record-length 9", "8 bytes"),
        ("--layout k:1-50:zoned", "digits"),
        ("--layout k:1-99999999999", "64 MiB"),
        ("--layout k:1-4 --record-length 3", "reaches"),
        ("--layout k:1-4 --record-length 4 --encoding UTF-16", "lines"),
        ("--format fixed", "--layout"),
    ],
)
def test_bad_layouts_are_usage_errors(keyway, options, word):
    enrich(keyway, "blueK1\n", f"{options} --on k", status=2).says(word)


def test_cobrix(keyway, public_data):
    folder = public_data / "cobrix" / "test3"
    layout = "CURRENCY:1-3,SIGNATURE:4-11,COMPANY_NAME:12-26,COMPANY_ID:27-36,"
    layout += "WEALTH_QFY:37-37:zoned,AMOUNT:38-45:binary(2)"
    options = f"--layout '{layout}' --record-length 45 --encoding IBM037 --on currency=k --add '' --to jsonl"
    found = enrich(keyway, (folder / "TRAN2.AUG31.DATA.dat").read_bytes(), options).out.splitlines()
    assert len(found) == 1000
    assert found[:60] == (folder / "test3.txt").read_text().splitlines()


def test_a_layout_width_grows_to_fit_unless_one_is_stated(keyway):
    layouts = "--layout k:1-2 --table-layout k:1-2,v:3-5 --on k"
    assert enrich(keyway, "K1\nK9\n", layouts, "K1é  \n").out == "K1é  \nK9   \n"
    assert enrich(keyway, "K1\nK9\n", f"{layouts} --default none", "K1é  \n").out == "K1é   \nK9none\n"
    assert enrich(keyway, "K1", f"{layouts} --record-length 2", "K1ééé\n").out == "K1ééé"
    enrich(keyway, "K9\n", f"{layouts} --add v:3 --default none", "K1é  \n", status=1).says("'none'")
