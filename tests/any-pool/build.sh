# shellcheck shell=sh
# shellcheck disable=SC2086,SC2153,SC2154 # flags split on purpose; check/build.sh sets the rest
# Sourced after check/build.sh: building a folder that has an adapter.c.

choose_any_pool() {
    pool=$(users_path "${POOL%/}")
    [ -d "$pool" ] || die "POOL=$POOL is not a folder."
    [ -f "$pool/adapter.c" ] || die "POOL=$POOL has no adapter.c." \
        "If the pool has an API of its own, run: make adapter$(assignment POOL "$POOL")" \
        "If it has this course's tpool.h, say which step's rules to check, as in STEP=01."
}

# compile_part SOURCE NAME SEARCH [FLAG...]: makes the next object, and lists its symbols for
# needed.awk. SEARCH is the option that adds the pool's folder of headers.
compile_part() {
    parts=$((parts + 1)) part=$1 search=$3
    echo "OBJECT $parts $2" >>"$scratch/symbols"
    shift 3
    compile_tested "$part" "$scratch/parts/$parts.o" $modelled $renames "$@" -Wno-unused-parameter \
        "$search" "$pool" -I"$pool/include" -I"$pool/src" -idirafter tests/any-pool "$WEAK_MAIN" &&
        "$NM" -g "$scratch/parts/$parts.o" >>"$scratch/symbols"
}

# An adapter may wrap each task in a block, and cannot free the block if the pool drops the task.
# So the allocations in its own lines are marked: see free_spare_blocks.
compile_adapter() {
    {
        echo 'void *model_spare_malloc(__SIZE_TYPE__), *model_spare_calloc(__SIZE_TYPE__, __SIZE_TYPE__);'
        printf '#line 1 "%s"\n' "$(printf %s "$pool/adapter.c" | sed 's/[\\"]/\\&/g')"
        LC_ALL=C sed -E "1s/^$(printf '\357\273\277')//; s/(^|[^A-Za-z0-9_])([mc]alloc *\()/\1model_spare_\2/g" \
            "$pool/adapter.c"
    } >"$scratch/parts/adapter.c"
    set -- -I
    [ -z "${HEADERS-}" ] || set -- -idirafter -I"$HEADERS" # the instructor's come before the student's
    compile_part "$scratch/parts/adapter.c" "$pool/adapter.c" "$@" -include tests/any-pool/adapter.h
}

# build_any_pool TESTS: makes $scratch/suites from that file of tests.
build_any_pool() {
    prepare_model "$RUNNER $scheduler" || return 1
    parts=0
    mkdir "$scratch/parts" "$scratch/modelled"
    compile_adapter || return 1
    { printf '%s\n' "$pool"/*.c && find "$pool/src/" -name '*.c' 2>/dev/null | sort; } >"$scratch/sources"
    while IFS= read -r file; do
        [ "$file" = "$pool/adapter.c" ] || compile_part "$file" "$file" -I || return 1
    done <"$scratch/sources"
    needed=$(awk -f tests/any-pool/needed.awk "$scratch/symbols") || return 1
    for part in $needed; do mv "$scratch/parts/$part".o* "$scratch/modelled/"; done

    defined='' names=$(defined_in "$scratch"/modelled/*.o)
    for name in adapter_create adapter_submit adapter_wait adapter_destroy promises; do
        if echo "$names" | grep -qx "_\{0,1\}$name"; then
            defined="$defined -DHAS_$name"
        elif [ "$name" = adapter_wait ] || [ "$name" = adapter_destroy ]; then
            left_out="${left_out:+$left_out or }$name"
        elif [ "$name" != promises ]; then
            echo "$pool/adapter.c: error: it does not define $name." >&2
            return 1
        fi
    done
    $CC $tool_flags $for_tests $renames_but_heap $defined -Itests/any-pool \
        -Itests/tools/runtime/harness -Itests/tools/runtime/model -c "$1" -o "$scratch/suite.o" &&
        link_to_model "$scratch/suites" "$tool_objects" "$scratch/suite.o"
}
