# shellcheck shell=sh
# shellcheck disable=SC2154 # check.sh sets scratch, and steps.sh sets short
# Sourced by check.sh: the lines of the record that no harness writes, and the totals.
# tests/tools/README.md gives the format.

begin_record() {
    record=$(users_path "${RECORD:-$PWD/$scratch/record}")
    if ! true >"$record" || [ ! -f "$record" ]; then
        die "RECORD=$RECORD is not a file that can be written."
    fi
}

# How many tests have a line.
lines() {
    if [ -s "$record" ]; then grep -c '^{"verdict"' "$record"; else echo 0; fi
}

# totals SKIP: counts the verdicts after the first SKIP, and fails unless all are passes.
totals() {
    LC_ALL=C awk -F '"' -v skip="$1" '$2 == "verdict" && ++seen > skip { count[$4]++ } END {
        printf "%d passed, %d failed", count["passed"], count["failed"]
        printf "%s", count["skipped"] ? ", " count["skipped"] " skipped" : ""
        print count["unchecked"] ? ", " count["unchecked"] " not checked" : ""
        exit count["failed"] ? 1 : count["passed"] != seen - skip ? 2 : 0 }' "$record"
}

# After a failure on one step: the rules whose tests have all passed, in the order of the contract.
# A generated test cites no rule, so its failure leaves every rule in doubt.
rules_that_hold() {
    [ -n "${STEP-}${POOL-}" ] && [ -z "${TEST-}${SUITE-}" ] || return 0
    holding=$(LC_ALL=C awk -F '"' '$2 == "verdict" && $18 == "rule" {
        doubted[$20] += $4 != "passed"; failed += $4 == "failed" && $20 != "" } END {
        for (rule in doubted) if (failed && rule != "" && !doubted[rule]) print rule }' "$record" |
        sort -t . -k 1,1n -k 2,2n | xargs)
    [ -z "$holding" ] || echo "The tests of these rules have passed: $holding" | fold -s -w 100
}

# capture COMMAND...: sets status. Only for a RECORD is the output held back, in $scratch/output.
capture() {
    if [ -n "${RECORD-}" ]; then "$@" >"$scratch/output" 2>&1; else "$@"; fi
    status=$?
    [ -z "${RECORD-}" ] || cat "$scratch/output"
}

# Prints $scratch/output as a JSON string: all of it, or its first and last 16 KiB.
output_as_json() {
    printf '"'
    [ -z "${RECORD-}" ] || {
        head -c 16384 "$scratch/output"
        tail -c +16385 "$scratch/output" | tail -c 16384
    } | iconv -c -f UTF-8 -t UTF-16LE 2>/dev/null | iconv -f UTF-16LE -t UTF-8 |
        LC_ALL=C tr -d '\000-\010\013-\037' |
        LC_ALL=C awk '{ gsub(/[\\"]/, "\\\\&"); gsub(/\t/, "\\t"); printf "%s\\n", $0 }'
    printf '"'
}

# build COMMAND...: records the compiler's messages, and exits if it fails.
build() {
    capture "$@" >&2
    result=ok
    [ "$status" -eq 0 ] || result=failed
    if [ "$result" = failed ] || [ -s "$scratch/output" ]; then
        printf '{"build":"%s","output":%s}\n' "$result" "$(output_as_json)" >>"$record"
    fi
    [ "$result" = failed ] || return 0
    echo "That does not build: see the compiler's messages above." >&2
    exit 3
}

# record_test NAME PASS STATUS KIND MESSAGE: the last two count unless STATUS is 0.
record_test() {
    verdict=passed failure='' detected=false text=$(output_as_json)
    [ "$4" != detector ] || detected=true
    [ "$3" -eq 0 ] ||
        verdict=failed failure=",\"failure\":{\"kind\":\"$4\",\"detected\":$detected,\"message\":\"$5\"}"
    printf '{"verdict":"%s","step":"%s","tool":"%s","test":"%s","output":%s,"report":%s%s}\n' \
        "$verdict" "${short-}" "$2" "$1" "$text" "$text" "$failure" >>"$record"
}

# record_program NAME PASS STATUS
record_program() {
    case $2:$3 in
    *san:"$FINDING" | memcheck:"$FINDING" | helgrind:"$FINDING") kind=detector ;;
    *:137) kind=timeout ;; # the watchdog's kill
    *:129 | *:1[3-5]?) kind=crash ;;
    *) kind='exit' ;;
    esac
    record_test "$@" "$kind" "The program ended with status $3."
}
