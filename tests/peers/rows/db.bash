# The pgbench-class tests against PostgreSQL 15, and speedtest against SQLite.

db_postgres_programs=/usr/lib/postgresql/15/bin
db_scale=4 db_buffers_mib=16

# FIGURE CLIENTS THREADS SCRIPT, for the row's figure.
db_loads() {
    grep "^$FIGURE " <<END
select 8 2 select-only
tpcb 8 2 tpcb-like
tpcb-contended 32 4 tpcb-like
END
}

db_ours_bank() {
    local name clients threads
    while read -r name clients threads _; do
        ktoll_figure "$name" taskset -c "$CPU0,$CPU1" ktoll-db "$name" --clients "$clients" \
            --threads "$threads" --scale "$db_scale" --accounts 100k --buffers "${db_buffers_mib}M" \
            --log 16M --placement free --warmup 0 --time "$(sized 1s 5ms)"
    done < <(db_loads)
}

# A cluster of this run's own, reachable only through a socket in its directory. Commits are synced
# as by default. Full-page writes are off, or a run this short would log a page for every account.
db_start_postgres() {
    local owner=() home=$SCRATCH/postgres try
    unset "${!PG@}"
    export PGHOST=$home PGUSER=bench PGDATABASE=postgres PATH=$db_postgres_programs:$PATH
    mkdir -m 700 "$home"
    if ((EUID == 0)); then # PostgreSQL does not run as root
        chmod 711 "$SCRATCH" ${KTOLL_SCRATCH:+"$KTOLL_SCRATCH" "$KTOLL_SCRATCH/.."}
        chown nobody "$home"
        owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    fi
    "${owner[@]}" initdb --no-sync --no-locale --auth=trust --username=bench "$home/data"
    taskset -c "$CPU0,$CPU1" "${owner[@]}" postgres -D "$home/data" -c listen_addresses= \
        -c unix_socket_directories="\"$home\"" -c shared_buffers="${db_buffers_mib}MB" \
        -c autovacuum=off -c fsync=on -c synchronous_commit=on -c wal_sync_method=fdatasync \
        -c full_page_writes=off &
    SERVER=$!
    servers+=("$SERVER")
    for ((try = 0; try < 400; try++)); do
        pg_isready --quiet && return 0
        kill -0 "$SERVER" || break
        sleep 0.05
    done
    fail 'PostgreSQL did not start'
}

db_pgbench() {
    local name clients threads script length transactions rate
    db_start_postgres
    pgbench --initialize --quiet --scale "$db_scale"
    psql --no-psqlrc --command CHECKPOINT
    sync --file-system "$SCRATCH"
    length=$(sized --time=1 --transactions=5)
    while read -r name clients threads script; do
        taskset -c "$CPU0,$CPU1" pgbench --no-vacuum --builtin "$script" --client "$clients" \
            --jobs "$threads" "$length" >pgbench.out
        transactions=$(awk '/actually processed/ { print $NF + 0 }' pgbench.out)
        rate=$(awk '/^tps/ { print $3 }' pgbench.out)
        figure "$name" "$transactions" "$(calculate "$transactions / $rate")"
    done < <(db_loads)
    # Without a last checkpoint, whose calls would count.
    kill -QUIT "$SERVER"
}

for db_name in select tpcb tpcb-contended; do
    row "db.$db_name" figure="$db_name" target=1 calls='sendto+recvfrom:25% syncs:25%' \
        needs="$db_postgres_programs/postgres:postgresql-15 setpriv:util-linux" \
        ours=db_ours_bank peer=PostgreSQL:db_pgbench
done

db_size=50

# Reads "PHASE SECONDS" lines. An operation is a row, and for the total the whole test.
db_phase_figures() {
    local name seconds
    while read -r name seconds; do
        case $name in
        insert-*) figure "$name" $((db_size * 500)) "$seconds" ;;
        replace-* | lookup-*) figure "$name" $((db_size * 700)) "$seconds" ;;
        total) figure "$name" 1 "$seconds" ;;
        esac
    done
}

db_ours_speedtest() {
    taskset -c "$CPU0" ktoll-db speedtest --size "$db_size" --cache "$1" --seed 1 --json >ktoll.json
    jq -r '"total \(.seconds)", (.metrics[] | "\(.name) \(.value / 1000)")' ktoll.json |
        db_phase_figures
}

db_sqlite() {
    taskset -c "$CPU0" sqlite-speedtest database "$db_size" "$1" 1 | db_phase_figures
}

# The cache holds a third of a table, so that both sides go to the kernel for pages.
for db_name in insert-{plain,ordered,unordered} {replace,lookup}-{integer,text} total; do
    row "db.speedtest-$db_name" figure="$db_name" target=1 speed-only \
        needs='sqlite3.h:libsqlite3-dev sqlite-speedtest' ours='db_ours_speedtest 524288' \
        peer='SQLite:db_sqlite 524288'
done
