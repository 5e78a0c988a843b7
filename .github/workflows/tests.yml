name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Test and lint
        if: runner.os == 'Linux'
        run: |
          # Ubuntu's AppArmor would keep the sandbox from starting, and Ubuntu has no package of a headless Chromium.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo ln -s "$(command -v google-chrome)" /usr/local/bin/chromium-headless-shell
          .ci/run
      - name: Test
        if: runner.os != 'Linux'
        shell: bash
        run: |
          python -m pip install -q -e '.[test]'
          python -m pytest -q -n auto
