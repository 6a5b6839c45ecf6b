#!/bin/bash
# emulate.sh ROOT
# Runs every test of an unpacked aarch64 tarball once under qemu-user. Each must pass its own
# checks, or be skipped with a reason.
set -euo pipefail
root=$1
qemu=$(command -v qemu-aarch64)
enter=(unshare --user --map-root-user --mount)

# Programs that start other programs need the kernel to know the format. Since Linux 6.7 a user
# namespace can have formats of its own, which leaves the machine's alone.
if [[ $# == 1 ]] && "${enter[@]}" mount -t binfmt_misc none /proc/sys/fs/binfmt_misc 2>/dev/null; then
    exec "${enter[@]}" "$0" "$root" in-namespace
elif [[ $# == 2 ]]; then
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    printf '%s' ":aarch64:M:18:\\xb7\\x00::$qemu:" >/proc/sys/fs/binfmt_misc/register
    "$root/bin/ktoll" run kernel.control --profile quick --rounds 2 --output - 2>/dev/null |
        grep '"status": "ok"' >/dev/null
fi

passed=0 failed=0
for program in "$root"/bin/ktoll-*; do
    for id in $("$qemu" "$program" --describe | grep -o '"id": "[^"]*"' | cut -d '"' -f 4); do
        status=0
        output=$("$qemu" "$program" "$id" --profile quick 2>&1) || status=$?
        case $status in
        0) passed=$((passed + 1)) ;;
        77) echo "  $output" ;;
        *) failed=$((failed + 1)) && echo "  $id exited with $status: $output" ;;
        esac
    done
done
"$qemu" "$root/bin/ktoll" compare "$root/share/doc/ktoll/results/reference/fsgsbase.csv" |
    grep '+5.3% on i9-10980XE' >/dev/null
echo "  $passed tests passed and $failed failed"
((passed > 0 && failed == 0))
