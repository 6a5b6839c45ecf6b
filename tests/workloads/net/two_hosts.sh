#!/bin/bash
# two_hosts.sh SCRIPT: runs a piece of bash on one of two hosts, which are new network namespaces
# with nothing but a veth pair between them. It needs root or user namespaces.
#
#                       here            there
#     device            near            far
#     addresses         198.18.0.1      198.18.0.2
#                       2001:2::1       2001:2::2
#
# `there COMMAND` runs on the other host. `start_there COMMAND` does so in the background and sets
# $STARTED. All background jobs end with the script.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    unshare --net true 2>/dev/null || exec unshare --map-root-user --net "$0" --inside "$1"
    exec unshare --net "$0" --inside "$1"
fi

PATH=$PATH:/usr/sbin:/sbin
trap '{ jobs -pr | xargs -r kill -KILL; wait; } 2>/dev/null' EXIT
trap 'exit 130' INT TERM HUP

unshare --net setpriv --pdeathsig KILL sleep 3600 &
holder=$!
while [[ /proc/$holder/ns/net -ef /proc/$$/ns/net ]]; do sleep 0.005; done

there() {
    nsenter --target "$holder" --net "$@"
}

start_there() {
    nsenter --target "$holder" --net setpriv --pdeathsig KILL "$@" &
    # shellcheck disable=SC2034 # for the script
    STARTED=$!
}

# configure DEVICE HOST_NUMBER
configure() {
    printf '%s\n' 'link set lo up' "link set $1 up" "address add 198.18.0.$2/24 dev $1"
    [[ ! -e /proc/net/if_inet6 ]] || echo "address add 2001:2::$2/64 dev $1 nodad"
}

ip link add near index 100 type veth peer name far index 101 netns "$holder"
configure near 1 | ip -batch -
configure far 2 | there ip -batch -
until [[ $(ip link show near) == *'state UP'* && $(there ip link show far) == *'state UP'* ]]; do
    sleep 0.005
done
eval "$2"
