name: CI

on:
  push:
    branches: [main]
  pull_request:
  # An advisory can appear while the code stands still.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # .ci/install takes Debian's packages, as root.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # The reference data belongs to other people, and is not in the repository.
      - run: .ci/run --without-data
      - name: RustSec advisories
        if: ${{ !cancelled() }}
        run: target/tools/bin/cargo-deny --workspace check advisories
