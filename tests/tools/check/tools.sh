# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # launchers split on purpose; check.sh sets tool and scratch
# Sourced by check.sh: starting a program under each tool. Every detector exits with FINDING.

FINDING=66

prepare_tool() {
    launcher=${RUN-}
    export TOOL_LOG="$scratch/log" # and then a dot, and the number of the process
    unset HELD_BACK
    case $target:${KEEP_GOING:-0} in *san:0 | valgrind:0) export HELD_BACK="$scratch/held" ;; esac
    case $tool in
    tsan | asan)
        launcher="$launcher $(sh tests/tools/doctor/launcher.sh "$tool")" || exit 2
        common="exitcode=$FINDING log_path=$TOOL_LOG allow_addr2line=1"
        export TSAN_OPTIONS="$common halt_on_error=1 atexit_sleep_ms=0 ${TSAN_OPTIONS-}"
        export ASAN_OPTIONS="$common detect_stack_use_after_return=1 ${ASAN_OPTIONS-}"
        # With no stack: gcc's UBSan writes to no log, and its one line names the place.
        export UBSAN_OPTIONS="$common ${UBSAN_OPTIONS-}"
        export TIME_LIMIT="${TIME_LIMIT:-15}" FIRST_FAILURE=1
        ;;
    valgrind | memcheck | helgrind)
        sh tests/tools/check/need.sh valgrind valgrind || exit 2
        [ -n "${PROGRAM-}" ] || sh tests/tools/doctor/helgrind_header.sh || exit 2
        export TIME_LIMIT="${TIME_LIMIT:-30}" FIRST_FAILURE=1
        ;;
    explore)
        [ "$(uname)" = Linux ] || die "The explorer needs Linux. See docs/student/explorer.md."
        sh tests/tools/check/need.sh addr2line binutils || exit 2
        if [ -n "${GDB-}" ]; then
            sh tests/tools/check/need.sh gdb gdb || exit 2
            [ -n "${SCHEDULE-}" ] || die "GDB=1 replays one schedule: use the command that a report prints."
            launcher="gdb -q -x tests/tools/explorer/search/replay.gdb --args"
        fi
        ;;
    esac
}

# The passes that this tool makes over a program.
passes() {
    if [ "$tool" = valgrind ]; then echo memcheck helgrind; else echo "$tool"; fi
}

# launch PASS PROGRAM [ARGUMENT...]: the last thing that its shell does, so call it in ( ).
launch() {
    pass=$1
    shift
    if [ -n "${INPUT-}" ]; then
        case $input in /*) INPUT=$input ;; *) INPUT=$PWD/$input ;; esac
        [ -n "${GDB-}${DRIVE-}" ] || exec <"$INPUT"
    else
        unset INPUT
    fi
    log=$TOOL_LOG.%p
    [ -z "${TOGETHER-}" ] || log=$scratch/$pass.together
    valgrind="valgrind -q --error-exitcode=$FINDING --log-file=$log --fullpath-after="
    origins=--track-origins=yes
    # These only make a report better, or a long run faster, and cost much time in a short one.
    [ -z "${TOGETHER-}" ] || origins='' valgrind="$valgrind --read-inline-info=no --vex-guest-chase=no"
    # Such a pool may spin, or leave threads running. The model counts the blocks that it must free.
    leaks=all
    [ -z "$any_pool" ] || leaks=definite valgrind="$valgrind --fair-sched=try"
    case $pass in
    memcheck) exec $valgrind $origins --leak-check=full --show-leak-kinds=$leaks --errors-for-leak-kinds=$leaks "$@" ;;
    helgrind)
        # Helgrind takes glibc's reuse of an ended thread's stack for a race.
        export GLIBC_TUNABLES="${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}glibc.pthread.stack_cache_size=0"
        # With many threads, a long history of accesses takes most of the time.
        exec $valgrind --tool=helgrind ${TOGETHER:+--conflict-cache-size=10000} \
            --suppressions=tests/tools/check/helgrind.supp "$@"
        ;;
    *) exec $launcher "$@" ;;
    esac
}

# As launch, for a program that has no watchdog of its own.
launch_with_limit() {
    (launch "$@") &
    running=$!
    (
        seconds=0
        while [ "$seconds" -lt "${TIME_LIMIT:-10}" ]; do
            sleep 1 >/dev/null 2>&1 &
            wait $!
            seconds=$((seconds + 1))
        done
        echo "Hang: still not finished after $seconds seconds. make explore says why."
        kill -9 "$running"
    ) &
    watchdog=$!
    wait "$running"
    status=$?
    kill "$watchdog" 2>/dev/null
    return "$status"
}

# run_program PASS ARGUMENT...: runs $scratch/program, and explains what its processes have logged.
run_program() {
    set +f
    rm -f "$TOOL_LOG".*
    pass=$1 && shift
    launch_with_limit "$pass" "$scratch/program" "$@"
    ended=$?
    for log in $(find "$scratch" -name 'log.*' -size +0 | sed 's/\.stack$//' | sort -u); do
        sh tests/tools/check/explain.sh "$log" "$scratch/program" |
            awk 'NR == 1 { $0 = "FAIL program: " ($0 == "" ? "a crash" : $0) } { print }'
    done
    return "$ended"
}

# try_together PROGRAM: Valgrind's quick way, as in together.c. Each pass that ends cleanly leaves
# its lines of the record in $scratch/PASS.clean.
try_together() {
    for pass in $(passes); do
        (
            export TOGETHER=1 RECORD="$PWD/$scratch/$pass.record" RECORD_TOOL="$pass"
            rm -f "$RECORD"
            # shellcheck disable=SC3045 # every shell has it
            ulimit -s 2048 # Valgrind marks each byte of a new thread's stack
            (launch "$pass" "$1") && mv "$RECORD" "$scratch/$pass.clean"
        ) >"$scratch/$pass.output" 2>&1 &
        [ "${JOBS-}" != 1 ] || wait
    done
    wait
}

# report_lost_finding PASS PROGRAM: a race or a bad access may show in only some runs. Fails if
# try_together saw one.
report_lost_finding() {
    log=$scratch/$1.together
    grep -qsE 'Possible data race|Invalid (read|write|free)' "$log" || return 0
    name=$(sed -n 's/^TOGETHER //p' "$scratch/$1.output" | tail -n 1)
    sh tests/tools/check/explain.sh "$log" "$2" | sed "1s/^/FAIL $name: /" | tee "$scratch/output"
    echo "It did not happen in a second run. make explore finds such a fault every time."
    grep -vF "\"step\":\"$short\",\"tool\":\"$1\",\"test\":\"$name\"" "$record" >"$scratch/others"
    cat "$scratch/others" >"$record"
    record_test "$name" "$1" 1 detector "The detector has reported an error."
    return 1
}
