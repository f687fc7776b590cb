"""Rule files, each beside the same script in mawk."""

import shlex
from dataclasses import replace

from .jobs import Baseline, Faster, Job
from .queries import duck
from .runner import Result, Runner

# Both search a table's lines by position, and read the fields before the first that may be quoted.
ROUTE = """
%%product = LOOKUP(DD:TABLE, %%sku, 1, 11)
%%total = %%qty * %%amount
IF %%RC <> 0 THEN <OUTPUT> UNKNOWN
ELSEIF %%total > 20000 THEN <OUTPUT> LARGE
ENDIF
"""
ROUTE_AWK = """
NR == FNR { table[substr($0, 1, 11)] = $0; next }
FNR == 1 { print $0 ",total"; next }
{
    line = sprintf("%s,%.2f", $0, total = $5 * $6)
    if (!($4 in table)) print line > (folder "/unknown.csv")
    else if (total > 20000) print line > (folder "/large.csv")
    else print line
}
"""
ROUTE_TRUTH = (
    "SELECT * FROM (SELECT r.*, qty::INT * amount::DECIMAL(12, 2) AS total "
    f"FROM {duck('orders.csv')} r JOIN {duck('products.csv')} t USING (sku)) WHERE total <= 20000"
)

SEARCH = "%%initials = SUBSTR(LOOKUP(DD:TABLE, %%customer_id, 1, 11), 13, 2)"
SEARCH_AWK = """
NR == FNR { table[substr($0, 1, 11)] = $0; next }
FNR == 1 { print $0 ",initials"; next }
{ print $0 "," ($3 in table ? substr(table[$3], 13, 2) : "  ") }
"""
SEARCH_TRUTH = (
    "SELECT r.*, coalesce(t.name[:2], '  ') AS initials "
    f"FROM {duck('orders.csv')} r LEFT JOIN {duck('customers.csv')} t USING (customer_id)"
)


def raced(table: str, options: str, script: str, truth: str) -> Job:
    line = f"keyway rules SCRATCH/job.rules orders.csv --dd TABLE={table} {options} -o OUT"
    mawk = f"mawk -F, -v folder=SCRATCH {shlex.quote(script)} {table} orders.csv"
    return Job(line, truth, Faster(2), baseline=Baseline("mawk", mawk))


ROUTES = "--route UNKNOWN=SCRATCH/unknown.csv --route LARGE=SCRATCH/large.csv"
JOBS = {
    "rules-route": replace(
        raced("products.csv", f"--add total {ROUTES}", ROUTE_AWK, ROUTE_TRUTH), memory_mb=32
    ),
    "rules-lookup": raced("customers.csv", "--add initials", SEARCH_AWK, SEARCH_TRUTH),
}
SCRIPTS = {"rules-route": ROUTE, "rules-lookup": SEARCH}


def run(runner: Runner, name: str) -> Result:
    job, scratch = JOBS[name], str(runner.scratch)
    assert job.baseline
    (runner.scratch / "job.rules").write_text(SCRIPTS[name])
    baseline = replace(job.baseline, line=job.baseline.line.replace("SCRATCH", scratch))
    result = runner.run(name, replace(job, line=job.line.replace("SCRATCH", scratch), baseline=baseline))
    for route in ("unknown.csv", "large.csv"):
        (runner.scratch / route).unlink(missing_ok=True)
    return result
