#!/bin/sh
# bare_root.sh ROOT COMMAND...
# Runs a command in ROOT/work as user 65534 with an empty environment, ROOT as its root directory,
# and the machine's /proc, /sys and /dev. The mounts live in a namespace that ends with it.
set -eu

if [ "$1" != --inside ]; then
    # Root of a user namespace can become another user only through one more namespace.
    if grep -q '^ *0 *0 *4294967295$' /proc/self/uid_map && [ "$(id -u)" = 0 ]; then
        exec unshare --mount "$0" --inside '--setuid=65534 --setgid=65534' "$@"
    fi
    exec unshare --user --map-root-user --mount "$0" --inside '--map-user=65534 --map-group=65534' "$@"
fi

become=$2 root=$3
shift 3
for directory in proc sys dev; do
    mount --rbind "/$directory" "$root/$directory"
done
# shellcheck disable=SC2086 # two options
exec env -i "$(command -v unshare)" $become --root="$root" --wd=/work "$@"
