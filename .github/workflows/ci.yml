name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0 }
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: npm test

  # The other tests drive Unix shells and signals.
  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    defaults:
      run: { shell: bash }
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - run: npm ci
      - run: lib/didrun.exe --tests -- cargo test --locked --lib
      - run: lib/didrun.exe --tests -- npx ava __test__/regexp.test.mjs __test__/predicates.test.mjs
      - run: node tests/platforms/smoke.mjs ./ lib/didrun.exe
