# Adds each statement's branch, and routes those that are held or overdrawn.
input: {path: statements.dat, copybook: statement.cpy}
dd: {HOLDS: holds.txt}
lookups:
  limit: {table: limits.csv, on: product, add: overdraft, default: "0"}
steps:
  - {table: branches.txt, table-layout: "branch:1-3,town:4-15", on: branch}
  - {rules: route.rules}
output: post.dat
routes: {MANUAL: manual.dat, ARREARS: arrears.csv}
