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

# It changes the table in memory, and unlike keyway writes no record.
SET_BASED = (
    f"CREATE TABLE t AS SELECT customer_id, name, segment FROM {duck('customers.csv')}; "
    "MERGE INTO t USING (SELECT customer_id, arg_max(currency, order_id::INT) AS segment "
    f"FROM {duck('orders.csv')} GROUP BY customer_id) r USING (customer_id) "
    "WHEN MATCHED THEN UPDATE SET segment = r.segment "
    "WHEN NOT MATCHED THEN INSERT (customer_id, segment) VALUES (r.customer_id, r.segment)"
)

JOBS = {
    "upsert": Job(UPSERT, TRUTH, Within(4), baseline=Baseline("plain lookup", PLAIN)),
    "upsert-by-set": Job(
        UPSERT, TRUTH, Within(1), baseline=Baseline("duckdb merge", f"duckdb -c {shlex.quote(SET_BASED)}")
    ),
}
