#!/bin/sh
# Runs the suites on the library under gcov, and fails if they leave a line of it unreached.
# The load tests are left out: what they reach is a matter of luck.
set -u
. tests/steps.sh
. tests/build.sh

sh tests/need.sh gcov gcc || exit 2
CC=gcc
choose_step final
choose_pool
begin_build test
modelled="$modelled --coverage -fprofile-update=atomic"
link_flags=--coverage
build_suites "$(cd tests && echo suites/*.c)" && "$scratch/suites" || exit 1

gcov --stdout "$scratch"/modelled/*.o | awk -F : '
    $3 == "Source" { file = $4 }
    $1 ~ /#####/ { sub(/ +/, "", $2); print "not reached: " file ":" $2; missed++ }
    $1 ~ /[0-9]/ { reached++ }
    END { printf "%d of %d lines reached\n", reached, reached + missed; exit missed > 0 }'
