"""Small sets of values that lie close together, each with many spellings, so that random cells collide."""

import ipaddress
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta, timezone
from decimal import Context, Decimal
from zoneinfo import ZoneInfo

from model.values import DAY, EPOCH, SECOND

EXACT = Context(prec=100)
LONG = "a-rather-long-shared-start-that-no-machine-word-or-vector-holds-at-once-"
ZONE = "America/New_York"


@dataclass
class Domain:
    """`points` rise. `spell(random, point)` writes one, `arguments` read it, and `gaps` suit --within."""

    kind: str
    points: list
    spell: Callable
    gaps: list = field(default_factory=list)
    arguments: list = field(default_factory=list)

    def cell(self, random):
        return "" if random.random() < 0.1 else self.spell(random, random.choice(self.points))


def steps(random):
    return sorted(random.sample(range(-8, 9), random.randint(3, 10)))


def padded(random, text):
    blanks = ["", "", "", "", " ", "\t", "\u00a0", "\u3000 "]
    return random.choice(blanks) + text + random.choice(blanks)


def spell_text(random, text):
    return padded(random, unicodedata.normalize(random.choice(["NFC", "NFD"]), text))


def spell_nocase(random, text):
    cased = random.choice([str.upper, str.lower, str.title])(text)
    return spell_text(random, cased.replace(" ", random.choice([" ", "  ", "\t", "\u00a0"])))


def words(random):
    pool = [
        "a",
        "A",
        "ab",
        "a b",
        "a  b",
        "007",
        "7",
        "7.0",
        "NA",
        "café",
        "cafe",
        "Maß",
        "mass",
        "한글",
        "σοφός",
    ]
    pool += [
        '9" tile',
        "x,y",
        "x\ny",
        "😀",
        LONG + "a",
        LONG + "b",
        *("k" * n for n in (7, 8, 9, 16, 17, 32, 33)),
    ]
    return random.sample(pool, random.randint(2, 7))


def versions(random):
    start = random.choice(["v", "é", LONG])
    ends = ["1", "1.2", "1.10", "2", "9", "9a", "9b", "10", "100", "9" * 20, "1" + "0" * 20, "x", "x2", "x11"]
    return [start + ends[place] for place in sorted(random.sample(range(len(ends)), 7))]


def spell_digits(random, digits):
    return random.choice(["", "+", "("]) + "".join(
        digit + random.choice(["", "", " ", "-", ") "]) for digit in digits
    )


def numbers(random, base, step, decimal=None):
    def spell(random, point):
        plain = f"{point:f}"
        sign, digits = ("-", plain[1:]) if plain.startswith("-") else ("", plain)
        spellings = [plain, plain, f"{point:e}", f"{point:,f}", f"{point:,f}".replace(",", " ")]
        if len(digits) < 30:
            spellings += [
                f"{sign}00{digits}",
                plain + ("00" if "." in plain else ".0"),
                (sign or "+") + digits,
            ]
        text = random.choice(spellings)
        return text.translate(str.maketrans(".,", ",.")) if decimal else text

    points = [EXACT.fma(n, Decimal(step), Decimal(base)) for n in steps(random)]
    gaps = [f"{EXACT.multiply(n, Decimal(step)):f}" for n in (0, 1, 2, 5)]
    if decimal:
        return Domain("number", points, spell, [], ["--decimal", decimal, "--table-decimal", decimal])
    return Domain("number", points, spell, gaps)


def days(random, order=None):
    formats = ["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y"]
    if order:
        formats = ["%Y-%m-%d", {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y"}[order]]
    base = random.choice([-25508, 0, 11016, 19782, 2932880])
    points = [EPOCH + timedelta(days=base + n) for n in steps(random)]
    arguments = ["--dates", order, "--table-dates", order] if order else []
    gaps = ["0d", "1d", "3d", "47h", "2880m"]
    return Domain("date", points, lambda random, day: day.strftime(random.choice(formats)), gaps, arguments)


def times(random, step, gaps, offsets="never"):
    """`offsets` is never, always or mixed."""

    def spell(random, point):
        with_offset = offsets == "always" or (offsets == "mixed" and random.random() < 0.5)
        zone = ZoneInfo(ZONE if offsets == "mixed" else "UTC")
        if with_offset:
            zone = timezone(timedelta(minutes=random.choice([0, 0, 120, -330, 840])))
        seconds, fraction = divmod(point, SECOND)
        moment = (EPOCH + timedelta(seconds=seconds)).astimezone(zone)
        offset = moment.strftime("%z") if with_offset else ""
        tail = f".{fraction:09}".rstrip("0").rstrip(".")
        extended = offset and f"{offset[:3]}:{offset[3:]}".replace("+00:00", "Z")
        return random.choice(
            [
                f"{moment:%Y-%m-%dT%H:%M:%S}{tail}{extended}",
                f"{moment:%Y-%m-%d %H:%M:%S}.{fraction:09}{extended}",
                f"{moment:%Y%m%dT%H%M%S}{tail}{offset}",
                f"{moment:%d/%b/%Y:%H:%M:%S}{tail} {offset}".strip(),
            ]
        )

    base = random.choice(
        [0, 19723 * DAY] if offsets == "mixed" else [-40000 * DAY, 0, 19723 * DAY, 200000 * DAY]
    )
    arguments = [random.choice(["--timezone", "--table-timezone"]), ZONE] if offsets == "mixed" else []
    return Domain("date", [base + n * step for n in steps(random)], spell, gaps, arguments)


def spell_address(random, address):
    if address.version == 4:
        return random.choice(["", "", "", "::ffff:"]) + str(address)
    return random.choice([str(address), address.exploded, str(address).upper()])


def addresses(random, bases, strides):
    base, stride = ipaddress.ip_address(random.choice(bases)), random.choice(strides)
    return Domain("ip", [base + n * stride for n in steps(random)], spell_address)


# Those that can be ordered, as well as tested for equality.
ORDERED = {
    "integers": lambda random: numbers(random, random.choice([0, 1000, -1000]), 1),
    "decimals": lambda random: numbers(random, random.choice([0, 1, 100000]), "0.25"),
    "decimal-comma": lambda random: numbers(random, 1000, "0.5", "comma"),
    "long-integers": lambda random: numbers(
        random, random.choice([2**53, 2**63, -(2**64), 10**19, 10**37]), 1
    ),
    "long-fractions": lambda random: numbers(random, random.choice(["0", "0.1", "-123456"]), "1e-30"),
    "days": days,
    "slashed-days": lambda random: days(random, random.choice(["dmy", "mdy"])),
    "hours": lambda random: times(random, 3600 * SECOND, ["1h", "119m", "7200s"]),
    "milliseconds": lambda random: times(random, SECOND // 1000, ["1ms", "3ms", "1s"]),
    "nanoseconds": lambda random: times(random, random.choice([1, 499, 250001]), ["0s", "1ms"]),
    "offsets": lambda random: times(random, 1800 * SECOND, ["30m", "2h"], "always"),
    "zoned": lambda random: times(random, 3600 * SECOND, ["1h", "3h"], "mixed"),
    "ipv4": lambda random: addresses(random, ["10.0.0.0", "128.0.0.0", "255.255.0.0"], [1, 255]),
    "ipv6": lambda random: addresses(random, ["2001:db8::", "8000::", "ffff::"], [1, 2**63, 2**100]),
    "versions": lambda random: Domain("text", versions(random), spell_text),
    "cased-versions": lambda random: Domain("nocase", versions(random), spell_nocase),
}
TEXTUAL = {
    "text": lambda random: Domain("text", words(random), spell_text),
    "nocase": lambda random: Domain("nocase", words(random), spell_nocase),
    "bytes": lambda random: Domain("bytes", [*words(random)[:3], " "], spell_text),
    "digits": lambda random: Domain(
        "digits", ["", "0", "7", "07", "44207", "1" * 45, "1" * 44 + "2"], spell_digits
    ),
}
