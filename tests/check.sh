#!/bin/sh
# check.sh test|tsan|asan|valgrind|memcheck|helgrind|explore: runs the tests under that tool.
# Exits with 0 if all pass, 1 on a failure, 2 if it cannot check, and 3 if the code does not build.
# tests/README.md lists the settings, which come from the environment.
set -u
. tests/tools/check/steps.sh
. tests/tools/check/build.sh
. tests/tools/check/tools.sh
. tests/tools/check/record.sh
. tests/any-pool/build.sh

tool=$1
case $tool in
memcheck | helgrind) target=valgrind ;;
*) target=$tool ;;
esac

value=''
for name in DELAYS JOBS TIME_LIMIT SEED ROUNDS; do
    eval "value=\${$name-}"
    case $value in
    *[!0-9]* | ??????????*) die "$name must be a whole number, of nine digits at most." ;;
    esac
done

[ -z "${RULES-}" ] || RULES=$(printf %s "$RULES" | tr '[:upper:]' '[:lower:]')
case ${RULES:-all} in
threads) export RULES ;;
all) unset RULES ;;
*) die "RULES is threads, or all." ;;
esac

# Other programs use these names too, as in GDB=gdb-multiarch.
[ "$tool ${GDB-}" = "explore 1" ] || unset GDB
[ "$tool ${DRIVE-}" = "explore 1" ] || unset DRIVE

# files_for FOLDER SCOPE: the files in tests/FOLDER for this step (own), or up to it (all).
files_for() {
    for each in $(step_table | cut -f 1); do
        if [ "$each" = "$short" ] || [ "$2" = all ]; then
            for file in tests/"$1/$each"*.c; do [ ! -f "$file" ] || echo "${file#tests/}"; done
        fi
        [ "$each" != "$short" ] || break
    done
}

unknown_test() {
    [ -n "${TEST-}" ] || die "There is no test to run."
    [ "${number:-1}" -gt 0 ] || die "There is no test '$TEST' in step 00. TEST is one of:" \
        "$(for program in "$step_dir"/*.c; do echo "  $(basename "$program" .c)"; done)"
    echo "There is no test '$TEST' here. TEST is one of these names, or one of their rules:" >&2
    unset TEST SCHEDULE
    export NAMES_ONLY=1
    for program in "$scratch/suites" "$scratch/generated" "$scratch/load"; do
        [ ! -f "$program" ] || (launch test "$program")
    done | sort >&2
    exit 2
}

rerun_command() {
    printf 'make %s' "$target"
    assignment STEP "${short-}"
    for name in RULES POOL SUITE PROGRAM ARGS INPUT CFLAGS SEED ROUNDS; do
        eval "assignment $name \"\${$name-}\""
    done
    [ "$CC" = cc ] || assignment CC "$CC"
    [ -n "${PROGRAM-}" ] || printf ' TEST=' # the test's name follows
}

# The explorer reads it again for each schedule, so it must be a file.
choose_input() {
    [ -n "${PROGRAM-}" ] || die "INPUT= is the standard input of a program. It works beside PROGRAM=."
    input=$(users_path "$INPUT")
    if [ ! -f "$input" ] || [ ! -r "$input" ]; then die "INPUT=$INPUT is not a file that can be read."; fi
}

# Runs a program that holds tests. It adds its own lines to the record, unless it breaks down.
run_tests() {
    export RECORD_STEP="${short-}"
    rm -f "$TOOL_LOG".* "$scratch"/*.clean "$scratch"/*.together "$scratch/held"
    [ "$target" != valgrind ] || [ -n "${TEST-}${SUITE-}${LIST-}$any_pool" ] || try_together "$1"
    worst=0
    for pass in $(passes); do
        status=0
        [ ! -f "$scratch/$pass.clean" ] || { cat "$scratch/$pass.clean" >>"$record" && continue; }
        before=$(lines)
        # shellcheck disable=SC2030,SC2031 # each pass has settings of its own
        (
            export RERUN="${RERUN:-$(rerun_command)}" RECORD="$record" RECORD_TOOL="$pass"
            launch "$pass" "$1"
        )
        status=$?
        [ -z "${DRIVE-}${GDB-}" ] || exit "$status"
        added=$(($(lines) - before))
        [ "$status $added" != "0 0" ] || [ -z "${TEST-}${SUITE-}" ] || return 0
        if [ "$status" -gt 1 ] || [ "$added" -eq 0 ]; then
            cat "$TOOL_LOG".* 2>/dev/null
            die "CANNOT CHECK: the tests could not be run under $pass (exit status $status)."
        fi
        [ "$status" -eq 0 ] && report_lost_finding "$pass" "$1" || worst=1
    done
    [ ! -f "$scratch/held" ] || cat "$scratch/held" # see runner.c
    return "$worst"
}

check_pool() {
    choose_pool
    suites='' loads=''
    if [ -n "${SUITE-}" ]; then
        [ -f "$(users_path "$SUITE")" ] || die "SUITE=$SUITE is not a file."
    else
        suites=$(files_for suites "$1")
        [ "$tool" = explore ] || loads=$(files_for load all)
    fi
    if [ -n "$suites${SUITE-}" ]; then
        build build_suites "$suites"
        inspect_for_explorer c # the course's API passes structs by value, so every pool would be doubted
        run_tests "$scratch/suites" || [ "${KEEP_GOING:-0}" != 0 ] || return 0
        # The test that was asked for has been found, so nothing more needs building.
        [ -z "${TEST-}" ] || [ -n "$loads" ] || [ "$(lines)" -eq "$earlier" ] || return 0
    fi
    # Under the explorer they cost more than the suites, and add little to a failure there.
    if [ -z "${SUITE-}" ] && [ "$1" = all ] && [ "$tool $status" != "explore 1" ]; then
        build build_generated
        SHOW="make show STEP=$short$(assignment POOL "${POOL-}") SCENARIO=${CALLED_FROM:+$PWD/}"
        export SHOW
        run_tests "$scratch/generated" || [ "${KEEP_GOING:-0}" != 0 ] || return 0
    fi
    if [ -n "$loads" ]; then
        build build_load "$loads"
        run_tests "$scratch/load"
    fi
}

# shellcheck disable=SC2086 # ARGS holds several words
check_program() {
    build build_program "$@"
    unset TEST SUITE
    if [ "$tool" = explore ]; then
        inspect_for_explorer
        run_tests "$scratch/program"
        return
    fi
    for pass in $(passes); do
        set -f
        capture run_program "$pass" ${ARGS-}
        record_program program "$pass" "$status"
    done
}

# Step 00 has programs in place of a pool. race.c is wrong on purpose, so it passes when the
# tools that can see a race do see it, and the others report nothing.
check_first_program() {
    example=$(basename "$1" .c)
    [ -z "${TEST-}" ] || [ "$TEST" = "$example" ] || return 0
    build build_program "$1"
    for pass in $(passes); do
        if [ "$pass" = explore ]; then
            (unset TEST RECORD && export ARGS=2 && launch explore "$scratch/program")
        else
            run_program "$pass" 50
        fi >"$scratch/output" 2>&1
        status=$?
        case $example:$pass:$status in
        race:tsan:"$FINDING" | race:helgrind:"$FINDING" | race:explore:1)
            echo "race.c is wrong on purpose, and $pass found the race."
            status=0
            ;;
        race:test:[01] | race:asan:[01] | race:memcheck:[01]) status=0 ;;
        race:*:0) status=1 ;;
        esac
        if [ "$status" -ne 0 ]; then
            echo "FAIL $example under $pass. Run it again: $(rerun_command)$example" >>"$scratch/output"
            cat "$scratch/output"
        fi
        record_program "$example" "$pass" "$status"
    done
}

check_step() {
    choose_step "$1"
    earlier=$(lines)
    if [ "$number" -eq 0 ]; then
        choose_pool
        for program in "$step_dir"/*.c; do check_first_program "$program"; done
    elif [ -n "${STEP-}${TEST-}" ] || [ "$tool" = test ] || [ "$short" = 07 ] || [ "$short" = final ]; then
        check_pool all
    else
        check_pool own # the slow tools see every suite on 07 and on the library only
    fi
    if [ -z "${STEP-}" ] && [ "$(lines)" -gt "$earlier" ]; then
        printf '%-20s (%s)\n' "$step" "$(totals "$earlier")"
    fi
}

check_any_pool() {
    suite=tests/any-pool/suite.c
    [ -z "${SUITE-}" ] || suite=$(users_path "$SUITE")
    [ -f "$suite" ] || die "SUITE=$SUITE is not a file."
    build build_any_pool "$suite"
    inspect_for_explorer
    export FIRST_FAILURE="${FIRST_FAILURE:-1}" # one fault often fails every test
    run_tests "$scratch/suites"
    [ "$tool${TEST-}" != test ] ||
        echo "That was one order of the threads. To try many, and see one that fails:" \
            "make explore$(assignment POOL "$POOL")"
    [ -z "${left_out-}" ] || echo "adapter.c has no $left_out, so that is not checked."
}

any_pool=''
if [ -z "${STEP-}${PROGRAM-}" ] && [ -n "${POOL-}${SUITE-}" ]; then
    [ -n "${POOL-}" ] || die "Say which step's rules to check, as in STEP=01."
    choose_any_pool
    any_pool=yes
fi
[ -z "${STEP-}" ] || [ -n "${PROGRAM-}" ] || choose_step "$STEP"
[ -z "${INPUT-}" ] || choose_input
begin_build "$target"
begin_record
prepare_tool

if [ -n "${PROGRAM-}" ]; then
    with_program check_program
elif [ -n "$any_pool" ]; then
    check_any_pool
elif [ -n "${STEP-}" ]; then
    check_step "$STEP"
else
    for each in $(step_table | cut -f 1); do check_step "$each"; done
fi

[ "$(lines)" -gt 0 ] || unknown_test
rules_that_hold
totals 0
