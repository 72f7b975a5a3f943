#!/bin/sh
# Every step under every detector; the second compiler on step 07 and the library.
set -eu
for tool in tsan asan valgrind; do
    echo "-- $tool"
    make -s "$tool" CC=gcc
    for step in 07 final; do
        make -s "$tool" CC=clang STEP="$step"
    done
done
