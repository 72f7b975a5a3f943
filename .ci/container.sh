#!/bin/sh
# container.sh RELEASE [STEP]: builds the dev container on that release of Debian, and runs
# student.sh in it. It needs no Docker and no registry. This clones, so it sees only commits.
set -eu
[ "$(id -u)" -eq 0 ] || exec sudo sh "$0" "$@"
release=${1:?Name a release of Debian, such as trixie or unstable.}
MOST_MEGABYTES=1200
sh tests/tools/check/need.sh buildah buildah
sh tests/tools/check/need.sh debootstrap debootstrap

scratch=$(mktemp -d)
export BUILDAH_ISOLATION=chroot
buildah() {
    command buildah --root "$scratch/images" --runroot "$scratch/run" --storage-driver overlay "$@"
}
trap 'buildah rm --all >/dev/null; rm -rf --one-file-system "$scratch"' EXIT
trap 'exit 130' INT TERM

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && exit 1; }
}

base=$(buildah from scratch)
root=$(buildah mount "$base")
quietly debootstrap --variant=minbase --force-check-gpg "$release" "$root"
rm "$root"/var/cache/apt/archives/*.deb
# apt in the container treats the mirror as this system's apt does.
apt-config dump Acquire::http Acquire::Check-Valid-Until >"$root/etc/apt/apt.conf.d/00host"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync" # as in Debian's own image
quietly buildah commit --rm "$base" base
quietly buildah build --build-arg BASE=localhost/base --tag course .devcontainer

# With the options of devcontainer.json.
course=$(buildah from --cap-add SYS_PTRACE --security-opt seccomp=unconfined course)
megabytes=$(du -s --block-size=MB "$(buildah mount "$course")" | cut -d M -f 1)
echo "The image has $megabytes MB, and may have $MOST_MEGABYTES."
[ "$megabytes" -le $MOST_MEGABYTES ]

git -c safe.directory='*' clone --quiet . "$scratch/source"
buildah run --volume "$scratch/source:/source:ro" "$course" sh /source/.ci/student.sh "${2-}"
