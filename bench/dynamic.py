"""Upserts every order into the customers. A tenth of the keys are new; nearly every record is a change."""

import shlex

from .jobs import Baseline, Job, Within, enrich
from .queries import duck

PLAIN = enrich("orders.csv", "customers.csv", "--on customer_id --add name,segment")
UPSERT = f"{PLAIN} --dynamic upsert --set currency=segment"

TRUTH = (
    "SELECT * EXCLUDE before, "
    "CASE WHEN before IS NULL THEN 1 WHEN before = segment THEN 0 ELSE 2 END AS change "
    "FROM (SELECT r.*, t.name, r.currency AS segment, "
    "coalesce(lag(r.currency) OVER (PARTITION BY r.customer_id ORDER BY r.order_id), t.segment) AS before "
    f"FROM {duck('orders.csv')} r LEFT JOIN {duck('customers.csv')} t ON r.customer_id = t.customer_id)"
)

# One join, which is quicker than MERGE. It makes the new table in memory, and unlike keyway writes no record.
SET_BASED = (
    "CREATE TABLE upserted AS SELECT customer_id, name, coalesce(r.segment, t.segment) AS segment "
    f"FROM {duck('customers.csv')} t FULL JOIN (SELECT customer_id, arg_max(currency, order_id::INT) segment "
    f"FROM {duck('orders.csv')} GROUP BY customer_id) r USING (customer_id)"
)

JOBS = {
    "upsert": Job(UPSERT, TRUTH, Within(4), baseline=Baseline("plain lookup", PLAIN)),
    "upsert-by-set": Job(
        UPSERT, TRUTH, Within(1), baseline=Baseline("duckdb", f"duckdb -c {shlex.quote(SET_BASED)}")
    ),
}
