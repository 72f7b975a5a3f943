#!/bin/sh
# No picture is stale, and make show works in the terminal and in Chromium.
set -eu
sh tests/need.sh chromium chromium
sh tests/need.sh chromedriver chromium-driver
python3 -B tests/show/pictures.py --check
python3 -B -m unittest discover -s tests/show
