#!/bin/bash
# Boots real kernels in emulated guests, and checks the results. They stay in WORK.
#
# usage: guests.sh BIN STATIC_BIN KERNEL WORK [CHECK... | all]
# shellcheck disable=SC2016,SC2317 # jq expands its own variables; checks are called by name
set -euo pipefail

ktoll=$1/ktoll static=$2/ktoll kernel=$3 work=$4
shift 4
guest=(--kernel "$kernel/vmlinuz" --accel tcg --cpu 'max,vendor=GenuineIntel' --memory 512M)
failures=0

for program in qemu-system-x86_64 mke2fs jq busybox; do
    PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null || {
        echo "guests.sh: $program is missing; install qemu-system-x86, e2fsprogs, jq and busybox-static" >&2
        exit 1
    }
done

# verify CLAIM COMMAND...
verify() {
    if "${@:2}" >/dev/null; then
        echo "ok      $1"
    else
        echo "FAILED  $1"
        failures=$((failures + 1))
    fi
}

# holds CLAIM FILTER FILE...: the filter gets an array of the files.
holds() {
    verify "$1" jq -e -s "$2" "${@:3}"
}

# These two leave their exit code in $status. The first stores $out.json.
ab() {
    status=0
    "$ktoll" ab "${guest[@]}" --dir "$work" --output "$out.json" "$@" >>"$out.txt" 2>&1 || status=$?
}

boot() {
    status=0
    "$static" boots vm "$out" "${guest[@]}" --cpus 1 "$@" >>"$out.txt" 2>&1 || status=$?
}

plan() {
    "$static" boots plan --output "$out" --profile quick "$@" >>"$out.txt"
}

succeeded() {
    verify 'every boot and test succeeds' test "$status" = 0
}

check_mitigations() {
    ab kernel.{syscall,control} os.create-files net.{veth,wireguard} --b boot:mitigations=off \
        --boots 2 --budget 400ms
    succeeded
    holds 'only the baseline has page-table isolation' \
        '.[0].sides | map(.system.vulnerabilities.meltdown) == ["Mitigation: PTI", "Vulnerable"]' "$out.json"
    holds 'both sides are emulated, with an ext4 disk' \
        '.[0].sides | all(.in_guest and (.system | .emulated and .scratch.file_system == "ext4"))' "$out.json"
    holds 'all tests score in both boots, those that need modules too' \
        'all(.[0].sides[].tests[]; .status == "ok" and (.rounds | map(.boot) | unique) == [1, 2])' "$out.json"
    for format in text json csv markdown html; do
        "$ktoll" compare "$out.json" --format "$format" >"$out.out"
        verify "compare warns of emulation in $format" grep -q 'nothing about hardware' "$out.out"
    done
}

check_changes() {
    echo present >"$out.file"
    ab kernel.syscall --b seccomp --b env:SIDE=b --b 'hook:echo 1 >/proc/sys/net/ipv4/ip_forward' \
        --b "wrap:grep -q present $out.file && test ! -e /etc/pass\${SIDE#b}wd && cat /sys/bus/pci/devices/*/class >&2 &&
             test \$SIDE\$(cat /proc/sys/net/ipv4/ip_forward) = b1 &&" --boots 1 --budget 20ms
    succeeded
    holds 'the filter is on in B only' \
        '.[0].sides | map(.tests[0].rounds[0].state.seccomp_filters) == [0, 1]' "$out.json"
    # The PCI classes of a bridge and of a network card, which shows there even without its driver.
    verify 'a guest has no network' test "$(grep -o '^0x0[26]' "$out.txt" | sort -u)" = 0x06
}

# The load prints the server's filters, the huge-page mode and a limit that another one zeroes.
check_programs() {
    local mode=/sys/kernel/mm/transparent_hugepage/enabled
    seq 3 >"$out.file"
    ab resp.get --b seccomp --b "sysctl:$mode=madvise" --b sysctl:vm.dirty_bytes=8000000 --boots 1 \
        --budget 2s --server 'echo $$ >server; exec '"${ktoll%/*}"'/ktoll-resp serve --port $KTOLL_PORT' \
        --score '^seen (\d+)' --better lower --command "seen=echo seen \$(wc -l <$out.file)\$(
            grep -c '^Seccomp:.2' /proc/\$(cat server)/status)\$(grep -cF '[madvise]' $mode)\$(
            grep -cx 0 /proc/sys/vm/dirty_ratio)"
    succeeded
    holds 'a command has its files, and only B has the filter and the settings' \
        '.[0].sides | map(.tests[1].samples | unique | map(round)) == [[3000], [3111]]' "$out.json"
    holds 'a client loads the server in slices' \
        'all(.[0].sides[].tests[0]; .method == "slices" and .rounds[0].metrics["server-cpu"] > 0)' "$out.json"
}

check_plan() {
    plan kernel.control --preset fsgsbase --boots 1 --rounds 1
    boot --disk 0
    succeeded
    holds 'FSGSBASE is enabled in the usual boot only' \
        'map([.label, .system.fsgsbase]) == [["default", true], ["nofsgsbase", false]]' "$out"/boot-*.json
    holds 'the two took turns' \
        '(map(.experiment) | unique | length) == 1 and all(.tests[0].method == "slices")' "$out"/boot-*.json
}

check_attribute() {
    plan kernel.syscall --preset attribute --boots 3 --rounds 2 --set time=100ms
    boot --disk 0
    succeeded
    holds 'only no-pti and off lack page-table isolation' \
        'all((.system.vulnerabilities.meltdown == "Vulnerable") == (.label | IN("off", "no-pti")))' \
        "$out"/boot-*.json
    "$ktoll" compare "$out" --format json >"$out.json"
    holds 'page-table isolation has the largest share' \
        '.[0].attribution.overall.shares | length > 1 and (max_by(.share) | .label == "no-pti" and .share > 0)' \
        "$out.json"
    jq -r '.attribution.overall.shares[]? | "        \(.label): \(.share) (\(.low) to \(.high))"' "$out.json"
}

check_kill() {
    local process guests
    "$ktoll" ab "${guest[@]}" --dir "$work" kernel.control --b none --budget 1h >>"$out.txt" 2>&1 &
    process=$!
    sleep 15
    guests=$(pgrep -P "$process" qemu | xargs)
    verify 'two guests are alive' test "$(wc -w <<<"$guests")" = 2
    { kill -KILL "$process" && wait "$process"; } 2>/dev/null || true
    sleep 2
    verify 'none outlives kill -9' test -z "$(ps -o stat= -p "${guests// /,}" | grep -v Z)"
    verify 'no disk is left' test -z "$(find "$work" -name '.ktoll-disk-*')"
}

# Without its initramfs the kernel panics, or if told to, waits for a disk for ever.
check_accidents() {
    local broken=initcall_blacklist=populate_rootfs
    plan kernel.control --boots 1 --rounds 1 --set time=10ms --variant first= \
        --variant "panic=$broken" --variant "hang=$broken root=/dev/absent rootwait loglevel=7" \
        --variant last=nopti
    boot --disk 0 --timeout 20s
    verify 'the command fails' test "$status" = 1
    holds 'the other boots are counted' 'map(.label) == ["first", "last"]' "$out"/boot-*.json
    verify 'the panic is reported' grep -q 'panic: the guest died: Kernel panic' "$out.txt"
    verify 'the hang is reported' grep -q 'hang: the guest was still booting' "$out.txt"
    verify "the panic's console is kept" grep -q 'Kernel panic' "$out"/logs/*.failed-1.log
    verify "the hang's console is kept" grep -q 'Waiting for root' "$out"/logs/*.failed-1.log
}

check_memory() {
    ab kernel.control --b 'hook:tail /dev/zero' --boots 1 --budget 20ms
    verify 'a guest that runs out of memory is lost' grep -q 'B: the guest died.*Out of memory' "$out.txt"
}

# shellcheck source=tests/guests/explain.sh
. "$(dirname "$0")/explain.sh"

mkdir -p "$work"
work=$(realpath "$work")
[ $# -gt 0 ] || set -- mitigations changes programs plan explain_{causes,relay}
[ "$1" != all ] || set -- mitigations changes programs plan attribute kill accidents memory \
    explain_{causes,relay,boots,null,agreement}
for name; do
    echo "$name:"
    out=$work/$name
    rm -rf "$out" "$out".*
    earlier=$failures
    "check_$name"
    [ "$failures" = "$earlier" ] || cat "$out.txt"
done
exit $((failures > 0))
