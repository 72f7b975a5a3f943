#!/bin/sh
# The commands in the pages print what the pages say.
set -eu
make check-lessons
