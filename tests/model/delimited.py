"""Delimited text, read with regular expressions and written plainly."""

import re
from dataclasses import dataclass, field

LINE_END = re.compile(r"\r\n|\r|\n|\Z")


@dataclass
class Line:
    """A record, a comment or a blank line. `fields` are as spelt, and `cells` what they mean."""

    number: int
    raw: str = ""
    end: str = ""
    fields: list = field(default_factory=list)
    cells: list = field(default_factory=list)
    comment: bool = False
    badly_quoted: bool = False

    @property
    def blank(self):
        return not self.raw.strip(" ")

    def is_bad(self, width):
        return self.badly_quoted or any(self.cells[width:])


def parse(text, delimiter=",", comment=None):
    mark = re.escape(delimiter)
    quoted = re.compile(rf'"((?:[^"]|"")*+)" *(?=[{mark}\r\n]|\Z)')
    plain = re.compile(rf"[^{mark}\r\n]*")
    lines, at, number = [], 0, 1
    while at < len(text):
        line, start = Line(number, comment=bool(comment) and text.startswith(comment, at)), at
        if line.comment:
            at = LINE_END.search(text, at).start()
        while not line.comment:
            closed = quoted.match(text, at)
            found = closed or plain.match(text, at)
            line.badly_quoted |= not closed and found[0].startswith('"')
            line.fields.append(found[0])
            line.cells.append(closed[1].replace('""', '"') if closed else found[0])
            at = found.end()
            if not text.startswith(delimiter, at):
                break
            at += 1
        line.raw, line.end = text[start:at], LINE_END.match(text, at)[0]
        at += len(line.end)
        number += len(LINE_END.findall(line.raw))
        lines.append(line)
    return lines


def padded(items, width):
    return (items + [""] * width)[:width]


def table(text, delimiter=",", comment=None):
    """The header and the rows of a file read as a table."""
    rows = [line.cells for line in parse(text, delimiter, comment) if any(line.cells) and not line.blank]
    return [padded(row, len(rows[0])) for row in rows]


def quote(cell):
    return '"' + cell.replace('"', '""') + '"'


def spell(cell, delimiter=","):
    if delimiter == "\t":
        return quote(cell) if cell.startswith('"') or any(special in cell for special in "\t\r\n") else cell
    return quote(cell) if any(special in cell for special in delimiter + '"\r\n') else cell


def render(rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(spell(cell, delimiter) for cell in row) + end for row in rows)
