# stress_ng_result STRESSOR OPS [OPTION...]: a side that runs one instance on one CPU. One of its
# operations counts as $OPS_EACH, or 1.
stress_ng_result() {
    local ops seconds
    taskset -c "$CPU0" stress-ng "--$1" 1 "--$1-ops" "$(sized "$2" $(($2 / 10)))" "${@:3}" \
        --timeout 60 --metrics-brief --yaml metrics.yaml
    read -r ops seconds < <(awk '$1 == "bogo-ops:" { ops = $2 }
        $1 == "wall-clock-time:" { print ops, $2 }' metrics.yaml)
    result $((ops * ${OPS_EACH:-1})) "$seconds"
}
