# shellcheck shell=sh
# Sourced by the other scripts, from the root: finding steps, and the files that a user names.
# `sh tests/tools/check/steps.sh table` prints the table of steps.

die() {
    printf '%s\n' "$@" >&2
    exit 2
}

# A row for each step: short (04), number (4), name, folder, sources folder, header folder.
step_table() {
    for folder in steps/[0-9][0-9]-*; do
        name=${folder#steps/}
        digits=${name%%-*}
        printf '%s\t' "$digits" "${digits#0}" "$name" "$folder" "$folder"
        echo "$folder"
    done
    printf 'final\t99\tfinal\tfinal\tfinal/src\tfinal/include\n'
}

# Sets a variable for each column of the step's row, and previous to the step before it.
# shellcheck disable=SC2034 # for the scripts that source this one
choose_step() {
    wanted=$1 previous=
    case $1 in */* | *[[:upper:]]*) wanted=$(basename -- "$1" | tr '[:upper:]' '[:lower:]') ;; esac
    while read -r short number step step_dir step_sources step_header; do
        case $wanted in "$step" | "$short" | "${short#0}") return ;; esac
        previous=$short
    done <<END
$(step_table)
END
    die "There is no step '$1'. STEP is one of:" "$(step_table | cut -f 3 | sed 's/^/  /')"
}

# A path as the user typed it, perhaps inside a step's folder, as seen from the root.
users_path() {
    case $1 in
    \~/*) printf '%s\n' "$HOME/${1#??}" ;;
    /*) printf '%s\n' "$1" ;;
    -*) printf '%s\n' "${CALLED_FROM:-.}/$1" ;;
    *) printf '%s\n' "${CALLED_FROM:+$CALLED_FROM/}$1" ;;
    esac
}

# Sets pool and header: the folders of the sources to check, and of their tpool.h.
choose_pool() {
    pool=$step_sources header=$step_header
    [ -n "${POOL-}" ] || return 0
    [ "$number" -gt 0 ] || die "Step 00 has no pool. To check a program of your own, use PROGRAM=file.c."
    pool=$(users_path "${POOL%/}")
    [ -d "$pool" ] || die "POOL=$POOL is not a folder."
    find "$pool/" -maxdepth 1 -name '*.c' ! -name demo.c | grep -q . ||
        die "POOL=$POOL holds no .c file, apart from any demo.c."
    # The pool's sources would find a tpool.h beside them first, so the tests must use it too.
    # But work that is for marks must not change the tests, so they get the folder HEADERS instead.
    own=${HEADERS:-$pool}
    if [ -f "$own/tpool.h" ] && ! cmp -s "$own/tpool.h" "$header/tpool.h"; then
        [ -n "${SUITE-}" ] || echo "Using $own/tpool.h, which differs from step $short's. Delete it to use the step's."
        header=$own
    fi
}

# NAME=value as a shell would need it typed, after a space; nothing if the value is empty.
assignment() {
    case $2 in
    '') ;;
    *[!A-Za-z0-9_./,=+-]*) printf " %s='%s'" "$1" "$(printf '%s' "$2" | sed "s/'/'\\\\''/g")" ;;
    *) printf ' %s=%s' "$1" "$2" ;;
    esac
}

case $0 in */steps.sh) step_table ;; esac
