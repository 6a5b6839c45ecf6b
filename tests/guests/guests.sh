#!/bin/bash
# Carries plans out in emulated guests, and checks the results. They stay in WORK.
#
# usage: guests.sh BIN KERNEL WORK [CHECK...]
# shellcheck disable=SC2016,SC2317 # jq expands its own variables; checks are called by name
set -euo pipefail

bin=$1 kernel=$2 work=$3
shift 3
ktoll=$bin/ktoll
guest=(--kernel "$kernel/vmlinuz" --accel tcg --cpu 'max,vendor=GenuineIntel' --cpus 1 --memory 512M)
failures=0

for program in qemu-system-x86_64 mke2fs jq; do
    PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null || {
        echo "guests.sh: $program is missing; install qemu-system-x86, e2fsprogs and jq" >&2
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

# Writes the plan $plan.
plan() {
    rm -rf "$plan"
    "$ktoll" boots plan --output "$plan" --profile quick "$@" >"$plan.txt"
}

# Its exit code is left in $status.
boot() {
    status=0
    "$ktoll" boots vm "$plan" "${guest[@]}" "$@" >>"$plan.txt" 2>&1 || status=$?
}

boot_all() {
    boot "$@"
    verify 'every boot is counted, and no test failed' test "$status" = 0
}

counted() {
    "$ktoll" boots status "$plan" --json | jq .counted
}

# A shared host can halve an emulator's speed for a whole boot. It takes this many boots to bring the
# control's standard error down to a third of what the check allows it.
check_mitigations() {
    plan kernel.syscall kernel.control --boots 24 --rounds 3 --set time=100ms
    boot_all --disk 0
    holds 'the usual boots have page-table isolation, and the others have no mitigation' '
        length == 48 and all(.label as $name | .system.vulnerabilities |
            if $name == "off" then .meltdown == "Vulnerable" and (.spectre_v2 | test("^Vulnerable"))
            else .meltdown == "Mitigation: PTI" and (.spectre_v2 | test("^Mitigation")) end)' \
        "$plan"/boot-*.json
    holds 'results say that they are emulated, on tmpfs' \
        'all(.system | .emulated and .scratch.file_system == "tmpfs")' "$plan"/boot-*.json

    "$ktoll" compare "$plan" --format json >"$plan.json"
    local tests='.[0].comparisons[0].tests | INDEX(.id)'
    holds 'kernel.syscall is faster with mitigations=off' \
        "$tests"' | .["kernel.syscall"].verdict == "faster"' "$plan.json"
    holds "its log change is at least ten times kernel.control's" \
        "$tests"' | map_values(.speedup | log) | .["kernel.syscall"] >= 10 * (.["kernel.control"] | fabs)' \
        "$plan.json"
    jq -r '.comparisons[0].tests[] | "        \(.id): log change \(.speedup | log)"' "$plan.json"
    for format in text json csv markdown html; do
        "$ktoll" compare "$plan" --format "$format" >"$plan.out"
        verify "compare warns of emulation in $format" grep -q 'nothing about hardware' "$plan.out"
    done
}

check_fsgsbase() {
    plan kernel.control os.create-files --preset fsgsbase --boots 1 --rounds 1
    boot_all
    holds 'FSGSBASE is enabled in the usual boot only' \
        'map([.label, .system.fsgsbase]) == [["default", true], ["nofsgsbase", false]]' \
        "$plan"/boot-*.json
    holds 'scratch space is on an ext4 disk' 'all(.system.scratch.file_system == "ext4")' \
        "$plan"/boot-*.json
}

check_attribute() {
    plan kernel.syscall --preset attribute --boots 3 --rounds 3 --set time=100ms
    boot_all --disk 0
    holds 'only no-pti and off lack page-table isolation' \
        'all((.system.vulnerabilities.meltdown == "Vulnerable") == (.label | IN("off", "no-pti")))' \
        "$plan"/boot-*.json
    "$ktoll" compare "$plan" --format json >"$plan.json"
    holds 'page-table isolation has the largest share' \
        '.[0].attribution.overall.shares | length > 1 and (max_by(.share) | .label == "no-pti" and .share > 0)' \
        "$plan.json"
    jq -r '.attribution.overall.shares[]? | "        \(.label): share \(.share)"' "$plan.json"
    verify 'report draws it' "$ktoll" report "$plan" --output "$plan/report.html"
}

# Each attempt is killed: in its set-up, in a guest's boot, or a moment after a boot was counted.
check_kills() {
    plan kernel.control --boots 2 --rounds 1 --set time=10ms
    local moment before process
    : >"$plan.sums"
    for moment in 0.02 0.1 1 counted 0.05 2.5 counted counted; do
        before=$(counted)
        "$ktoll" boots vm "$plan" "${guest[@]}" >>"$plan.txt" 2>&1 &
        process=$!
        if [ "$moment" = counted ]; then
            while [ "$(counted)" = "$before" ] && kill -0 "$process"; do sleep 0.1; done
        else
            sleep "$moment"
        fi
        { kill -KILL "$process" && wait "$process"; } 2>/dev/null || true
        find "$plan" -name 'boot-*.json' -exec sha256sum {} + >>"$plan.sums"
    done
    boot_all
    verify 'no counted boot was lost or replaced' sha256sum --quiet --check "$plan.sums"
    holds 'four boots, all different, in the planned order' '
        map(.label) == ["default", "off", "off", "default"] and
        (map(.system.boot_id) | unique | length) == 4' "$plan"/boot-*.json
    verify 'no disk image is left' test ! -e "$plan/.ktoll-work"
}

# Without its initramfs the kernel panics, or if told to, waits for a disk for ever.
check_accidents() {
    local broken=initcall_blacklist=populate_rootfs
    plan kernel.control --boots 1 --rounds 1 --set time=10ms --variant first= \
        --variant "panic=$broken" --variant "hang=$broken root=/dev/absent rootwait loglevel=7" \
        --variant last=nopti
    boot --disk 0 --timeout 40s
    verify 'the command fails' test "$status" = 1
    holds 'the other boots are counted' 'map(.label) == ["first", "last"]' "$plan"/boot-*.json
    verify 'the panic is reported' grep -q 'panic: the guest died: Kernel panic' "$plan.txt"
    verify 'the hang is reported' grep -q 'hang: the guest was still booting' "$plan.txt"
    verify "the panic's console is kept" grep -q 'Kernel panic' "$plan"/logs/*.failed-1.log
    verify "the hang's console is kept" grep -q 'Waiting for root' "$plan"/logs/*.failed-1.log
}

check_modules() {
    plan net.wireguard net.veth --preset fsgsbase --boots 1 --rounds 1
    boot_all --modules "$kernel/modules" --disk 0
    holds 'the tests that need modules give scores' 'all(.[].tests[]; .status == "ok")' \
        "$plan"/boot-*.json
}

mkdir -p "$work"
[ $# -gt 0 ] || set -- mitigations fsgsbase attribute kills accidents modules
for name; do
    echo "$name:"
    plan=$work/$name
    earlier=$failures
    "check_$name"
    [ "$failures" = "$earlier" ] || cat "$plan.txt"
done
exit $((failures > 0))
