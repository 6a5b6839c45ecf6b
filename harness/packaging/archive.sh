#!/bin/sh
# archive.sh DIRECTORY TARBALL
# Packs the directory so that the bytes depend on its contents alone: not on the clock, the user,
# the umask or the order of the file system.
set -eu
directory=$1 tarball=$2
unset TAR_OPTIONS GZIP

LC_ALL=C tar --create --file "$tarball.part" --use-compress-program 'gzip -9 -n' --format=gnu \
    --sort=name --mtime="@${SOURCE_DATE_EPOCH:-1577836800}" --owner=0 --group=0 --numeric-owner \
    --mode='u=rwX,go=rX,a-s' --hard-dereference \
    --exclude='*~' --exclude='.*.sw?' --exclude='*.orig' --exclude='*.rej' \
    --directory "$(dirname "$directory")" "$(basename "$directory")"
mv "$tarball.part" "$tarball"
sha256sum "$tarball"
