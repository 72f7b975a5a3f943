#!/bin/sh
# install.sh FOLDER: installs what CI needs and does not have. The Debian packages go into the
# system. The programs that Debian lacks, and a new JDK, go from conda-forge into FOLDER/conda.
# FOLDER/bin gets links to just those programs, so that conda's own Python stays off the PATH.
set -eu
tools=$1

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

missing=$(tr -d '\r' <"$(dirname "$0")/packages.txt" | sed 's/#.*//' | xargs -n 1 |
    while read -r package; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            echo "$package"
    done)
if [ -n "$missing" ]; then
    as_root apt-get update -qq
    # shellcheck disable=SC2086 # one word a package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
fi

programs="ruff zig mdbook actionlint"
missing=$(for program in $programs; do [ -x "$tools/bin/$program" ] || echo "$program"; done)
if [ -n "$missing" ] || [ ! -d "$tools/conda/lib/jvm" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, to install $programs and a JDK. See https://mamba.readthedocs.io" >&2
        exit 2
    fi
    micromamba create --yes --quiet --prefix "$tools/conda" \
        --override-channels --channel conda-forge ruff=0.16 zig=0.15 mdbook=0.5 actionlint=1 openjdk=25
    mkdir -p "$tools/bin"
    for program in $programs; do ln -sf "$tools/conda/bin/$program" "$tools/bin/"; done
fi
