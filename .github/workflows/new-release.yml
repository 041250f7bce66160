name: New transformers release

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  notice:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # A failed scheduled run notifies the maintainer who last changed its schedule.
      - name: Fail if the registry has a release that is not modelled
        run: python scripts/new_releases.py
