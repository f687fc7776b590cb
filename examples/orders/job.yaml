# Prices each order as of its day, and converts the total to euros.
params: {list: retail}
input: orders.csv
steps:
  - {table: products.csv, on: sku, add: name, unmatched: unknown.csv}
  - {table: prices.csv, on: sku, as-of: day=valid_from, where: "list=${list}", add: [price, currency]}
  - {table: rates.csv, on: currency, as-of: day, within: 7d, add: rate, missing: error}
  - {rules: total.rules, add: total_eur}
output: priced.csv
