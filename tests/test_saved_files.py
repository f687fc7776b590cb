"""Files as people save them read like clean ones, as input and as table."""

import csv
import io
import re

import pytest
from model import delimited

ROWS = [["sku", "name", "note"], ["a1", "Nut, hex", "ok"], ["b2", 'Tile 9"', ""], ["c3", "Öl", "x"]]
CLEAN = delimited.render(ROWS)
PRICES = "sku,price\na1,5\nc3,7\n"
ENRICHED = [[*row, price] for row, price in zip(ROWS, ["price", "5", "", "7"], strict=True)]
KEYS = "sku\na1\nb2\nc3\n"


def spelt(separator, spell, rows):
    return "".join(separator.join(map(spell, row)) + "\n" for row in rows)


def dialect(delimiter=",", end="\n", before=""):
    return lambda rows: before + delimited.render(rows, delimiter, end)


def mixed_ends(rows):
    ends = ["\r\n", "\n", "\r", "\r\n"]
    return "".join(delimited.render([row], end=end) for row, end in zip(rows, ends, strict=True))


def headed(name):
    return lambda rows: delimited.render([[name, *rows[0][1:]], *rows[1:]])


# An input saved in one of these ways comes out saved in the same way.
KEPT = {
    "clean": dialect(),
    "bom": dialect(before="\ufeff"),
    "bom-twice": dialect(before="\ufeff\ufeff"),
    "crlf": dialect(end="\r\n"),
    "cr": dialect(end="\r"),
    "mixed-line-ends": mixed_ends,
    "semicolons": dialect(";"),
    "tabs": dialect("\t"),
    "bars": dialect("|"),
    "sep-line": dialect(";", before="sep=;\n"),
    "bom-sep-line-crlf": dialect(";", "\r\n", "\ufeffsep=;\r\n"),
    "spaced": lambda rows: spelt(", ", delimited.spell, rows),
    "title": dialect(before="Stock list\n"),
    "titles-with-commas": dialect(";", before="Stock, spring\nPrinted 1,2,3\n"),
    "title-naming-the-key": dialect(before="sku,,\n"),
    "49-titles": dialect(before="A title\n" * 49),
    "upper-case-name": headed("SKU"),
    "name-with-blanks": headed(" S_k-u "),
}
# These come out with the same cells.
SAME_CELLS = {
    "no-final-line-end": CLEAN[:-1],
    "all-quoted": spelt(",", delimited.quote, ROWS),
    "bom-before-a-quote": "\ufeff" + spelt(",", delimited.quote, ROWS),
    "blanks-after-quotes": spelt(",", lambda cell: delimited.quote(cell) + " ", ROWS),
    "stray-quote": CLEAN.replace('"Tile 9"""', 'Tile 9"'),
    "short-row": CLEAN.replace(",\n", "\n"),
    "empty-fields-beyond-the-header": CLEAN.replace("ok\n", "ok,,\n"),
    "blank-lines": CLEAN.replace("\n", "\n\n"),
    "lines-of-blanks": CLEAN.replace("\n", "\n \t \n"),
    "blank-lines-first": "\n\n" + CLEAN,
    "separators-at-the-end": CLEAN + ",,\n,,\n\n,,",
    "unnamed-last-columns": CLEAN.replace("\n", ",,\n"),
}
TABLES = {name: save(ROWS) for name, save in KEPT.items()} | SAME_CELLS
TABLES["separators-inside"] = CLEAN.replace("\n", "\n,,\n")
TABLES["padded-title"] = "Stock list,,\n,,\n" + CLEAN


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES.keys())
def test_as_table(keyway, table):
    assert keyway.enrich(KEYS, table, "--on sku").out == CLEAN


@pytest.mark.parametrize("save", KEPT.values(), ids=KEPT.keys())
def test_an_input_keeps_its_dialect(keyway, save):
    assert keyway.enrich(save(ROWS), PRICES, "--on sku").out == save(ENRICHED)


@pytest.mark.parametrize("records", SAME_CELLS.values(), ids=SAME_CELLS.keys())
def test_an_input_keeps_its_cells(keyway, records):
    text = keyway.enrich(records, PRICES, "--on sku").out.removeprefix("\ufeff")
    header, *rows = (line.cells for line in delimited.parse(text.lstrip("\n")))
    named = [[cell for name, cell in zip(header, row, strict=True) if name] for row in [header, *rows]]
    assert named == ENRICHED


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("--{}delimiter :", delimited.render(ROWS, ":")),
        ("--{}skip 2", 'sku,name,note\n"x",y,z\n' + CLEAN),
        ("--{}skip 60", "A title\n" * 60 + CLEAN),
        ("--{}comment '#'", "# sku,a;b|c\n" + CLEAN.replace("\nb2", '\n#"b2,no,no,no\nb2')),
        ("--{}columns sku,name,note", delimited.render(ROWS[1:])),
        ("--{}quote none", 'sku|name|note\na1|Nut, hex|ok\nb2|Tile 9"|\nc3|Öl|x\n'),
    ],
    ids=["delimiter", "skip", "skip-many", "comment", "columns", "quote"],
)
def test_reading_options_serve_both_sides(keyway, options, text):
    assert keyway.enrich(KEYS, text, "--on sku " + options.format("table-")).out == CLEAN
    out = keyway.enrich(text, PRICES, "--on sku " + options.format("")).out
    assert re.findall(r"(?m)^(a1|b2|c3)\b.*[,:|](\d?)$", out) == [("a1", "5"), ("b2", ""), ("c3", "7")]


@pytest.mark.parametrize(
    ("records", "options", "expected"),
    [
        ("k,n\r\na,1\nb,2", "", "k,n,v\r\na,1,x\nb,2,\r\n"),
        ("k,n", "", "k,n,v\n"),
        ("k,n,m\na\nb,1\n", "", "k,n,m,v\na,,,x\nb,1,,\n"),
        ("k,n\na,1,,\n", "", "k,n,v\na,1,x\n"),
        ("k\na\n\na\n", "", "k,v\na,x\n,\na,x\n"),
        ("k,n\n#a,1\n", "", "k,n,v\n#a,1,\n"),
        ("#top\nk,n\n#a,1\na,#\n#end\n", "--comment '#'", "#top\nk,n,v\n#a,1\na,#,x\n#end\n"),
        ('k,n\na,"1\n#2"\n', "--comment '#'", 'k,n,v\na,"1\n#2",x\n'),
        ('k,n\n"a",1\na,"\n', "--quote none", 'k,n,v\n"a",1,\na,",x\n'),
        ("a,1\nb,2\n", "--columns k,n", "a,1,x\nb,2,\n"),
        ('n, k\n"1, 2", "a"\n', "", 'n, k, v\n"1, 2", "a", x\n'),
        ('"n;m",k\n1,a\n', "", '"n;m",k,v\n1,a,x\n'),
        ("k\na;b\n", "", "k,v\na;b,\n"),
        ("k,n,n\na,1,2\n", "", "k,n,n,v\na,1,2,x\n"),
        ("K,k\nb,a\n", "", "K,k,v\nb,a,x\n"),
        ("k,n\na,1\n", "--to tsv", "k\tn\tv\na\t1\tx\n"),
    ],
)
def test_exact_bytes(keyway, records, options, expected):
    assert keyway.enrich(records, "k,v\na,x\n", f"--on k {options}").out == expected


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_added_cells_are_quoted_only_where_needed(keyway, delimiter):
    cells = ["a,b", "a;b", "a\tb", "a|b", 'a"b', '"', "a\nb", "a\rb", " a ", "plain"]
    names = [f'c"{n}' for n in range(len(cells))]
    table = spelt(",", delimited.quote, [["k", *names], ["a", *cells]])
    out = keyway.enrich(delimited.render([["k", "n"], ["a", "1"]], delimiter), table, "--on k").out
    expected = [["k", "n", *names], ["a", "1", *cells]]
    assert out == delimited.render(expected, delimiter)
    assert list(csv.reader(io.StringIO(out, newline=""), delimiter=delimiter)) == expected


@pytest.mark.parametrize("name", ["r.tsv", "r.TSV"])
def test_the_extension_means_tabs(keyway, name):
    keyway.write(name, "k\na,b\n")
    keyway.write("t.csv", 'k,v\n"a,b",x\n')
    assert keyway(f"enrich {name} --table t.csv --on k").out == "k\tv\na,b\tx\n"


def test_the_extension_of_the_output_changes_the_format(keyway):
    keyway.enrich('Title\nk,n\na,"1,5"\n', "k,v\na,x\n", "--on k -o out.tsv")
    assert keyway.read("out.tsv") == "k\tn\tv\na\t1,5\tx\n"


def test_names_with_operators_go_in_quotes(keyway):
    result = keyway.enrich('"a,b"\n1\n', "x=y,p:q\n1,2\n", """--on '"a,b"="x=y"' --add '"r<s"="p:q"'""")
    assert result.out == '"a,b",r<s\n1,2\n'


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.jsonl", '{"k":"a","v":"1"}\n', "--add v"),
        ("t.txt", "a1\n", "--table-format fixed --table-layout k:1-1,v:2-2"),
        ("t.txt", "a\n", "--table-format lines --table-columns k --add ''"),
    ],
)
def test_a_second_byte_order_mark_hides_no_row(keyway, name, content, options):
    keyway.write(name, f"\ufeff\ufeff{content}")
    keyway(f"enrich --table {name} --on k {options}", stdin="k\na\n").says("1 matched")


@pytest.mark.parametrize("chunk", [1, 4096])
@pytest.mark.parametrize("end", ["\x1a", "\r\n\x1a\x1a"])
@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("f.csv", "v,k\r\n1,a\r\n2,b", ""),
        ("f.jsonl", '{"k":"a","v":1}\r\n{"k":"b","v":2}', ""),
        ("f.json", '[{"k":"a","v":1},\r\n{"k":"b","v":2}]', ""),
        ("f.json", '{\r\n"k":"a","v":1}\r\n{"k":"b","v":2}', ""),
        ("f.txt", "1a\r\n2b", "--layout v:1-1,k:2-2 --table-layout v:1-1,k:2-2"),
    ],
)
def test_a_final_control_z_is_no_data(keyway, name, text, options, end, chunk):
    line = f"enrich {name} --table {name} --on k --add w=v {options}"
    keyway.write(name, text + end.rstrip("\x1a"))
    clean = keyway(line).out
    keyway.write(name, text + end)
    assert keyway(line, env={"KEYWAY_CHUNK": chunk}).says("2 matched").out == clean


def test_rows_are_saved_without_a_final_control_z(keyway):
    keyway.enrich("k,v\nb,2\n", "k,v\na,1\x1a", "--on k --dynamic insert --write-back")
    assert keyway.read("t.csv") == "k,v\na,1\nb,2\n"


@pytest.mark.parametrize(("last", "length"), [("a,1\x1a", 3), ("a,\0\x1a", 4)])
def test_control_z_ends_a_lookup_file_unless_its_line_is_binary(keyway, last, length):
    keyway.write("t.txt", "b,2\n" + last)
    keyway.write("a.rules", "%%n = LENGTH(LOOKUP('t.txt', %%k, 1, ','))")
    assert keyway("rules a.rules --add n", stdin="k\na\n").out == f"k,n\na,{length}\n"


@pytest.mark.parametrize(
    ("table", "words"),
    [('k,v\na, "x,y"\n', "remove the space"), ('{"k":"a","v":1}\n', "--table-format jsonl")],
)
def test_a_stray_quote_is_explained_by_its_cause(keyway, table, words):
    keyway.enrich("k\na\n", table, "--on k", status=1).says(words)


@pytest.mark.parametrize(
    ("where", "text"),
    [
        ('v="1,b=2"', "1,b=2"),
        ("v=Smith, John <j@x.com>", "Smith, John <j@x.com>"),
        ("v=1 or b=2", "1 or b=2"),
    ],
)
def test_a_filter_may_hold_what_joins_tests(keyway, where, text):
    keyway.enrich("k\na\n", f'k,v\na,"{text}"\n', "--on k --where", where).says("1 matched")


@pytest.mark.parametrize("mark", ["\ufeff", "\x1a"])
def test_a_mark_between_joined_json_files_is_named(keyway, mark):
    keyway.write("t.jsonl", f'{{"k":"a"}}\n{mark}{{"k":"b"}}\n')
    keyway("get b --table t.jsonl --on k", status=1).says("line 2", "files were joined")
