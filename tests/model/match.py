"""Which rows a record matches, found by scanning the table. Rows and records are dicts."""

import operator
import re
from dataclasses import dataclass

from . import values

TYPE = r"(?::(text|nocase|digits|bytes|number|date|ip))?"
ORDERED = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
UNORDERED = {"=": operator.eq, "!=": operator.ne, "~": values.pattern_holds}


@dataclass
class Condition:
    left: str
    operator: str
    right: str
    kind: str | None

    @classmethod
    def parse(cls, spelling):
        left, sign, right, kind = re.fullmatch(
            rf"([^=!<>~:]+)(?:(!=|<=|>=|[=<>~])(.*?))?{TYPE}", spelling
        ).groups()
        return cls(left, sign or "=", right if sign else left, kind)

    def holds(self, left, left_notation, right, right_notation):
        """None if a side is empty."""
        read = values.rank if self.operator in ORDERED else values.read
        kind = self.kind or "text"
        a, b = read(kind, left, left_notation), read(kind, right, right_notation, self.operator == "<=")
        return None if a is None or b is None else (ORDERED | UNORDERED)[self.operator](a, b)


class Matcher:
    def __init__(self, options, rows):
        self.options = options
        zone = options.timezone or options.table_timezone
        self.ours = values.Notation(options.dates, options.decimal, zone)
        self.theirs = values.Notation(
            options.table_dates, options.table_decimal, options.table_timezone or zone
        )
        self.rows = [
            {name: "" if cell in options.table_null else cell for name, cell in row.items()} for row in rows
        ]
        for condition in sorted(
            map(Condition.parse, options.where), key=lambda each: each.operator in ORDERED
        ):
            self.keep(condition)
        self.on = [Condition.parse(part) for spelling in options.on for part in spelling.split(",")]
        for condition in self.on:
            if condition.operator in ORDERED:
                condition.kind = condition.kind or self.infer(condition.right)

    def infer(self, *columns):
        return values.infer([row[name] for row in self.rows for name in columns], self.theirs)

    def keep(self, condition):
        if condition.operator in ORDERED:
            condition.kind = condition.kind or self.infer(condition.left)

        def passes(cell):
            if not cell.strip():
                return condition.operator == ("!=" if condition.right else "=")
            if not condition.right:
                return condition.operator == "!="
            return condition.holds(cell, self.theirs, condition.right, self.theirs)

        self.rows = [row for row in self.rows if passes(row[condition.left])]

    def matches(self, record):
        """The matching rows, in table order."""
        record = {name: "" if cell in self.options.null else cell for name, cell in record.items()}
        rows = [row for row in self.rows if all(self.holds(condition, record, row) for condition in self.on)]
        for name in ("as_of", "between", "cidr", "prefix"):
            if spelling := getattr(self.options, name):
                condition = Condition.parse(spelling)
                scores = getattr(self, name)(condition, record[condition.left], rows)
                best = min((score for score in scores if score is not None), default=None)
                rows = [
                    row
                    for row, score in zip(rows, scores, strict=True)
                    if score is not None and score == best
                ]
        return rows

    def holds(self, condition, record, row):
        left, right = record[condition.left], row[condition.right]
        if condition.operator == "=" and self.options.match_empty:
            kind = condition.kind or "text"
            if kind == "digits" and any(
                values.read("text", cell, side) is not None and values.read(kind, cell, side) is None
                for cell, side in ((left, self.ours), (right, self.theirs))
            ):
                return False
            return values.read(kind, left, self.ours) == values.read(kind, right, self.theirs)
        return condition.holds(left, self.ours, right, self.theirs)

    # Each of the four gives every row a score, or None. The lowest scores match.

    def as_of(self, condition, cell, rows):
        options = self.options
        kind = condition.kind or self.infer(condition.right) or "text"
        value = values.rank(kind, cell, self.ours)
        points = [values.rank(kind, row[condition.right], self.theirs) for row in rows]
        places = {point: place for place, point in enumerate(sorted({value, *points} - {None}))}

        def score(point):
            if value is None or point is None or (options.strict and point == value):
                return None
            if {"backward": point > value, "forward": point < value, "nearest": False}[options.direction]:
                return None
            gap = abs(point - value) if kind in ("number", "date") else abs(places[point] - places[value])
            return None if options.within and gap > values.distance(options.within) else (gap, point > value)

        return [score(point) for point in points]

    def between(self, condition, cell, rows):
        lows, highs = condition.right.split("..")
        kind = condition.kind or self.infer(lows, highs) or "text"
        value = values.rank(kind, cell, self.ours)
        with_low, with_high = (self.options.inclusive in ("both", end) for end in ("low", "high"))

        def score(row):
            low = values.rank(kind, row[lows], self.theirs)
            high = values.rank(kind, row[highs], self.theirs, with_high)
            if value is None or (low is None and high is None):
                return None
            above = low is None or low < value or (with_low and low == value)
            below = high is None or value < high or (with_high and high == value)
            return 0 if above and below else None

        return [score(row) for row in rows]

    def cidr(self, condition, cell, rows):
        value = values.read("ip", cell, self.ours)

        def score(network):
            if value is None or network is None or not network[0] <= value <= network[1]:
                return None
            return network[1][1] - network[0][1]

        return [score(values.network(row[condition.right])) for row in rows]

    def prefix(self, condition, cell, rows):
        kind = condition.kind or "text"
        value = values.read(kind, cell, self.ours)
        starts = [values.read(kind, row[condition.right], self.theirs) for row in rows]
        return [-len(start) if value and start and value.startswith(start) else None for start in starts]
