name: checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Keep Node 24 for the installation tests
        run: echo "NODE_24=$(command -v node)" >> "$GITHUB_ENV"
      - uses: actions/setup-node@v5
        with:
          node-version-file: .node-version
      - name: Allow the user namespaces that bwrap requires
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # .ci/run installs the other system programs. The runner comes with Chrome; Ubuntu's own chromium is a snap.
      - run: CHROMIUM=$(command -v google-chrome) bash .ci/run

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version-file: .node-version
      - run: npm run test:unit
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Self-tests on Node 24, which DSH's executable carries
        run: for entry in packages/*/index.js; do node "$entry" --selftest; done
