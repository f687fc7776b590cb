"""Seeded cases, and the comparison of a run with the model. KEYWAY_DEEP=1 runs 50 times as many."""

import json
import os
import random
import shlex

from model import delimited
from model.enrich import enrich

DEPTH = 50 if os.environ.get("KEYWAY_DEEP") == "1" else 1


def seeds(count, *name):
    """A random source for each case of the named test, the same on every run."""
    for number in range(count * DEPTH):
        yield random.Random(repr((name, number)))


def agrees(keyway, arguments, records, table, **options):
    """Asserts the model's answer. If records stop the run, it then asserts the answer without them."""
    expected = enrich(arguments, records, table)
    line = shlex.join([*arguments, "--stats", "stats.json"])
    files = delimited.render(records), delimited.render(table)
    result = keyway.enrich(*files, line, status=1 if expected.faults else 0, **options)
    context = f"keyway enrich r.csv --table t.csv {line}, in {keyway.folder}"
    if result.out or len(expected.written) > 1 or not expected.faults:
        assert result.out == delimited.render(expected.written), context
    if expected.faults:
        agrees(
            keyway,
            arguments,
            [record for record in records if record not in expected.faults],
            table,
            **options,
        )
        return
    if "--unmatched" in arguments:
        assert keyway.read(arguments[arguments.index("--unmatched") + 1]) == delimited.render(
            expected.unmatched
        )
    stats, count = json.loads(keyway.read("stats.json")), len(records) - 1
    counts = stats["records"], stats["matched"], stats["missed"]
    assert counts == (count, expected.matched, count - expected.matched), context
