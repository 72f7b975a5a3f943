# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # flags and object lists split on purpose; build.sh sets the rest
# Sourced by build.sh: linking compiled code to the model. Its calls are redirected in the object
# file, so it does not matter how the source made them, or which headers it included.

# defined_in OBJECT...: their global names. On macOS each has an underscore in front.
defined_in() {
    [ -n "$for_macos" ] || set -- --target=default "$@" # or nm spends most of its time on plugins
    "$NM" -g --defined-only "$@" | awk 'NF > 1 { print $NF }'
}

# combine NAME OBJECT...: makes $scratch/NAME.o, in which calls among the objects are settled.
combine() {
    combined=$scratch/$1.o && shift
    $CC -r -nostdlib "$@" -o "$combined"
}

# wanted_stubs PROGRAM: prints the lines of $scratch/calls, but for a library's variables.
wanted_stubs() {
    "$NM" --target=default -g -f sysv "$1" | awk -F '[| @]+' '
        NR == FNR { if (/\| *(OBJECT|TLS)\|/) is_variable[$1] = 1; next }
        !($2 in is_variable)' - "$scratch/calls"
}

link_to_stubs() {
    awk '{ print $2, "stub_" $2 }' "$scratch/stubs.c" >"$scratch/renames"
    "$OBJCOPY" --redefine-syms "$scratch/renames" "$scratch/tested.o" &&
        $CC -O2 -fno-omit-frame-pointer -include tests/tools/explorer/stubs.h \
            -c "$scratch/stubs.c" -o "$scratch/stubs.o"
}

# link_to_model PROGRAM TOOLS TESTS: links two lists of objects with those in $scratch/modelled.
# With no TESTS, those are a program of their own.
link_to_model() {
    if [ -n "$for_macos" ]; then
        $CC $FLAGS $2 $3 "$scratch"/modelled/*.o ${LDFLAGS-} -o "$1"
        return
    fi
    refuse_hiding || return
    script=${sections:+-Wl,-T,tests/tools/explorer/constructors.ld}
    combine tested "$scratch"/modelled/*.o $script || return
    [ -z "$3" ] || combine tests $3 || return
    ours="$2 ${3:+$scratch/tests.o}"
    "$NM" --target=default -g $ours "$scratch/tested.o" |
        awk -v scratch="$scratch" -v has_tests="${3:+1}" -v explores="${sections:+1}" \
            -f tests/tools/check/link.awk tests/tools/explorer/calls.txt - || return
    [ -z "$3" ] || "$OBJCOPY" "@$scratch/tests.options" "$scratch/tests.o" || return
    "$OBJCOPY" "@$scratch/tested.options" $sections "$scratch/tested.o" || return

    # The first link reports a function that does not exist, at the line that calls it.
    $CC $FLAGS $ours "$scratch/tested.o" $link_flags ${LDFLAGS-} -lm -o "$1" || return
    [ -s "$scratch/calls" ] || return 0
    wanted_stubs "$1" >"$scratch/stubs.c"
    [ -s "$scratch/stubs.c" ] || return 0
    link_to_stubs &&
        $CC $FLAGS $ours "$scratch/tested.o" "$scratch/stubs.o" $link_flags ${LDFLAGS-} -lm -o "$1"
}

# Atomics have all become calls by now, so such an instruction was written by hand.
refuse_assembly() {
    "$($CC -print-prog-name=objdump)" -d --no-show-raw-insn "$scratch/tested.o" |
        grep -qE '^ *[0-9a-f]+:[[:space:]]+(lock |xchg.*\(|syscall|svc|(ld|st)[al]?xr|swp|cas)' || return 0
    die "CANNOT CHECK: the code has an atomic instruction or a system call in inline assembly." \
        "It may be right, but the explorer cannot see it. Use <stdatomic.h> in its place."
}
