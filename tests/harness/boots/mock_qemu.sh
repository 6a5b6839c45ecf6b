#!/bin/sh
# Stands in for QEMU and its guest. The boot flags choose what the guest does; $T/intel and
# $T/intel-off hold its system records, and $T/arguments gets the last command line.
set -eu
printf '%s\n' "$@" >"$T/arguments"
while [ $# -gt 0 ]; do
    case $1 in
    -append) flags=$2 ;;
    -initrd) initramfs=$2 ;;
    file,id=reply,path=*) reply=${1#*path=} ;;
    esac
    shift
done
[ ! -e "$T/mended" ] || flags=

case $flags in
*mock.refuse*) echo 'qemu: unable to find CPU model' && exit 1 ;;
*mock.panic*) echo 'Kernel panic - not syncing: as asked' && exit 0 ;;
*mock.hang*) echo 'going to hang' && echo started >"$reply" && exec sleep 600 ;;
*mock.deaf*) read -r system <"$T/intel" ;;
*=off* | *nopti* | *nospectre*) read -r system <"$T/intel-off" ;;
*) read -r system <"$T/intel" ;;
esac

read -r boot </proc/sys/kernel/random/uuid
system="{\"boot_id\": \"$boot\", ${system#?}"
test='{"id": "kernel.control", "status": "ok", "rounds": [{"round": 1, "metrics": {"time": 1}}],'
test="$test "'"metrics": [{"name": "time", "unit": "ns", "better": "lower"}]}'
echo started >"$reply"
if label=$(grep -a -o -e '--label=[^"]*' "$initramfs"); then
    printf '{"result": {"format": 1, "label": "%s", "complete": true, "system": %s, %s}}\n' \
        "${label#*=}" "$system" "\"tests\": [$test]" >>"$reply"
else
    printf '{"system": %s}\n' "$system" >>"$reply"
fi
