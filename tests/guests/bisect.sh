#!/bin/bash
# Searches Debian's oldest and newest builds of Linux 6.1 and 6.12, in emulated guests, for where
# sending datagrams changes. That must be the first build of 6.12. It needs Debian 12's archive.
#
# usage: bisect.sh BIN WORK [OPTION...]
set -euo pipefail

ktoll=$1/ktoll work=$2
shift 2
kernels=()
for series in '6\.1' '6\.12'; do
    mapfile -t builds < <(apt-cache search --names-only "^linux-image-$series\.[^ ]*-cloud-amd64\$" |
        cut -d' ' -f1 | sort -V)
    ((${#builds[@]} > 1)) || { echo "bisect.sh: apt has no two builds of ${series/\\/}" >&2 && exit 1; }
    for package in "${builds[0]}" "${builds[-1]}"; do
        harness/machine/debian-kernel.sh "$work/$package" "$package"
        kernels+=("kernel:$work/$package/vmlinuz")
    done
done

"$ktoll" bisect net.udp-rate --good "${kernels[0]}" --try "${kernels[1]}" --try "${kernels[2]}" \
    --bad "${kernels[3]}" --accel tcg --memory 256M --disk 0 --boots 3 --budget 1200ms --risk 5% \
    --looks 2 --format json "$@" >"$work/found.json"
jq -e --arg expected "${kernels[2]}" '.first_bad == $expected' "$work/found.json" >/dev/null ||
    { cat "$work/found.json" && exit 1; }
echo "ok      the search ends on ${kernels[2]}"
