"""Columns of invented values."""

import numpy as np
import polars as pl

SYLLABLES = "ka ro mi ten sul var den li po na ber tis gor el un fa".split()
FIRST_DAY = 14610  # 2010-01-01


def text(numbers: np.ndarray, width: int = 0) -> pl.Series:
    return pl.Series(numbers).cast(pl.String).str.zfill(width)


def cents(numbers: np.ndarray) -> pl.Series:
    return text(numbers // 100) + "." + text(numbers % 100, 2)


def hexadecimal(groups: np.ndarray) -> pl.Series:
    return pl.Series([f"{group:x}" for group in range(1 << 16)]).gather(groups)


def day(offsets: np.ndarray) -> pl.Series:
    return pl.Series(offsets + FIRST_DAY).cast(pl.Int32).cast(pl.Date).cast(pl.String)


def instant(seconds: np.ndarray, offset_hours: np.ndarray) -> pl.Series:
    local = pl.Series((FIRST_DAY * 86400 + seconds + offset_hours * 3600) * 1000).cast(pl.Datetime("ms"))
    offsets = pl.Series([f"{hours:+03}:00" for hours in range(-12, 13)]).gather(offset_hours + 12)
    return local.dt.strftime("%FT%T") + offsets


def ipv4(a: np.ndarray) -> pl.Series:
    return text(a >> 24) + "." + text(a >> 16 & 255) + "." + text(a >> 8 & 255) + "." + text(a & 255)


def ipv6_site(numbers: np.ndarray) -> pl.Series:
    """The first two groups of an address. Both have four digits, so that text order is address order."""
    return hexadecimal(0x2001 + numbers % 500) + ":" + hexadecimal(0x1000 + numbers // 500 * 97)


def sku(numbers: np.ndarray) -> pl.Series:
    return "SKU-" + text(numbers * 7919 % 1_000_003, 7)


def customer(numbers: np.ndarray) -> pl.Series:
    return "C" + text(numbers * 2_654_435_761 % 9_999_999_967, 10)


class Random:
    """Seeded draws. Every seed has the same vocabulary."""

    def __init__(self, seed: int) -> None:
        self.generator = np.random.default_rng(seed)
        fixed = np.random.default_rng(7)
        spelt = ["".join(fixed.choice(SYLLABLES, fixed.integers(2, 5))) for _ in range(5000)]
        self.vocabulary = pl.Series(spelt)

    def integers(self, low: int, end: int, count: int) -> np.ndarray:
        return self.generator.integers(low, end, count)

    def distinct(self, end: int, count: int) -> np.ndarray:
        return self.generator.choice(end, count, replace=False)

    def chance(self, share: float, count: int) -> pl.Series:
        return pl.Series(self.generator.random(count) < share)

    def among(self, values: pl.Series, count: int) -> pl.Series:
        return values.gather(self.integers(0, len(values), count))

    def words(self, count: int, kinds: int = 5000) -> pl.Series:
        return self.among(self.vocabulary.head(kinds), count)

    def names(self, count: int) -> pl.Series:
        return self.words(count) + " " + self.words(count)

    def money(self, count: int) -> pl.Series:
        return cents(self.integers(100, 500_000, count))

    def site(self, numbers: np.ndarray) -> pl.Series:
        """A different word for each number."""
        return self.vocabulary.gather(numbers % 5000) + text(numbers)
