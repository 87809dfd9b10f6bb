name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"] # the oldest and the newest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
          cache: pip
      - run: python scripts/dev.py run search "where is a locator parsed"
      - run: python scripts/dev.py test --hypothesis-profile=full
      - run: python scripts/dev.py test -m process

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python scripts/dev.py lint
      - run: python scripts/dev.py run doctor

  postgres:
    runs-on: ubuntu-latest # Its image has PostgreSQL.
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python scripts/dev.py test -m postgres

  clients:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: tests/clients/package-lock.json
      - run: npm ci --ignore-scripts --no-audit --no-fund
        working-directory: tests/clients
      - run: tests/outside/get-schemas
      # Ubuntu lets only root make a network namespace.
      - run: sudo env "PATH=$PATH" python scripts/dev.py test -m "(clients or packaging) and not corpora"
