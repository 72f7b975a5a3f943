#!/bin/sh
# Layout, warnings and types of all the code, after the tests of the linter itself.
set -eu
python3 -m unittest discover -s tests/lint
make lint
