#!/bin/bash
# wireguard_guest.sh STATIC_BIN KERNEL_DIR: runs net.wireguard in emulated guests that have the
# module: over IPv4, and in reverse over IPv6. The scores prove that the tunnel carries verified
# data, and say nothing about hardware.
set -euo pipefail
ktoll=$1/ktoll kernel=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# boot NAME [PLAN_OPTION...]
boot() {
    local plan=$work/$1 result
    "$ktoll" boots plan --output "$plan" net.wireguard --preset fsgsbase --boots 1 --rounds 1 \
        --profile quick --set time=1s "${@:2}" >/dev/null
    "$ktoll" boots vm "$plan" --accel tcg --cpus 1 --memory 512M --disk 0 \
        --kernel "$kernel/vmlinuz" --modules "$kernel/modules" >"$plan.log" 2>&1 ||
        { cat "$plan.log" "$plan"/logs/* >&2 && exit 1; }
    for result in "$plan"/boot-00{1,2}.json; do
        jq -er --arg name "$1" '.tests[]
            | select(.id == "net.wireguard" and .status == "ok" and .samples[0] > 0)
            | "\($name): \(.samples[0] * 10 | round / 10) Mbit/s"' "$result" ||
            { echo "$1: net.wireguard has no score in:" >&2 && cat "$result" >&2 && exit 1; }
    done
}

boot ipv4
boot ipv6-reverse --set ipv6=yes --set reverse=yes --set mtu=34736
