name: Nightly

on:
  schedule:
  - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  make:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        target:
        - e2e
        - chaos SEED="$GITHUB_RUN_NUMBER"
        - fuzz FUZZ_TIME=2m
        - lint LINT_MODULES="tools/argocd tools/karpenter"
        - dist
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: ./.github/actions/setup
    - run: make ${{ matrix.target }}
