#!/bin/sh
# The library installs and works outside the checkout. This clones, so it sees only commits.
set -eu
sh tests/need.sh cmake cmake
sh tests/need.sh pkg-config pkg-config
sh tests/need.sh groff groff-base
python3 -m unittest discover -s tests/install
