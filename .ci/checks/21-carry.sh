#!/bin/sh
# The files that steps share are exact copies, and patches, merges and parts work.
set -eu
export PYTHONPATH=tests/tools
python3 -B -m course.copies
python3 -B -m unittest course.tests.test_patches course.tests.test_carry.Merge course.tests.test_parts
