# What the scripts of `make precision` share. Each takes a directory in which its trials accumulate,
# so that a call that reaches TIME_LIMIT seconds can be resumed; FRESH=1 starts again.

store=$1
command -v jq >/dev/null || { echo 'make precision needs jq' >&2 && exit 1; }
mkdir -p "$store"
[[ -z ${FRESH:-} ]] || rm -f "$store"/*.json

# trial NAME ARGUMENT... stores what ktoll prints and how long it took, unless that is there already.
trial() {
    local file=$store/$1 start=$SECONDS
    shift
    [[ ! -s $file.json ]] || return 0
    "${ktoll:-ktoll}" "$@" >"$file.partial" 2>"$file.log" || { cat "$file.log" >&2 && exit 1; }
    echo $((SECONDS - start)) >"$file.seconds"
    mv "$file.partial" "$file.json"
}

# Trials that are compared with each other run back to back, so the limit is checked between groups.
in_time() {
    ((SECONDS < ${TIME_LIMIT:-SECONDS + 1})) || { echo 'Time is up; run it again.' && exit 0; }
}

# Prints the build directory of the release that figures are set beside: RELEASE, or one made from git.
release() {
    local tree=$store/release
    [[ -z ${RELEASE:-} ]] || { echo "$RELEASE" && return; }
    [[ -d $tree ]] || { mkdir "$tree" && git archive 7f4cfc1 | tar -xC "$tree"; }
    MAKEFLAGS='' make -sC "$tree" -j"$(nproc)" all static >/dev/null
    echo "$tree/build"
}

# run_parts PART... measures and reports those that PARTS names, or all.
run_parts() {
    local part
    for part; do
        [[ " ${PARTS:-$part} " == *" $part "* ]] || continue
        "measure_$part"
        "report_$part"
    done
}

# shellcheck disable=SC2016,SC2034 # these are jq's variables, and the scripts use it
definitions='
    def fixed($places): pow(10; $places) as $scale | . * $scale | round / $scale;
    def judge($met; $text): (if $met then "met     " else "MISSED  " end) + $text;
    def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
    def count(f): map(select(f)) | length;
    def tests: .comparisons[0].tests;
    def width: (.high / .low | log) * 50;
    def overlap($other): .low <= $other.high and $other.low <= .high;
    def range: "\(.speedup | fixed(3)) (\(.low | fixed(3)) to \(.high | fixed(3)))";'
