# mtgraph's own checks. mtgraph.yml, beside this file, runs a config.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, python: "3.11", target: test}
          - {runner: ubuntu-24.04, python: "3.13", target: pytest}
          - {runner: ubuntu-24.04-arm, python: "3.12", target: pytest-quick}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Some tests run the code of an earlier release.
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends gettext graphviz jq
          make setup

      - name: Check
        env:
          TARGET: ${{ matrix.target }}
        run: make "$TARGET"
