#!/bin/sh
# Stands in for cc, gcc and clang during .ci/run. Many checks work in a fresh copy of the course,
# and each would compile the same tools again. The code under test is never cached.
case " $* " in
*" -c tests/"*" -o build/"*.o.*)
    compiler=${0##*/}
    [ "$compiler" != cc ] || compiler=gcc # so that the two share their entries
    [ -w "${0%/*}" ] || export CCACHE_READONLY=1 CCACHE_NOSTATS=1 CCACHE_TEMPDIR="${TMPDIR:-/tmp}"
    CCACHE_DIR=${0%/*}/ccache CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 exec ccache "/usr/bin/$compiler" "$@"
    ;;
esac
exec "/usr/bin/${0##*/}" "$@"
