#!/bin/sh
# The same checks as for each change, with more tools, programs and orders.
set -eu
make -s asan
make -s verify-exercises
python3 -B -m unittest course.tests.test_carry.Carry
make -s explore POOL=tests/other-pool STEP=10
DEPTH='' SEEDS=100 python3 -B -m unittest discover -s tests/tools/explorer/tests -k Reduction -k right_forms
