#!/bin/sh
# libraries.sh [--only-name] lz4|check...
# Installs those that $CC cannot link with, through the system's package manager. It shows each
# command first. With --only-name or NO_INSTALL=1 it only shows them, and fails.
set -eu

only_show=
case ${NO_INSTALL:-0} in 0) ;; *) only_show='NO_INSTALL is set' ;; esac
if [ "$1" = --only-name ]; then
    only_show='this target only builds; run the above, or make run-all'
    shift
fi

# pkg-config knows what Check's static library needs in turn.
# shellcheck disable=SC2046,SC2086 # CC and the libraries are lists of words
links() {
    case $1 in
    lz4) program='#include <lz4.h>\nint main(void) { return !LZ4_versionNumber(); }\n' ;;
    check) program='#include <check.h>\nint main(void) { return !suite_create(""); }\n' ;;
    *) program='int main(void) { return 0; }\n' ;;
    esac
    case $1 in
    lz4) libraries=-llz4 ;;
    check) libraries=$(pkg-config --libs check 2>/dev/null || echo -lcheck) ;;
    *) libraries= ;;
    esac
    printf '%b' "$program" | ${CC:-cc} -x c - -o "$probe" -pthread $libraries -lm >/dev/null 2>&1
}

packages() {
    case $manager:$1 in
    apt-get:lz4) echo liblz4-dev ;;
    apt-get:check) echo check pkg-config ;;
    apt-get:libc) echo gcc libc6-dev ;;
    dnf:lz4) echo lz4-devel ;;
    zypper:lz4) echo liblz4-devel ;;
    dnf:check | zypper:check) echo check-devel pkgconf-pkg-config ;;
    dnf:libc | zypper:libc) echo gcc glibc-devel ;;
    pacman:lz4) echo lz4 ;;
    pacman:check) echo check pkgconf ;;
    pacman:libc) echo gcc ;;
    esac
}

perform() {
    [ "$(id -u)" = 0 ] || set -- sudo "$@"
    echo "  $*"
    [ -n "$only_show" ] || DEBIAN_FRONTEND=noninteractive "$@"
}

fail() {
    echo "ktoll: $*" >&2
    exit 1
}

mkdir -p build
probe=build/library-probe.$$
trap 'rm -f "$probe"' EXIT

missing=
for library in libc "$@"; do
    links "$library" || missing="$missing $library"
done
[ -n "$missing" ] || exit 0

manager=
for candidate in apt-get dnf pacman zypper; do
    if [ -z "$manager" ] && command -v "$candidate" >/dev/null; then manager=$candidate; fi
done
[ -n "$manager" ] ||
    fail "found none of apt-get, dnf, pacman and zypper; install the development files of:$missing"

[ "$(id -u)" = 0 ] || command -v sudo >/dev/null || only_show=${only_show:-'there is no sudo'}

echo "Missing:$missing. To install:"
# shellcheck disable=SC2046 # a list of words
set -- $(for library in $missing; do packages "$library"; done)
case $manager in
apt-get)
    # One unreachable source must not stop the installation from the others.
    perform apt-get update || true
    perform apt-get install -y "$@"
    ;;
dnf) perform dnf install -y "$@" ;;
pacman) perform pacman -S --needed --noconfirm "$@" ;;
zypper) perform zypper --non-interactive install "$@" ;;
esac || fail "the installation failed"
[ -z "$only_show" ] || fail "nothing was installed, because $only_show"

for library in $missing; do
    links "$library" || fail "${CC:-cc} still cannot link with $library"
done
