#!/bin/sh
# notices.sh DIRECTORY VERSION COMPILER...
# Writes the tarball's README and the notices owed for what is linked into its programs. The
# versions are those that this compiler finds, so they are right for a cross build too.
set -eu
root=$1 version=$2
shift 2

headers() {
    printf '#include <features.h>\n#include <lz4.h>\n'
}

# The distribution's package that owns a file, with its exact version.
package_of() {
    file=$(realpath "$1")
    if name=$(dpkg-query --search "$file" 2>/dev/null); then
        dpkg-query --show --showformat '${Package} ${Version}' "${name%%: *}"
    elif rpm --query --file "$file" >/dev/null 2>&1; then
        rpm --query --file "$file"
    else
        pacman --query --owns "$file" 2>/dev/null | sed 's/.* is owned by //'
    fi
}

versions=$({
    headers
    echo '__GLIBC__ . __GLIBC_MINOR__ , LZ4_VERSION_MAJOR . LZ4_VERSION_MINOR . LZ4_VERSION_RELEASE'
} | "$@" -w -E -P -x c - | tail -n 1 | tr -d ' ')
lz4_header=$(headers | "$@" -w -E -x c - | sed -n 's/^# 1 "\(.*\/lz4\.h\)".*/\1/p' | head -n 1)
package=$(package_of "$("$@" -print-file-name=libc.a)")

mkdir -p "$root/licenses"
cp LICENSE "$root/licenses/ktoll.txt"
cp harness/packaging/LGPL-2.1.txt "$root/licenses/glibc.txt"
sed '/\*\//q' "$lz4_header" >"$root/licenses/lz4.txt"
grep -q 'Redistributions in binary form' "$root/licenses/lz4.txt" || {
    echo "$lz4_header does not open with LZ4's licence" >&2
    exit 1
}
# Parts of glibc came from others, whose terms ask that their notices go with it.
for notices in /usr/share/doc/libc6/copyright /usr/share/licenses/glibc/LICENSES; do
    [ ! -f "$notices" ] || cp "$notices" "$root/licenses/glibc-parts.txt"
done

cat >"$root/README" <<END
ktoll $version measures what a kernel, a boot flag, a CPU mitigation or a sandbox costs real
workloads. The programs are static and run from wherever this directory is, without root:

    bin/ktoll run --profile quick --label before --output before.json
    bin/ktoll run --profile quick --label after --output after.json
    bin/ktoll compare before.json after.json

share/doc/ktoll/README.md            the manual
share/doc/ktoll/results/reference/   published results to try compare on
share/man/                           man pages: man -M share/man ktoll
share/bash-completion/, share/zsh/   completions
source/                              the source of these programs
NOTICES, licenses/                   what is linked in, and on what terms
END

cat >"$root/NOTICES" <<END
ktoll $version is under the MIT License: licenses/ktoll.txt. Its programs here contain:

glibc ${versions%,*}${package:+, from the package $package}
    Copyright Free Software Foundation, Inc. and others. It is under the GNU Lesser General
    Public License, version 2.1 or later: licenses/glibc.txt. Its source is at
    https://sourceware.org/glibc/ and, with any patches, in that package's source package.
    Whoever passes these programs on must also make that source available (section 6).

LZ4 ${versions#*,}
    Copyright Yann Collet. It is under the BSD 2-Clause License: licenses/lz4.txt.

The run-time library of $("$@" --version | head -n 1)
    Its licence has an exception for compiled programs, which asks for no notice.

To relink the programs with another glibc or LZ4, changed or not, build them from source/:

    cd source
    make dist CPPFLAGS='-isystem PREFIX/include' LDFLAGS='-B PREFIX/lib -L PREFIX/lib'

where PREFIX holds that library's headers and its static archive. With the compiler and libraries
named above, a plain make dist gives this same tarball. You may change the programs, and
reverse-engineer them to debug such changes.
END
