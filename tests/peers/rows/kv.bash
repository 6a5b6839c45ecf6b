# ktoll-kv against LevelDB and RocksDB. Both sides have 16-byte keys, 100-byte values, an 8 MiB
# cache, 10 Bloom bits, verified checksums and one write buffer size, and fills are timed until no
# compaction is owed. A shape is leveldb (4 MiB buffer, compression) or rocksdb (64 MiB, none).
#
# KV_PEERS=LevelDB or KV_PEERS=RocksDB races the long rows against that one alone.

# kv_ours_series SHAPE THREADS KEYS BENCHMARKS: a figure for each benchmark.
kv_ours_series() {
    local name micros
    # The limit is on anonymous memory, touched or not.
    (ulimit -d $((256 << 10)) && ktoll-kv --style="$1" --threads="$2" --num="$3" --bloom_bits=10 \
        --benchmarks="$4" --writes=$(($3 / $2)) --reads=$((200000 / $2)) --seed="$RANDOM") >lines
    while read -r name micros; do
        figure "$name" "$2" "$(calculate "$micros / 1e6")"
    done < <(awk '$4 ~ /^micros/ { print $1, $3 }' lines)
}

# kv_library PEER SHAPE THREADS FLAG...
kv_library() {
    local flags=(--threads="$3" "${@:4}")
    [[ $1 == LevelDB ]] || flags+=(--rocksdb)
    [[ $2 == leveldb ]] || flags+=(--rocksdb-shape)
    kv-library "${flags[@]}" >lines
}

# kv_peer_series PEER SHAPE THREADS KEYS BENCHMARKS
kv_peer_series() {
    local name ops seconds
    kv_library "$1" "$2" "$3" --num="$4" --benchmarks="$5" --writes=$(($4 / $3)) \
        --reads=$((200000 / $3))
    while read -r name ops seconds; do
        figure "$name" "$ops" "$seconds"
    done <lines
}

# kv_series_rows PREFIX SHAPE THREADS KEYS BENCHMARKS
kv_series_rows() {
    local prefix=$1 benchmark peer peers series name
    local -A targets=([fillseq]=1.1 [fillrandom]=1.3 [overwrite]=1.3 [readrandom]=2)
    shift
    for benchmark in ${4//,/ }; do
        series=("$1" "$2" "$3" "${4%%"$benchmark"*}$benchmark") peers=()
        for peer in ${KV_PEERS:-LevelDB RocksDB}; do
            peers+=("peer=$peer:kv_peer_series $peer ${series[*]}")
        done
        name=$benchmark
        [[ $1 == leveldb ]] || name=rocks-$benchmark
        row "$prefix.$name.t$2" figure="$benchmark" target="${targets[$benchmark]}" speed-only \
            needs="$kv_needs" ours="kv_ours_series ${series[*]}" "${peers[@]}"
    done
}

# kv_size TEST: sets the operations and keys of a short row.
kv_size() {
    case $1 in
    *sync) ops=$(sized 1000 20) keys=1000000 ;;
    *read*) ops=$(sized 300000 2000) keys=150000 ;;
    overwrite) ops=$(sized 120000 2000) keys=120000 ;;
    *) ops=$(sized 120000 2000) keys=1000000 ;;
    esac
}

kv_ours_test() {
    local ops keys amount
    kv_size "$1"
    amount=--writes=$ops
    [[ $1 != *read* ]] || amount=--time=$(sized 500ms 5ms)
    ktoll_result ktoll-kv "$1" --threads="$2" --num="$keys" "$amount"
}

kv_leveldb_test() {
    local ops keys benchmarks=$1 seconds
    kv_size "$1"
    [[ $1 == fill* ]] || benchmarks=load,$1
    kv_library LevelDB leveldb "$2" --num="$keys" --benchmarks="$benchmarks" \
        --writes=$((ops / $2)) --reads=$((ops / $2))
    read -r _ ops seconds < <(tail -n 1 lines)
    result "$ops" "$seconds"
}

kv_bare_log() {
    local ops seconds
    read -r ops seconds < <(kv-bare-log "$(sized 120000 2000)")
    result "$ops" "$seconds"
}

# These writes fit in one memtable, so no compaction is owed.
kv_rocksdb_test() {
    local ops keys name=${1#rocks-} flags
    kv_size "$1"
    flags=(--db=store --num="$keys" --compression_type=none --bloom_bits=10 --cache_size=8388608)
    case $name in
    readrandom)
        db_bench "${flags[@]}" --benchmarks=fillseq,flush --batch_size=1000 >/dev/null
        flags+=(--use_existing_db --benchmarks=readrandom --reads=$((ops / $2)))
        ;;
    fillsync) flags+=(--benchmarks=fillrandom --sync --writes=$((ops / $2))) ;;
    *) flags+=(--benchmarks="$name" --writes=$((ops / $2))) ;;
    esac
    db_bench "${flags[@]}" --threads="$2" >lines
    result "$ops" "$(awk -v ops="$ops" '$6 == "ops/sec" { print ops / $5 }' lines)"
}

kv_needs='leveldb/c.h:libleveldb-dev rocksdb/c.h:librocksdb-dev kv-library kv-bare-log'
for kv_threads in 1 2; do
    for kv_test in fillseq fillrandom overwrite fillsync readrandom; do
        kv_limit=()
        [[ $kv_threads != 1 || $kv_test == *sync || $kv_test == read* ]] ||
            kv_limit=(peer='bare write loop:kv_bare_log')
        row "kv.$kv_test.t$kv_threads" calls='writes:25% syncs:25%' needs="$kv_needs" \
            ours="kv_ours_test $kv_test $kv_threads" \
            peer="LevelDB:kv_leveldb_test $kv_test $kv_threads" "${kv_limit[@]}"
    done
    for kv_test in rocks-{fillseq,fillrandom,fillsync,readrandom}; do
        row "kv.$kv_test.t$kv_threads" calls='writes:25% syncs:25%' needs=db_bench:rocksdb-tools \
            ours="kv_ours_test $kv_test $kv_threads" \
            peer="RocksDB:kv_rocksdb_test $kv_test $kv_threads"
    done
    kv_series_rows kv.1M leveldb "$kv_threads" 1000000 fillseq,fillrandom,overwrite,readrandom
    kv_series_rows kv.1M rocksdb "$kv_threads" 1000000 fillseq,fillrandom,readrandom
done
# These take minutes a round, so they exist only when asked for by name.
if [[ ${ROWS:-} == *10M* ]]; then
    for kv_threads in 1 2; do
        kv_series_rows kv.10M leveldb "$kv_threads" 10000000 fillseq,readrandom
        kv_series_rows kv.10M leveldb "$kv_threads" 10000000 fillrandom,overwrite
    done
fi
