# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # flags split on purpose; build.sh sets the rest
# Sourced by build.sh. The explorer sees memory only through the calls that the compiler adds, so
# code that escapes them must not pass.

# compile_tested SOURCE OBJECT FLAG...: for the explorer it also leaves OBJECT.i, the source with
# its macros expanded; OBJECT.own, that without the system's headers; OBJECT.name, its name; and
# OBJECT.form, the compiler's own form of the code.
compile_tested() {
    source=$1 object=$2
    shift 2
    [ -n "$sections" ] || { $CC $FLAGS "$@" -c "$source" -o "$object"; return; }
    printf '%s\n' "$source" >"$object.name"
    : >"$object.form" && : >"$object.i"
    expand_macros "$@"
    case $cc_version in
    *clang*)
        $CC $FLAGS "$@" -c "$source" -o "$object" && $CC $FLAGS "$@" -fno-discard-value-names \
            -Wno-everything -Wreturn-type -fno-caret-diagnostics \
            -Xclang -disable-llvm-passes -S -emit-llvm "$source" -o - >"$object.form" 2>&1
        ;;
    *)
        # gcc checks a struct's last array only on request. Older code writes [1] or [0] there for [].
        grep -ozE '[;{][[:alnum:][:space:]_*,|]+\[ *[01] *\] *;[|[:space:]]*\}' "$object.own" |
            grep -qzvw return || set -- "$@" -fsanitize=bounds-strict
        $CC $FLAGS "$@" -fdump-tree-ssa="$object.form" -c "$source" -o "$object"
        ;;
    esac
}

expand_macros() {
    $CC $FLAGS "$@" -E "$source" 2>/dev/null | awk -v whole="$object.i" '
        /^# [0-9]+ "/ {
            is_own = !/"[ 12]* 3[ 4]*$/
            # A question about our build, such as #ifdef __PIC__, is gone by now, so look in the file.
            if (is_own && split($0, quoted, "\"") == 3 && quoted[2] ~ /\.[ch]$/)
                while ((getline line <quoted[2]) > 0)
                    if (line ~ /\( *[a-z_]+_sanitizer|__SSP|__(PI[CE]|pi[ce])__|def(ined)?[ (]+register/)
                        print "|__asks_about_the_build"
            next
        }
        { print >whole }
        is_own { print "|" $0 }' >"$object.own"
}

refuse_hiding() {
    [ -n "$sections" ] || return 0
    hiding=$(
        grep -HowE '_*(f?no.sanitize(_thread|_coverage)?|disable_sanitizer_instrumentation)_*' \
            "$scratch"/modelled/*.i
        "$NM" --target=default --defined-only -A "$scratch"/modelled/*.o |
            sed -nE 's/^(.*\.o):[0-9a-f]+ . (__(tsan|sanitizer)_[a-z0-9_]*)(\..*)?$/\1.i:\2/p'
    )
    [ -n "$hiding" ] || return 0
    hiding=$(printf '%s\n' "$hiding" | head -n 1)
    echo "$(cat "${hiding%.i:*}.name"): error: ${hiding##*:} hides code from the explorer. Remove it." >&2
    return 1
}

# inspect_for_explorer [LETTER]: refuses code that the explorer cannot run, and tells it which
# functions it cannot see whole. LETTER is a kind of them to leave out.
inspect_for_explorer() {
    [ -n "$sections" ] || return 0
    refuse_assembly
    refuse_unseen_accesses
    export UNSEEN="$PWD/$scratch/unseen"
    {
        "$NM" --target=default -S --defined-only "$scratch/tested.o"
        for object in "$scratch"/modelled/*.o; do
            cat "$object.own"
            "$($CC -print-prog-name=readelf)" --debug-dump=info "$object" 2>/dev/null
            cat "$object.form"
        done
    } | awk -f tests/tools/check/unseen.awk | sed "/^${1-} /d" >"$UNSEEN"
    if grep -qiE '\b(0x(fe|aa)+|254|170)[ul]*\b' "$scratch"/modelled/*.own; then export CODE_HAS_THE_FILL=1; fi
}

# In an exercise or in work for marks, inline assembly may be empty or one word, such as pause.
# One word is also what the C library's headers use to rename a function.
refuse_unseen_accesses() {
    [ -n "${HEADERS-}" ] || return 0
    cat "$scratch"/modelled/*.i | tr '\n' ' ' | sed 's/" *"//g' |
        grep -oE '\b_*asm_*\b[a-z_ ]*\( *"[^"]*"' |
        grep -qvE '"[A-Za-z0-9_]*(\\[nt]|;)*"$' || return 0
    die "CANNOT CHECK: the code has inline assembly, and the explorer cannot see what that does." \
        "Write it in C, with <stdatomic.h> if it must be atomic."
}
