name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.100 --component clippy,rustfmt && rustup default 1.100
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- --deny warnings
      - run: cargo test --workspace --locked
  plugins:
    strategy:
      matrix:
        java: [17, 25]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - run: rustup toolchain install 1.100 && rustup default 1.100
      - run: cargo build --locked
      - run: plugins/check
      - if: matrix.java == 25
        run: mvn --batch-mode --file plugins spotless:check pmd:check
  action:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          path: testdata/demo
          args: --fail-on never
          sarif-file: demo.sarif
      - run: grep -q '"ruleId". "init-deadlock"' demo.sarif
        shell: bash
