# postmark.transactions beside PostMark. The two draw different random numbers, so each timed run
# takes a new seed and the differences in bytes moved average out. Counting calls needs the same
# set-up at both sizes, so it takes one seed and four times the transactions.

# postmark_choose TRANSACTIONS: sets $seed and $transactions.
postmark_choose() {
    seed=$((RANDOM + 1)) transactions=$1
    [[ -z $COUNTING ]] || seed=42 transactions=$(sized $((4 * $1)) 10)
}

# Both sides take FILES MIN_BYTES MAX_BYTES TRANSACTIONS BUFFERING.
postmark_ours() {
    postmark_choose "$4"
    ktoll_result taskset -c "$CPU0" ktoll-postmark transactions --files "$1" --min-size "$2" \
        --max-size "$3" --transactions "$transactions" --buffering="$5" --seed "$seed"
}

# PostMark counts whole seconds, so its transaction phase is timed by its progress lines.
postmark_original() {
    local line start end
    postmark_choose "$4"
    printf '%s\n' "set number $1" "set size $2 $3" "set transactions $transactions" \
        "set buffering $5" "set seed $seed" run quit >commands
    while read -r line; do
        case $line in
        'Creating files...Done') start=$EPOCHREALTIME ;;
        'Performing transactions'*Done) end=$EPOCHREALTIME ;;
        *'out of files'*) fail 'PostMark ran out of files' ;;
        esac
    done < <(taskset -c "$CPU0" postmark commands)
    result "$transactions" "$(calculate "$end - $start")"
}

postmark_row() {
    row "$1" target=0.95 ceiling=1.2 calls=total:15% needs=postmark:postmark \
        ours="postmark_ours ${*:2}" peer="postmark:postmark_original ${*:2}"
}

postmark_row postmark.transactions 500 5120 524288 2000 true
postmark_row postmark.small-files 500 500 10000 10000 true
postmark_row postmark.unbuffered 500 500 10000 8000 false
