#!/bin/sh
# This JDK gives the recorded answers, and differs only where the docs say. The parser's tests too.
set -eu
make -s check-java
python3 -B -m unittest discover -s tests/scenarios
