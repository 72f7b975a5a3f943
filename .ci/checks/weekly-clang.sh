#!/bin/sh
# The second compiler, on the library, the explorer's classic programs and the detectors' reports.
set -eu
export CC=clang
make -s tsan asan STEP=final
make -s valgrind STEP=01
make -s explore STEP=11 DELAYS=1
DEPTH='' python3 -B -m unittest discover -s tests/tools/explorer/tests -k Classics
python3 -B -m unittest discover -s tests/tools/check/tests -k each_detector
