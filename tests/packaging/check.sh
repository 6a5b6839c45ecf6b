#!/bin/bash
# check.sh [STEP...]
# Builds and uses ktoll in every way that it is handed to others. Run it from the top of the tree.
# The steps are tarball and bare-root, which are the default, and archive, install, clang and
# aarch64, which each compile the tree again. "all" is all six.
set -euo pipefail

# Settings of the make that started this must not reach the builds under test.
unset MAKEFLAGS MFLAGS MAKELEVEL CC CFLAGS CPPFLAGS LDFLAGS SANITIZE STATIC BUILD OBJ PREFIX DESTDIR
here=$PWD/tests/packaging
version=$(sed -n 's/.*KT_VERSION "\(.*\)"/\1/p' include/ktoll/version.h)
name=ktoll-$version-$(uname -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "check-packaging: $*" >&2
    exit 1
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || fail "this step needs $program"
    done
}

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || {
        tail -n 90 "$work/log" >&2
        fail "failed: $*"
    }
}

build() {
    quietly make -j "$(nproc)" "$@"
    if grep -i 'warning:' "$work/log" >&2; then
        fail "warnings from: make $*"
    fi
}

# Leaves the tarball unpacked as $work/$name.
unpack() {
    [[ ! -d $work/$name ]] || return 0
    build dist
    tar -xzf "build/$name.tar.gz" -C "$work"
}

check_program() {
    local root=$1 program=$2 page=$1/share/man/man1/$2.1
    [[ $("$root/bin/$program" --version) == "$program $version" ]] || fail "$program --version"
    [[ $("$root/bin/$program" --help) == *Examples:* ]] || fail "$program --help has no examples"
    [[ -s $page && -z $(groff -man -ww -z "$page" 2>&1) ]] || fail "groff objects to $page"
    quietly bash -n "$root/share/bash-completion/completions/$program"
    quietly zsh -n "$root/share/zsh/site-functions/_$program"
    # Or else the man page would depend on the machine that built it.
    local cpu
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    diff <("$root/bin/$program" --describe | grep -o '"default": [^,]*') \
        <(taskset -c "$cpu" "$root/bin/$program" --describe | grep -o '"default": [^,]*') ||
        fail "the defaults that $program describes depend on the number of CPUs"
}

check_executables() {
    local root=$1 machine=$2 file headers bytes
    for file in "$root"/bin/* "$root"/libexec/ktoll/*; do
        headers=$(readelf --wide --file-header --program-headers --section-headers "$file")
        [[ $headers == *"$machine"* ]] || fail "$file is not for $machine"
        [[ $headers != *INTERP* ]] || fail "$file is not static"
        [[ $headers != *.symtab* && $headers != *.debug_* ]] || fail "$file is not stripped"
    done
    bytes=$(cat "$root"/bin/* "$root"/libexec/ktoll/* | wc -c)
    ((bytes < 15000000)) || fail "the programs take $bytes bytes, which is not under 15 MB"
    echo "  the programs take $bytes bytes"
}

step_tarball() {
    need groff zsh readelf taskset
    unpack
    local root=$work/$name file library
    check_executables "$root" ELF
    for file in "$root"/bin/*; do
        check_program "$root" "${file##*/}"
    done
    for file in README licenses/{ktoll,glibc,lz4}.txt source/GNUmakefile \
        share/doc/ktoll/{,harness/,results/,tests/,workloads/}README.md; do
        [[ -s $root/$file ]] || fail "the tarball lacks $file"
    done
    for library in libc lz4; do
        library=$("$root/bin/ktoll" --describe | sed "s/.*\"$library\": \"\([^\"]*\)\".*/\1/")
        grep -qF "$library" "$root/NOTICES" || fail "NOTICES does not name version $library"
    done
    quietly "$root/bin/ktoll" compare "$root/share/doc/ktoll/results/reference/fsgsbase.csv"
}

# The tarball's source has no .git. Built elsewhere, later and under other settings, it must give
# the same bytes.
step_archive() {
    unpack
    local copy="$work/an archive"
    (
        umask 077
        cp -R "$work/$name/source" "$copy"
        TZ=Asia/Tokyo LC_ALL=C CCACHE_DISABLE=1 build -C "$copy" dist
    )
    cmp "build/$name.tar.gz" "$copy/build/$name.tar.gz" || fail "two builds gave two tarballs"
    echo "  both builds: $(sha256sum <"build/$name.tar.gz")"
}

step_install() {
    need git
    unpack
    local stage="$work/a stage's root" prefix=/opt/ktoll
    cp -R "$work/$name/source" "$work/origin"
    quietly git -C "$work/origin" init
    quietly git -C "$work/origin" add .
    quietly git -C "$work/origin" -c user.name=check -c user.email=check@example.invalid \
        -c commit.gpgsign=false commit -m 'The source under test'
    quietly git clone "file://$work/origin" "$work/clone"
    mkdir -p "$stage$prefix/share/doc/ktoll"
    echo "not ours" >"$stage$prefix/share/doc/ktoll/notes"
    build -C "$work/clone" install PREFIX=$prefix DESTDIR="$stage"
    [[ -z $(git -C "$work/clone" status --porcelain) ]] || fail "building left files in the clone"

    # Through a link, from another directory, and with no build to fall back on.
    build -C "$work/clone" clean
    ln -s "$stage$prefix/bin/ktoll" "$work/link"
    (cd / && quietly "$work/link" run os.launch-programs --profile quick --rounds 1 --output -)
    grep -q '"status": "ok"' "$work/log" || fail "the installed ktoll did not run a test"
    [[ -s $stage$prefix/share/man/man1/ktoll.1 ]] || fail "no man page was installed"

    build -C "$work/clone" uninstall PREFIX=$prefix DESTDIR="$stage"
    [[ $(find "$stage" ! -type d) == "$stage$prefix/share/doc/ktoll/notes" ]] ||
        fail "uninstall must remove what install wrote, and only that"
}

step_clang() {
    need clang
    build CC=clang BUILD=build/clang WERROR=1
    quietly build/clang/bin/ktoll run kernel.control --profile quick --rounds 1 --output -
}

step_aarch64() {
    need aarch64-linux-gnu-gcc qemu-aarch64
    local settings=() root=$work/cross/ktoll-$version-aarch64 lz4=$PWD/build/lz4-arm64
    if [[ $(aarch64-linux-gnu-gcc -print-file-name=liblz4.a) != /* ]]; then
        quietly "$here/fetch_lz4.sh" arm64 "$lz4"
        settings=(CPPFLAGS="-isystem build/lz4-arm64/usr/include"
            LDFLAGS=-Lbuild/lz4-arm64/usr/lib/aarch64-linux-gnu)
    fi
    build dist CC=aarch64-linux-gnu-gcc WERROR=1 "${settings[@]}"
    mkdir "$work/cross"
    tar -xzf "build/${root##*/}.tar.gz" -C "$work/cross"
    check_executables "$root" AArch64
    "$here/emulate.sh" "$root" || fail "a test failed under qemu-aarch64"
}

step_bare-root() {
    need unshare
    unpack
    mkdir -p "$work/root"/{proc,sys,dev,work}
    tar -xzf "build/$name.tar.gz" -C "$work/root"
    chmod 777 "$work/root/work"
    chmod 755 "$work/root"
    quietly "$here/bare_root.sh" "$work/root" "/$name/bin/ktoll" run --profile quick \
        --output result.json
    [[ $(ls -A "$work/root/work") == result.json ]] || fail "the run left more than its result"
    grep -o '"status": "[a-z-]*"' "$work/root/work/result.json" | sort | uniq -c
    grep -o '"reason": ".*"' "$work/root/work/result.json" | sort -u || true
    grep -q '"status": "ok"' "$work/root/work/result.json" || fail "no test gave a score"
}

(($#)) || set -- tarball bare-root
[[ $1 != all ]] || set -- tarball bare-root archive install clang aarch64
for step; do
    declare -F "step_$step" >/dev/null || fail "there is no step called $step"
    SECONDS=0
    "step_$step"
    echo "  $step: $SECONDS s"
done
