# Every key. docs/configuration.md says what each does.
version: 1
constitution: constitution.md
ignore: ["fixtures/**"]
deny: ["customer-data/**", "*.dump"]

# Where Waypost guesses wrong. A glob says that its files are so, and one with ! that they are not.
files:
  generated: ["src/api/client/**", "!src/api/client/retry.py"]
  vendored: ["lib/zlib", "!vendor/shop"]
  test: ["qa/**"]
  doc: ["handbook/**/*.txt"]
  example: ["!samples"]
  outdated: ["src/v1"]
  binary: ["*.trace"]
  secret: ["deploy/keys.txt", "!tests/fixtures/.env"] # the second takes effect after: waypost trust
languages:
  .module: php
  Dangerfile: ruby

domains:
  payments:
    summary: Charges, refunds and the ledger
    paths: ["src/pay/**", "tests/pay/**", "!src/pay/invoices/**"]
    rules: [docs/pay/contract.md]
    entry: ["src/pay/api.py#refund"]
  invoices:
    summary: Numbering, rendering and sending of invoices
    paths: ["src/pay/invoices/**"]
    rules: ["docs/pay/contract.md#invoices"]

risks:
  data:
    paths: ["**/migrations/**"]
    patterns: ['\.save\(']
    rules: [docs/data.md]
    approve: true
  rounding:
    summary: Amounts are whole cents
    patterns: ['\bround\(', '\bfloat\(']
    rules: ["docs/pay/contract.md#amounts"]

goals:
  bugfix:
    summary: Reproduce a fault, then fix it
    rules: [docs/testing.md]
    procedure: docs/fix-a-bug.md
    stages: [discover, implement, verify]
    checks: [tests]
    review: true

checks:
  tests: pytest -q

scopes:
  payments-review: {domains: [payments], paths: ["docs/pay/**"]}

stop: {tokens: 60000, barren_reads: 4, extensions: 2, require_task: false}
freshness: precise

# These two take effect after: waypost trust
repos: {billing: ../billing}
sources:
  jira: {url: "https://jira.example.com", token_env: JIRA_TOKEN}
  web: {allow: ["https://docs.example.com/"]}
