#!/bin/bash
# wireguard_guest.sh STATIC_BIN KERNEL_DIR: runs net.wireguard in emulated guests that have the
# module: over IPv4, and in reverse over IPv6. A guest without it must skip. The scores prove that
# the tunnel carries verified data, and say nothing about hardware.
set -euo pipefail
ktoll=$1/ktoll kernel=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# boot NAME STATUS MODULES [PLAN_OPTION...]
boot() {
    local plan=$work/$1 result
    "$ktoll" boots plan --output "$plan" net.wireguard --preset fsgsbase --boots 1 --rounds 1 \
        --profile quick --set time=1s "${@:4}" >/dev/null
    "$ktoll" boots vm "$plan" --accel tcg --cpus 1 --memory 512M --disk 0 \
        --kernel "$kernel/vmlinuz" ${3:+--modules "$3"} >"$plan.log" 2>&1 ||
        { cat "$plan.log" "$plan"/logs/* >&2 && exit 1; }
    for result in "$plan"/boot-00{1,2}.json; do
        jq -er --arg name "$1" --arg status "$2" '.tests[]
            | select(.id == "net.wireguard" and .status == $status)
            | select(if $status == "ok" then .samples[0] > 0 else .reason | test("no wireguard") end)
            | "\($name): \(.reason // "\(.samples[0] | round) Mbit/s")"' "$result" ||
            { echo "$1: net.wireguard is not $2 in:" >&2 && cat "$result" >&2 && exit 1; }
    done
}

boot ipv4 ok "$kernel/modules"
boot ipv6-reverse ok "$kernel/modules" --set ipv6=yes --set reverse=yes --set mtu=34736
boot no-module skipped ''
