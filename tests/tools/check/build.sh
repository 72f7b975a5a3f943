# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # flags and object lists split on purpose; steps.sh sets the rest
# Sourced after steps.sh: building for one tool. The tests' objects are kept in build/, and make
# knows when they are stale. The code under test is small, and is compiled again every time.

CC=${CC:-cc}
. tests/tools/check/link.sh
. tests/tools/check/hiding.sh

# Lists of files under tests/.
RUNNER=$(cd tests && echo tools/runtime/harness/[!p]*.c) # all but plain_main.c
MODEL=$(cd tests && echo tools/runtime/model/*.c)
# shellcheck disable=SC2034 # for a program that brings a scheduler of its own
REAL_THREADS=tools/runtime/parallel/real_threads.c
HELPERS=$(cd tests && echo helpers/*.c)
PLAYER=scenarios/player GENERATOR=scenarios/generator
JUDGE="scenarios/judge/contract.c scenarios/judge/judge.c scenarios/language/results.c scenarios/language/write.c"

WEAK_MAIN='-Dmain(...)=__attribute__((weak)) main(__VA_ARGS__)'

checksum() {
    sum=$(cksum) && echo "${sum%% *}"
}

# These flags only add calls, which the files in tools/explorer/run/ answer.
prepare_for_explorer() {
    for_tests="$for_tests -O0 -fno-lto -fsanitize=thread -U__SANITIZE_THREAD__"
    case $cc_version in
    *clang*) # left to itself, it adds no call for the read in counter++
        for_tests="$for_tests -mllvm -tsan-instrument-read-before-write"
        for_tests="$for_tests -fno-sanitize-link-runtime"
        # It would also take the fields of a local variable for private, even if that is shared.
        sees_all='-mllvm -capture-tracking-max-uses-to-explore=0'
        bounds=array-bounds blocks=trace-pc,no-prune no_returns='-mllvm -tsan-instrument-func-entry-exit=0'
        ;;
    *)
        for_tests="$for_tests -Wno-tsan"
        sees_all=''
        bounds=bounds blocks=trace-pc no_returns='--param tsan-instrument-func-entry-exit=0'
        ;;
    esac
    for name in memcpy memmove memset memcmp mempcpy bzero bcopy bcmp \
        strcpy stpcpy strncpy strcat strncat strcmp strncmp strlen sprintf snprintf; do
        for_tests="$for_tests -fno-builtin-$name"
    done
    modelled="$for_tests $sees_all -fsanitize-coverage=$blocks -fsanitize=$bounds,bool"
    modelled="$modelled -fstack-protector-strong -Dregister=" # every variable is then in memory
    for_tests="$for_tests $no_returns"
    # A variable that was given no value must not pass for one that was.
    for_tests="$for_tests -fno-zero-initialized-in-bss"
    modelled="$modelled -fno-zero-initialized-in-bss -fno-function-sections"
    modelled="$modelled -UTOOL_explore" # the code must be what a real build compiles
    modelled="$modelled -fno-pie" # a table of constant pointers is then read-only
    if $CC -ftrivial-auto-var-init=pattern -E - </dev/null >/dev/null 2>&1; then
        modelled="$modelled -ftrivial-auto-var-init=pattern"
    fi
    for_tools="$for_tools -O2 -fno-pie -fno-lto -fno-optimize-sibling-calls -fno-builtin-malloc"
    scheduler=$(cd tests && echo tools/explorer/run/*.c tools/explorer/report/*.c tools/explorer/search/*.c)
    link_flags="-no-pie -Wl,-z,now"
    sections="--rename-section .text=tested_code --rename-section .init_array=tested_constructors
        --rename-section .fini_array=tested_destructors"
}

# begin_build test|tsan|asan|valgrind|explore. Sets FLAGS, OUT and scratch, among others.
begin_build() {
    command -v "${CC%% *}" >/dev/null || sh tests/tools/check/need.sh "${CC%% *}" build-essential || exit 2
    cc_version=$($CC --version) processors=$(getconf _NPROCESSORS_ONLN)
    # No -std, so that a user's code means what it does to their compiler.
    # -gdwarf-4, because Valgrind 3.19 cannot read clang's default.
    FLAGS="-pthread -gdwarf-4 -Wall -Wextra -DTOOL_$1"
    scheduler=$(cd tests && echo tools/runtime/parallel/*.c)
    # The model finds its caller's caller by the frame pointer.
    for_tools=-fno-omit-frame-pointer for_tests=-fno-omit-frame-pointer
    modelled='-fno-omit-frame-pointer -U_FORTIFY_SOURCE'
    link_flags='' sections='' for_macos=''
    NM=$($CC -print-prog-name=nm) OBJCOPY=$($CC -print-prog-name=objcopy)
    case $1 in
    tsan) FLAGS="$FLAGS -fsanitize=thread" ;;
    asan) FLAGS="$FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all" ;;
    explore) prepare_for_explorer ;;
    esac
    # The user's macros and headers are not for the tools, whose names they could hide.
    tool_flags="$FLAGS ${CFLAGS:+$(echo " $CFLAGS" | sed 's/ -[IDU] *[^ ]*//g')}"
    FLAGS="$FLAGS ${CFLAGS-}"
    OUT=build/$1-$(echo $CC $tool_flags "$cc_version" | checksum)
    mkdir -p "$OUT" && scratch=$(mktemp -d "$OUT/run.XXXXXX") || exit 2
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 130' INT TERM
}

# compile_ours FOLDER FLAGS FILES: compiles files under tests/, and prints their objects.
compile_ours() {
    made=$(for file in $3; do echo "$1/${file%.c}.o"; done)
    [ -z "$made" ] || FLAGS="$tool_flags $2" MAKEFLAGS='' make -rs -f tests/tools/check/build.mk \
        -j "$processors" CC="$CC" OUT="$1" $made >&2 && echo "$made"
}

# tools FILES: for files that are the same at every step.
tools() {
    compile_ours "$OUT" "$for_tools" "$1"
}

# tests_for_step FILES [FLAGS]: for files that see this step's number and its tpool.h.
tests_for_step() {
    for_step=$OUT/step-$short-$({ cat "$header/tpool.h" && echo "${CFLAGS-} ${2-}"; } | checksum)
    [ -f "$for_step/tpool.h" ] ||
        { mkdir -p "$for_step" && cp "$header/tpool.h" "$scratch/" && mv "$scratch/tpool.h" "$for_step/"; }
    compile_ours "$for_step" "-I$for_step ${CFLAGS-} ${2-} -DSTEP=$number" "$1"
}

# compile_pool NAME FLAGS: compiles the pool into $scratch/NAME/*.o. Its own mains give way to ours.
compile_pool() {
    rm -rf "${scratch:?}/$1" && mkdir "$scratch/$1"
    for file in "$pool"/*.c; do
        [ "${file##*/}" = demo.c ] || compile_tested "$file" "$scratch/$1/${file##*/}.o" $2 \
            -I"$header" "$WEAK_MAIN" || return 1
    done
}

# prepare_model TOOLS: compiles the model, and those files in tests/.
prepare_model() {
    tool_objects=$(tools "$MODEL $1") || return 1
    # macOS has no objcopy, so there the preprocessor renames the calls.
    renames='' renames_but_heap=''
    case $($CC -dumpmachine) in *darwin* | *macos*)
        for_macos=yes
        renames=$(defined_in $tool_objects | sed -n 's/^_model_\(.*\)/-D\1=model_\1/p')
        renames_but_heap=$(echo "$renames" | grep -vE '(alloc|free|dup|align|asprintf)$')
        ;;
    esac
}

# build_on_model PROGRAM TOOLS TESTS [SUITE]: the pool, the model, and two lists of files in tests/.
build_on_model() {
    prepare_model "$2" || return 1
    test_objects=$(tests_for_step "$3" "$for_tests $renames_but_heap") &&
        compile_pool modelled "$modelled $renames" || return 1
    if [ -n "${4-}" ]; then
        test_objects="$test_objects $scratch/suite.o"
        $CC $FLAGS $for_tests $renames_but_heap -DSTEP="$number" -I"${HEADERS:-$pool}" -I"$header" \
            -Itests/tools/runtime/harness -Itests/tools/runtime/model -Itests/helpers \
            -c "$4" -o "$scratch/suite.o" || return 1
    fi
    link_to_model "$1" "$tool_objects" "$test_objects"
}

# build_suites FILES: makes $scratch/suites. SUITE= names a file of tests to take the place of FILES.
build_suites() {
    build_on_model "$scratch/suites" "$RUNNER $scheduler" "$HELPERS $1" "${SUITE:+$(users_path "$SUITE")}"
}

# Makes $scratch/generated, from the pool as build_suites has compiled it. With no detector to
# serve, it lets one thread move at a time, so that a scenario always goes the same way.
build_generated() {
    case $tool in
    explore) ours=$scheduler main=$GENERATOR/explored.c ;;
    test) ours="$REAL_THREADS $PLAYER/turns.c" main=$GENERATOR/main.c ;;
    *) ours="$REAL_THREADS tools/runtime/parallel/parallel.c" main=$GENERATOR/main.c ;;
    esac
    tool_objects=$(tools "$MODEL $RUNNER $JUDGE $GENERATOR/generate.c $GENERATOR/shrink.c $ours") &&
        test_objects=$(tests_for_step "$PLAYER/play.c $main" "$for_tests $renames_but_heap") &&
        link_to_model "$scratch/generated" "$tool_objects" "$test_objects"
}

# build_load FILES: makes $scratch/load, in which nothing is modelled.
build_load() {
    list=$(tools "$RUNNER tools/runtime/harness/plain_main.c" && tests_for_step "$1") || return 1
    compile_pool plain -w || return 1 # the warnings have been shown once
    $CC $FLAGS $list "$scratch"/plain/*.o ${LDFLAGS-} -lm -o "$scratch/load"
}

# build_program FILE...: makes $scratch/program.
build_program() {
    FLAGS="$FLAGS -Wno-unused-parameter" # many thread functions need no argument
    if [ -z "$sections" ]; then
        tool_objects=$(tools "${TOOL_LOG:+tools/runtime/harness/crash_stack.c}") || return 1
        $CC $FLAGS -Isteps/common "$@" $tool_objects ${LDFLAGS-} -lm -o "$scratch/program"
        return
    fi
    tool_objects=$(tools "$MODEL $RUNNER $scheduler tools/explorer/program.c") || return 1
    rm -rf "$scratch/modelled" && mkdir "$scratch/modelled"
    while [ $# -gt 0 ]; do
        compile_tested "$1" "$scratch/modelled/$#.o" $modelled -Isteps/common || return 1
        shift
    done
    link_to_model "$scratch/program" "$tool_objects" ""
}

# with_program COMMAND...: adds the sources that PROGRAM names to its arguments, and runs it.
# PROGRAM is a file, a folder, or several of them with spaces between.
with_program() {
    if [ -e "$(users_path "$PROGRAM")" ]; then
        named=$PROGRAM
    else
        named=$(printf '%s\n' "$PROGRAM" | tr ' ' '\n' | grep .)
    fi
    while IFS= read -r each; do
        path=$(users_path "${each%/}")
        if [ -d "$path" ]; then
            before=$#
            for file in "$path"/*.c; do [ ! -f "$file" ] || set -- "$@" "$file"; done
            [ $# -gt "$before" ] || die "PROGRAM=$each holds no .c file."
        elif [ -f "$path" ]; then
            case $path in *.h) ;; *) set -- "$@" "$path" ;; esac
        else
            die "PROGRAM=$each is not a file or a folder."
        fi
    done <<END
$named
END
    "$@"
}
