"""Whether an output has the right rows, in any order, with empty and null alike."""

import hashlib
from pathlib import Path

import duckdb
import numpy as np

from .data import PACKED_BYTES
from .jobs import ADDED_WIDTHS, RECORD_BYTES, files_in
from .queries import duck


def digest(query: str) -> str:
    cells = f"SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM ({query})"
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        return str(connection.sql(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM ({cells})").fetchone())


def expected(truth: str) -> str:
    """The digest of a query's rows, kept beside the data for as long as its files stay the same."""
    stamps = [Path(name).stat().st_mtime_ns for name in files_in(truth)]
    kept = Path("digests", hashlib.sha256(repr((truth, stamps, duckdb.__version__)).encode()).hexdigest())
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(digest(truth))
    return kept.read_text()


def rewrite_as_lines(path: Path) -> None:
    """Turns EBCDIC records into lines of text, without their packed key."""
    records = np.fromfile(path, np.uint8).reshape(-1, RECORD_BYTES + sum(ADDED_WIDTHS.values()))
    lines = np.pad(records[:, PACKED_BYTES:], ((0, 0), (0, 1)), constant_values="\n".encode("cp037")[0])
    path.write_bytes(lines.tobytes().decode("cp037").encode())


def is_right(out: Path, truth: str) -> bool:
    right = expected(truth)
    try:
        if out.suffix == ".ebc":
            rewrite_as_lines(out)
        if out.suffix in (".ebc", ".dat"):
            lines = f"read_csv('{out}', auto_detect=false, delim='\t', columns={{line: VARCHAR}})"
            return digest(f"SELECT rtrim(line) FROM {lines}") == right
        return digest(f"FROM {duck(str(out))}") == right
    except (duckdb.Error, ValueError):
        return False
