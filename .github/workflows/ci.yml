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
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The formatters' and linters' verdicts change between releases, so these are fixed.
    container:
      image: rust:1.95-bookworm
      # Some tests make namespaces, which the default filter forbids.
      options: --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run
