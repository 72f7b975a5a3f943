#!/bin/sh
# The default search on the last step of the course, and two delays everywhere.
set -eu
verdict=$(make -s explore STEP=07) || { echo "$verdict" && exit 1; }
echo "$verdict"
# A student should see no doubt about the course's own pool.
case $verdict in *'could hide'*) exit 1 ;; esac
make -s explore DELAYS=2
