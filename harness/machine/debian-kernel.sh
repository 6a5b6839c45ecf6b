#!/bin/bash
# Unpacks one of Debian's kernels without installing it, and without root. Afterwards DIR/vmlinuz is
# the image and DIR/modules its modules, for guests. A finished DIR is left as it is.
#
# usage: debian-kernel.sh DIR [PACKAGE]
set -euo pipefail

fail() {
    echo "debian-kernel.sh: $*" >&2
    exit 1
}

if [ $# -lt 1 ] || [ $# -gt 2 ]; then
    fail 'usage: debian-kernel.sh DIR [PACKAGE]'
fi
directory=${1%/}
[ -f "$directory/vmlinuz" ] && [ -d "$directory/modules" ] && exit 0
[ -e "$directory" ] && fail "$directory exists but holds no kernel; name a new directory"
command -v apt-get >/dev/null || fail 'apt-get is needed; elsewhere, pass ktoll a kernel from /boot'
package=${2:-linux-image-cloud-$(dpkg --print-architecture)}

# A metapackage holds no kernel: it depends on the current one.
image=$(apt-cache depends "$package" 2>/dev/null |
    awk '$1 == "Depends:" && $2 ~ /^linux-image-[0-9]/ && !seen++ { print $2 }') || true

mkdir -p "$(dirname "$directory")"
work=$(mktemp -d "$directory.XXXXXX")
trap 'rm -rf "$work"' EXIT
(cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "${image:-$package}") ||
    fail "cannot download ${image:-$package}; run apt-get update and try again"
dpkg -x "$work"/*.deb "$work/tree"

mkdir "$work/kernel"
mv "$work"/tree/boot/vmlinuz-* "$work/kernel/vmlinuz"
mv "$work"/tree/boot/config-* "$work/kernel/config"
mv "$(find "$work/tree" -type d -path '*/lib/modules/*' -prune)" "$work/kernel/modules"
mv "$work/kernel" "$directory"
