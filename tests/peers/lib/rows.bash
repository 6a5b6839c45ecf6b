# What a rows file declares.
# shellcheck disable=SC2034,SC2154 # variables shared with peers.sh

declare -a row_ids=()
declare -A row_family row_figure row_target row_ceiling row_calls row_needs row_speed_only
declare -A row_call_runs
declare -A row_names row_commands # names and commands are lines, ours first

die() {
    printf 'peers: %s\n' "$*" >&2
    exit 1
}

# row ID KEY=VALUE...: see README.md.
row() {
    local id=$1 setting value ours='' names='' commands=''
    shift
    [[ -z ${row_family[$id]:-} ]] || die "row $id is declared twice"
    row_ids+=("$id")
    row_family[$id]=$family row_figure[$id]=main
    for setting; do
        value=${setting#*=}
        case $setting in
        ours=*) ours=$value ;;
        peer=*:*) names+=$'\n'${value%%:*} commands+=$'\n'${value#*:} ;;
        figure=*) row_figure[$id]=$value ;;
        target=*) row_target[$id]=$value ;;
        ceiling=*) row_ceiling[$id]=$value ;;
        calls=*) row_calls[$id]=$value ;;
        needs=*) row_needs[$id]=$value ;;
        call-runs=[1-9] | call-runs=[1-9][0-9]) row_call_runs[$id]=$value ;;
        speed-only) row_speed_only[$id]=yes ;;
        *) die "row $id: unknown setting '$setting'" ;;
        esac
    done
    [[ $ours && $commands ]] || die "row $id needs ours=COMMAND and peer=NAME:COMMAND"
    row_names[$id]=ktoll$names row_commands[$id]=$ours$commands
}
