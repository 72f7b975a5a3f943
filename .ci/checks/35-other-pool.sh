#!/bin/sh
# The suites ask no more than the contract: a correct pool of another build passes them.
set -eu
export POOL=tests/other-pool STEP=final
make -s test
make -s tsan
make -s explore DELAYS=1
make -s explore STEP=07
