# Names each request's network, that network's team, and the kind of its status.
input: requests.jsonl
tables:
  statuses: |
    low,high,outcome
    200,399,served
    400,499,refused
    500,599,failed
steps:
  - {table: networks.csv, cidr: client.ip=network, add: site, default: internet}
  - {table: sites.csv, on: site, add: [team, "floor:number"]}
  - {table: "TABLE:statuses", between: status=low..high, add: outcome}
output: named.jsonl
