# shellcheck shell=bash disable=SC2016,SC2154,SC2317 # part of guests.sh, which has the variables
# The checks of `ab --explain`. No test samples the machine that it runs on: only emulated guests.

definitions='def test: .comparisons[0].tests[0];
    def names: [.comparisons[].tests[].explain.functions[].name];
    def growth: .ns - .baseline_ns;
    def filter_leads: names[:3] | any(test("seccomp|secure_computing"));'

# says CLAIM FILTER FILE...
says() {
    holds "$1" "$definitions $2" "${@:3}"
}

# Makes one guest the user's own machine, so that many experiments share a boot. It runs the script
# on standard input, and the files that this leaves in its directory arrive in $out. Arguments
# go to QEMU.
on_one_machine() {
    local root=$out.root
    mkdir -p "$out" "$root"/{bin,dev,proc,sys,tmp,out}
    cp "$(command -v busybox)" "$static"{,-kernel,-command} "$root/bin"
    {
        echo '#!/bin/busybox sh
            /bin/busybox --install -s /bin && export PATH=/bin && cd /out
            mount -t proc proc /proc && mount -t sysfs sys /sys && mount -t devtmpfs dev /dev'
        echo 'exec 2>log'
        cat
        echo 'cat log; stty -F /dev/ttyS1 raw && tar c . >/dev/ttyS1; poweroff -f'
    } >"$root/init"
    chmod +x "$root/init"
    (cd "$root" && find . | busybox cpio -o -H newc 2>/dev/null) >"$out.cpio"
    timeout 3600 qemu-system-x86_64 -nodefaults -display none -nic none -no-reboot -accel tcg \
        -cpu max -m 1G "$@" -serial "file:$out.txt" -serial "file:$out.tar" -kernel "$kernel/vmlinuz" \
        -initrd "$out.cpio" -append 'console=ttyS0 quiet panic=-1 no_timer_check tsc=reliable'
    tar xf "$out.tar" -C "$out"
    rm -r "$root" "$out".{cpio,tar}
}

# The guest's clock counts instructions, so that a busy host takes no hits away. It would count
# each byte of a fast string instruction. A user namespace takes away root's rights over the kernel.
check_explain_causes() {
    on_one_machine -icount shift=2,sleep=off -cpu max,erms=off <<'END'
explain='ktoll ab --explain --format json --profile quick --pairs 6'
$explain kernel.syscall --b seccomp --budget 600ms >seccomp
echo always >/sys/kernel/mm/transparent_hugepage/enabled
$explain --b no-thp --budget 1500ms -o pages.json --prepare 'head -c 50000 /dev/urandom >/dev/null' \
    -- dd if=/dev/zero of=/dev/null bs=8M count=1 >pages
unshare -Ur $explain kernel.syscall --b seccomp --budget 100ms >forbidden
echo 1 >/proc/sys/kernel/perf_event_paranoid
unshare -Ur $explain kernel.syscall --b seccomp --budget 600ms >own-tasks
END
    says "the filter's functions are among the first three" '.[0] | filter_leads' "$out/seccomp"
    says 'the rows add up to the measured difference, within a fifth' '.[0] | test |
        ([.explain | .functions[], .rest, .user | growth] | add) / .added_ns - 1 | fabs < 0.2' "$out/seccomp"
    says 'without huge pages, the faults of a command are named' \
        '.[0] | names[:5] | any(test("fault|anon|page_from_freelist|charge|lru"))' "$out/pages"
    holds 'its preparation is not counted' '[.[0].sides[].tests[0] | [.functions[]] as $names |
        .rounds[].sampled.hits | to_entries[] | select($names[.key] | test("chacha")) | .value] |
        (add // 0) < 10' "$out/pages.json"
    says 'an ordinary user gets user and kernel time, and the remedy' '.[0] |
        (test.explain | .sampled == false and .rest.ns + .user.ns > 0) and
        (tostring | test("perf_event_paranoid is [2-4]"))' "$out/forbidden"
    says 'one who may sample only their own tasks gets their functions' \
        '.[0] | filter_leads and (tostring | test("may not sample whole CPUs"))' "$out/own-tasks"
}

check_explain_relay() {
    ab kernel.syscall --b seccomp --explain --boots 1 --budget 200ms
    holds "each guest's own hits are stored" \
        '.[0].sides | map(.tests[0].functions | any(. == "__seccomp_filter")) == [false, true]' "$out.json"
    holds 'no kernel address is stored' 'tostring | test("ffff[0-9a-f]{12}|1844674[0-9]{13}|e\\+19") | not' \
        "$out.json"
}

check_explain_boots() {
    ab kernel.syscall --b seccomp --explain
    "$ktoll" compare "$out.json" --format json >"$out.report"
    says "across boots, the filter's functions are among the first three" '.[0] | filter_leads' \
        "$out.report"
}

check_explain_null() {
    for boot in 1 2 3 4; do
        on_one_machine <<END
for i in 1 2 3 4 5; do
    ktoll ab kernel.mmap --b none --explain --format json --profile quick --pairs 6 >none-$boot-\$i
done
END
    done
    says 'all twenty experiments were sampled' \
        'map(select(test.explain | .sampled and .rest.ns > 0)) | length == 20' "$out"/none-*
    jq -rs "$definitions"'"        \(map(select(names != [])) | length) of them name a function"' "$out"/none-*
    says 'with no change, at most one in ten names a function' \
        'map(select(names != [])) | length <= 2' "$out"/none-*
}

check_explain_agreement() {
    on_one_machine <<'END'
for i in 1 2; do
    ab='ktoll ab kernel.syscall kernel.mmap --b seccomp --format json --profile quick --budget 1500ms'
    $ab >without-$i
    $ab --explain >with-$i
done
END
    for i in 1 2; do
        jq -r '.comparisons[0].tests[] | "        \(input_filename | sub(".*/"; "")) \(.id): " +
            ([.speedup, .low, .high | . * 1000 | round / 1000] | tostring)' "$out"/with{out,}-$i
        holds 'the intervals with and without --explain overlap' 'map(.comparisons[0].tests) |
            transpose | length == 2 and all((map(.low) | max) <= (map(.high) | min))' "$out"/with{out,}-$i
    done
}
