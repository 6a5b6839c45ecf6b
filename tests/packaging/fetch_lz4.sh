#!/bin/sh
# fetch_lz4.sh ARCHITECTURE DIRECTORY
# Unpacks Debian's liblz4-dev for another architecture into an absolute directory. apt gets state
# of its own there, so this needs no root and changes nothing on the system.
set -eu
architecture=$1 directory=$2
[ ! -f "$directory/usr/include/lz4.h" ] || exit 0

mkdir -p "$directory/apt/lists/partial"
cd "$directory/apt"
: >status
set -- -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
    -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status="$PWD/status" -o Dir::Cache="$PWD"
apt-get "$@" update
apt-get "$@" download liblz4-dev
dpkg-deb --extract liblz4-dev_*.deb "$directory"
cd "$directory"
rm -rf "$directory/apt"
