#!/bin/sh
# Two delays everywhere, and three on the course's last step, which runs suites 01 to 07.
set -eu
make -s explore
make -s explore STEP=07 DELAYS=3
make -s explore STEP=final DELAYS=1 CC=clang
