"""The rule language: values, statements, routes, and mistakes."""

import decimal
import json
import random

import pytest


def rules(keyway, text, line="", records="n\n1\n", **options):
    keyway.write("a.rules", text)
    return keyway(f"rules a.rules {line}", stdin=records, **options)


def value(keyway, text):
    return json.loads(rules(keyway, text, "--add v:text --to jsonl").out)["v"]


VALUES = {
    "1 + 2 * 3 - -4": "11",
    "2.50 * 2": "5.00",
    "0.1 + 0.2": "0.3",
    "10 / 4": "2.5",
    "2 / 3": "0.666666666666666667",
    "0.000000000000000005 / 2": "0.000000000000000002",
    "-7 % 2 | ',' | -7 # 2 | ',' | 7.5 # 2": "-3,-1,1.5",
    "007 | 1 + 1": "0072",
    "' 12 ' + '1,000' + '' + .5": "1012.5",
    "'it''s' | \"a\"\"b\" | “c'd” | ‘e’ | DD:x_1 | X'4142'": "it'sa\"bc'deDD:x_1AB",
    "('007' = 7) | ('a' = 'a  ') | (9 < 10) | ('9x' < '10x') | ('' = 0)": "11100",
    "(1 != 2) | (1 <> 1) | (1 \\= 2) | (2 <= 2) | (2 >= 3)": "10110",
    "(b @ abc) | (abc @ b) | (abc @= 'a*') | (abc @= '?b')": "1010",
    "0.000000000000000007 * 0.5": "0.000000000000000004",
    "1 OR 0 AND 0": "1",
    "NOT 1 = 2 AND 0 OR 3": "1",
    "0 AND 1 / 0": "0",
    "SUBSTR('héllo', 2, 3) | %%rc": "éll0",
    "SUBSTR(abc, 2, 4, '.') | %%RC": "bc..0",
    "SUBSTR(abc, 0, 2) | %%RC": "ab-1",
    "SUBSTR(abc, 4, 2) | %%RC": "  1",
    "SUBSTR(abc, 1, 0) | %%RC": "2",
    "SUBSTR(abc, 2) | SUBSTR(abc, , 1)": "bca",
    "LENGTH('héllo') | POS(l, 'héllo') | POS(l, 'héllo', 4) | POS(z, a)": "5340",
    "STRIP('  a ') | STRIP(00100, L, 0) | STRIP('.a.', t, '.')": "a100.a",
    "UPPER('héllo') | lower('ÀB')": "HÉLLOàb",
    "ROUND(2.5) | ' ' | ROUND(-1.005, 2) | ' ' | ROUND(2, 2) | ' ' | ROUND(1250, -2)": "3 -1.01 2.00 1300",
    "RPUT('', 123456, L, 1, 6) = X'123456'": "1",
    "RPUT('', 123, L, 1, 5) = X'000123'": "1",
    "RPUT('', -123, P, 1, 5) = X'00123D'": "1",
    "RPUT(a, 258, N, 3) = X'61200102'": "1",
    "RPUT('', 258) | RPUT('', 255, C) | RPUT('', -2, I) = X'0102FFFFFFFFFE'": "1",
    "RPUT(abcdef, x, S, 2, 3) | RGET(abc, S, 3, 2)": "ax  efc ",
    "RGET(X'0102') | RGET(X'00FF', C, 2) | RGET(X'00123D', P, 1, 5) | RGET(X'1234', L)": "258255-1231234",
}


@pytest.mark.parametrize(("expression", "expected"), VALUES.items())
def test_values(keyway, expression, expected):
    assert value(keyway, f"%%v = {expression}") == expected


STATEMENTS = {
    "/* a\nb */ %%v = 1 <! c > // d\n": "1",
    "if 0 then %%v = a elseif 1 %%v = b else %%v = c endif": "b",
    "FOR %%i = 1 TO 24 STEP 3 SELECT CASE %%i CASE 1, 5 TO 7 %%v = %%v | a CASE IS > 20 %%v = %%v | b "
    "CASE ELSE %%v = %%v | '-' END SELECT NEXT %%i": "a-a----b",
    "FOR %%i = 5 TO 1 STEP -1 IF %%i = 4 ITERATE ENDIF IF %%i = 1 EXIT ENDIF %%v = %%v | %%i NEXT": "532",
    "DO WHILE %%v + 0 < 3 %%v = %%v + 1 LOOP DO UNTIL %%v > 9 %%v = %%v * 2 LOOP": "12",
    "%%v = '[' | %%later | ']' %%later = 1": "[]",
    "%%v = 1 QUIT %%v = 2": "1",
    "%%a = abc %%v = %%a %%a = xyz %%V = no": "abc",
    "%%v = abcdef %%v = SUBSTR(%%v, 2) %%v = %%v | %%v": "bcdefbcdef",
    "FINISH: %%v = 3 DOCUMENT: %%v = %%v + 1 START: %%v = 41": "42",
    "\ufeff%%record = 1\r\n\u00a0%%v = %%RECORD | %%record\r\n": "11",
}


@pytest.mark.parametrize(("text", "expected"), STATEMENTS.items())
def test_statements(keyway, text, expected):
    assert value(keyway, text) == expected


def test_arithmetic_agrees_with_python(keyway):
    chance, exact = random.Random(1), decimal.Context(prec=200)

    def number():
        digits = chance.choice([1, 3, 9, 18, 19, 25, 38])
        coefficient = chance.randrange(1, 10**digits) * chance.choice([1, -1])
        return decimal.Decimal(coefficient).scaleb(-chance.randint(0, digits), exact)

    def rounded(result):
        return result.quantize(decimal.Decimal("1e-18"), context=exact)

    operators = {
        "+": exact.add,
        "-": exact.subtract,
        "*": lambda a, b: rounded(exact.multiply(a, b)),
        "/": lambda a, b: rounded(exact.divide(a, b)),
        "%": exact.divide_int,
        "#": exact.remainder,
        "<": lambda a, b: decimal.Decimal(a < b),
    }
    for symbol, operator in operators.items():
        cases = [(a, b, operator(a, b)) for a, b in ((number(), number()) for _ in range(1500))]
        cases = [
            case
            for case in cases
            if len(f"{case[2].normalize(exact):f}".lstrip("-0.").replace(".", "")) <= 38
        ]
        records = "a,b\n" + "".join(f"{a:f},{b:f}\n" for a, b, _ in cases)
        lines = rules(keyway, f"%%v = %%a {symbol} %%b", "--add v", records).out.split()[1:]
        assert [decimal.Decimal(line.split(",")[2]) for line in lines] == [case[2] for case in cases]


MISTAKES = {
    "%%a = 1\n%%b = LOKUP(a)": ["line 2, column 7", "%%b = LOKUP(a)", "LOOKUP"],
    "IF 1\n  %%a = 1\nENDIFF": ["line 3, column 1", "ENDIF'"],
    "IF 1\n  %%a = 1\n": ["expected ENDIF", "line 1, column 1"],
    "%%a = 'é' | 'x": ["column 13", "not closed"],
    "/* a": ["never closed"],
    "%%a = X'123'": ["hexadecimal"],
    "%%a = 1 $": ["column 9"],
    "%%a = \nENDIF": ["expected a value"],
    "NEXT": ["nothing that is open"],
    "EXIT": ["no loop"],
    "a = 1": ["starts with %%"],
    "<OUTPUT> WSET": ["'WSET'", "'WEST'"],
    "<OUPUT> WEST": ["'OUTPUT'"],
    "START: <OUTPUT> WEST": ["needs a record"],
    "START: START:": ["begun before"],
    "LOOKUP(DD:CUTS, 1, 1, 1)": ["'CUST'", "--dd"],
    "LOOKUP(%%n, 1, 1, 1)": ["written out"],
    "LOOKUP(DD:CUST, 1)": ["too few"],
    "LENGTH(1, 2)": ["too many"],
    "LOOKUPV(DD:CUST, 1)": ["where the key is"],
    "CALL(rate, 1)": ["no lookup"],
    "<INPUT> CUST": ["--format lines"],
    "%%a = " + "(" * 5000: ["nested"],
    "IF 1 " * 5000: ["nested"],
    "%%a = " + "-" * 5000: ["nested"],
}


@pytest.mark.parametrize(("text", "words"), MISTAKES.items(), ids=[text[:20] for text in MISTAKES])
def test_mistakes_come_before_any_record(keyway, text, words):
    keyway.write("c.txt", "a\n")
    result = rules(keyway, text, "--route WEST=w.csv --dd CUST=c.txt", status=2).says("a.rules", *words)
    assert (result.out, keyway.files()) == ("", ["a.rules", "c.txt"])


FAULTS = {
    "%%v = SUBSTR(a, 1, 2, X'FF')": "not valid UTF-8",
    "%%v = STRIP('é', L, X'C3')": "not valid UTF-8",
    "%%v = 1 / (%%n - 1)": "division by zero",
    f"%%v = {'9' * 38} + %%n": "overflow",
    "%%v = abc + 1": "'abc'",
    "IF '12,5' > 3 ENDIF": "--decimal",
    "RPUT('', 1234, L, 1, 3)": "does not fit",
    "RGET(X'1F', L)": "no number",
    "%%v = X'FF'": "UTF-8",
    "DO WHILE 1 LOOP": "10,000,000 steps",
    "DO WHILE 1 %%v = %%v | SUBSTR(a, 1, 100000) LOOP": "10,000,000 steps",
    "%%v = a DO WHILE 1 %%v = %%v | %%v LOOP": "64 MiB",
    "MESSAGE(7, S, 'no ' | %%n)": "error 7: no 1",
}


@pytest.mark.parametrize(("text", "words"), FAULTS.items())
def test_faults_name_the_record(keyway, text, words):
    rules(keyway, f"%%v = 0 {text}", "--add v -o out.csv", status=1).says("standard input, line 2", words)
    assert keyway.files() == ["a.rules"]


def test_columns_are_set_afresh_and_change_only_through_add(keyway):
    text, records = "%%{a b} = %%{a b} + 1", 'a b,c\n1,"x,y"\n5,z\n'
    assert rules(keyway, text, "", records).out == records
    assert rules(keyway, text, "--add 'a b,d=c'", records).out == 'a b,c,a b_2,d\n1,"x,y",2,"x,y"\n5,z,6,z\n'
    assert rules(keyway, text, "--add 'a b' --existing replace", records).out == 'a b,c\n2,"x,y"\n6,z\n'


def test_a_name_that_is_never_set(keyway):
    result = rules(keyway, "%%v = %%amuont | x", "--add v", "amount\n1\n").says("warning", "'amount'")
    assert result.out == "amount,v\n1,x\n"
    rules(keyway, "%%total = 1", "--add totl", status=2).says("'total'")


def test_json_records(keyway):
    text = "%%count = %%count + 1  %%v = %%{p.q} * 2  %%w = %%RECORD"
    out = rules(keyway, text, "--format jsonl --add count,v,w", '{"p":{"q":1.5}}\n{"z":1}\n').out
    assert out == (
        '{"p":{"q":1.5},"count":1,"v":3.0,"w":"{\\"p\\":{\\"q\\":1.5}}"}\n{"z":1,"count":2,"v":0,"w":"{\\"z\\":1}"}\n'
    )


@pytest.mark.parametrize("before", [0, 20000])
def test_an_absent_member_is_not_the_last_records(keyway, before):
    records = '{"home":"-"}\n' * before + '{"ship":"DE"}\n{"home":"FR"}\n{"home":"IT"}\n'
    result = rules(keyway, "IF %%ship = '' %%ship = %%home ENDIF", "--format jsonl --add v=ship", records)
    assert [json.loads(line)["v"] for line in result.out.splitlines()[before:]] == ["DE", "FR", "IT"]


def test_variables_are_not_taken_for_members(keyway):
    text = "%%sum = %%sum + %%amount + %%amuont"
    result = rules(keyway, text, "--format jsonl --to csv --add sum", '{"amount":1}\n{"amount":2}\n')
    assert result.says("'amuont'", "'amount'").out == "amount,sum\n1,1\n2,3\n"


def test_decimal_commas(keyway):
    assert rules(keyway, "%%v = %%a * 1.5", "--add v --decimal comma", "a;b\n1.200,5;x\n").out.endswith(
        ";1800,75\n"
    )
    text = "%%v = STRIP(%%a * 1.00) + 0"
    assert rules(keyway, text, "--add v --decimal comma", "a;b\n1,5;x\n").out.endswith(";1,500\n")
    rules(keyway, "%%v = %%a * 1", "--add v", "a;b\n1.200;x\n", status=1).says("--decimal")


def test_doubtful_numbers_are_not_compared_as_text(keyway):
    text, records = "%%v = %%a > %%b", "a;b\n9,5;9,5\n12,5;9,5\n"
    rules(keyway, text, "--add v", records, status=1).says("line 3", "--decimal comma")
    assert rules(keyway, text, "--add v --decimal comma", records).out == "a;b;v\n9,5;9,5;0\n12,5;9,5;1\n"


def test_routes_add_up(keyway):
    text = (
        "IF %%n # 2 = 0 <OUTPUT> TWO ENDIF IF %%n # 3 = 0 <OUTPUT>THREE ENDIF IF %%n = 4 <OUTPUT> NONE ENDIF"
    )
    line = "--route TWO=2.csv --route THREE=3.jsonl --add m=n --comment '#'"
    result = rules(keyway, text, line, "n\n1\n2\n#c\n3\n4\n6\n").says("2 to TWO")
    assert (result.out, keyway.read("2.csv")) == ("n,m\n1,1\n#c\n", "n,m\n2,2\n6,6\n")
    assert keyway.read("3.jsonl") == '{"n":"3","m":"3"}\n{"n":"6","m":"6"}\n'


@pytest.mark.parametrize("reading", ["--format lines", "--layout k:1-2"])
def test_lines_follow_a_record_to_its_route(keyway, reading):
    keyway.write("p.txt", "x\n\ny")
    text = "IF %%RECORD = ab <INPUT> PAGE <APPEND> PAGE <OUTPUT> R ENDIF"
    result = rules(keyway, text, f"{reading} --route R=r.txt", "ab\r\ncd\r\n", env={"DD_PAGE": "p.txt"})
    assert (result.out, keyway.read("r.txt")) == ("cd\r\n", "ab\r\n" + "x\r\n\r\ny\r\n" * 2)


def test_a_route_is_not_named_none(keyway):
    rules(keyway, "<OUTPUT> none", "--route none=n.csv", status=2).says("discards")


@pytest.mark.parametrize("output", ["a.rules", "p.txt"])
def test_no_output_replaces_what_the_rules_read(keyway, output):
    keyway.write("p.txt", "x\n")
    rules(keyway, "<INPUT> P", f"--format lines --dd P=p.txt -o {output}", status=2).says("would be lost")
    assert (keyway.read("a.rules"), keyway.read("p.txt")) == ("<INPUT> P", "x\n")


def test_the_format_lines(keyway):
    out = rules(keyway, "%%v = LENGTH(%%1)", "--format lines --add v", '\ufeff"é,b\n\n  \r\nlast').out
    assert out == '\ufeff"é,b\t4\n\t0\n  \t2\r\nlast\t4\n'
    assert (
        keyway.enrich("a b\nc\n", "k,v\na b,1\n", "--format lines --columns k --on k").out == "a b\t1\nc\t\n"
    )


def test_fixed_width_needs_widths(keyway):
    assert rules(keyway, "%%v = %%k * 2", "--layout k:1-2 --add v:4", "21\n").out == "2142  \n"
    rules(keyway, "%%v = %%k * 2", "--layout k:1-2 --add v", "21\n", status=2).says("--add name:30")


CARRIERS = [
    "%%v = %%v + %%n",
    "IF %%n # 97 = 0 %%v = %%n ENDIF",
    "IF %%n # 97 = 0 %%v = %%n ELSEIF %%n # 2 = 0 %%w = 1 ELSE %%v = 0 ENDIF",
    "SELECT CASE %%n # 97 CASE 0 %%v = %%n END SELECT",
    "FOR %%i = 96 TO %%n # 97 %%v = %%n NEXT",
    "IF %%n # 97 QUIT ENDIF %%v = %%n",
    "IF %%n # 97 = 0 AND SUBSTR(a, %%n # 2 + 1) = a ENDIF %%v = %%RC",
    "%%v = %%n FINISH: MESSAGE(1, I, %%v | %%n | %%RECORD)",
    "START: %%k = abc DOCUMENT: %%v = %%k | %%n IF %%n # 7 = 0 MESSAGE(1, W, %%v) ENDIF",
]


@pytest.mark.parametrize("text", CARRIERS)
def test_threads_change_nothing(keyway, text):
    records = "n\n" + "".join(f"{n}\n" for n in range(6000))
    one = rules(keyway, text, "--add v --threads 1", records)
    many = rules(keyway, text, "--add v --threads 4", records, env={"KEYWAY_CHUNK": 64})
    assert (many.out, many.err.splitlines()[:-1]) == (one.out, one.err.splitlines()[:-1])


@pytest.mark.parametrize("counter", ["%%1", "%%v + 1"])
@pytest.mark.parametrize("last", [300, 250])
def test_a_batch_that_grows_goes_on_in_portions(keyway, counter, last):
    page = "x" * 50000 + "\n"
    keyway.write("p.txt", page)
    text = (
        f"%%v = {counter} IF %%v > {last} MESSAGE(1, S, no) ENDIF <INPUT> P IF %%v = 200 <OUTPUT> NONE ENDIF"
    )
    records = "".join(f"{n}\n" for n in range(1, 301))
    result = rules(keyway, text, "--format lines --dd P=p.txt --add v", records, status=int(last < 300))
    assert result.out.split(page) == [f"{n}\t{n}\n" for n in range(1, last + 1) if n != 200] + [""]


def test_messages_stay_text(keyway):
    rules(keyway, "MESSAGE(3, W, %%n)", records='n\n"a\x1b\nb"\n').says("line 2: warning 3: a\\x1B\\nb\n")


def test_a_fault_in_a_route_ends_every_output_at_that_record(keyway):
    keyway.write("a.rules", "%%v = 'x' IF %%k = 2 %%v = 'toolong' <OUTPUT> R ENDIF")
    line = "rules a.rules --layout k:1-1 --add v:2 --route R=r.txt"
    assert keyway(line, stdin="1\n2\n3\n", status=1).says("toolong").out == "1x \n"
    keyway(f"{line} --route R=s.txt", stdin="1\n", status=2).says("'R'", "twice")
