#!/bin/sh
# build.sh FOLDER: builds each example, with the library's sources, into that folder.
set -eu
out=$1
rm -rf "$out/objects" && mkdir -p "$out/objects"

# shellcheck disable=SC2086 # CC and CFLAGS may be several words
compile() {
    ${CC:-cc} -std=c11 ${CFLAGS--O2 -g} -pthread -Ifinal/include "$@"
}

for source in final/src/*.c; do
    compile -c "$source" -o "$out/objects/${source##*/}.o"
done
for name in hello recipes retry sort; do
    compile "final/examples/$name.c" "$out"/objects/*.o -o "$out/$name"
done
compile final/examples/server.c final/examples/http.c "$out"/objects/*.o -o "$out/server"
echo "Built hello, recipes, retry, sort and server in $out/"
