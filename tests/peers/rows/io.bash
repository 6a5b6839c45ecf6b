# fio, with its latency statistics off as in the published runs, while ktoll keeps its own. Both
# sides run on one CPU, helper threads included, on a file that is written in full first.

io_time() {
    sized 250ms 20ms
}

# io_ours TEST FILE_SIZE OPTION...
io_ours() {
    local test=$1 size=$2
    shift 2
    ktoll_result taskset -c "$CPU1" ktoll-io "$test" --file-size "$size" --time "$(io_time)" \
        --warmup 0 "$@"
}

# io_fio FILE_SIZE BLOCK_SIZE OPTION...: a file that fio lays out itself never starts cached. Its
# buffers are mapped, so that they start on a page as ktoll's do.
io_fio() {
    local size=$1 block=$2 operations milliseconds
    shift 2
    dd if=/dev/urandom of=data bs="$block" count="$size" iflag=count_bytes,fullblock conv=fsync
    taskset -c "$CPU1" fio --output-format=json --output=fio.json --eta=never --name=peer --thread \
        --filename=data --size="$size" --bs="$block" --time_based --runtime="$(io_time)" \
        --gtod_reduce=1 --disk_util=0 --iomem=mmap "$@"
    read -r operations milliseconds < <(jq -r '.jobs[0] | [.read, .write] |
        "\(map(.total_ios) | add) \(map(.runtime) | max)"' fio.json)
    result "$operations" "$(calculate "$milliseconds / 1000")"
}

# io_row ID OURS FIO [CALLS]
io_row() {
    row "io.$1" target=0.95 ceiling=1.2 calls="${4:-total:15%}" call-runs=4 needs=fio:fio \
        ours="io_ours $2" peer="fio:io_fio $3"
}

io_row randwrite-aio 'randwrite-aio 32M' \
    '32M 4K --ioengine=posixaio --rw=randwrite --iodepth=64 --end_fsync=1'
# Newer versions of fio make plain reads by default; 3.18 made vectored ones.
io_row seqread-uring 'seqread-uring 64M --depth 8' \
    '64M 2M --ioengine=io_uring --nonvectored=0 --rw=read --iodepth=8' io_uring_enter:15%
io_row randread 'randread 32M' '32M 4K --ioengine=psync --rw=randread --invalidate=0'
# fio's main thread makes calls every 10 ms, which on a slow disk are many for each operation. This
# row and seqread-uring's therefore compare only the job's own calls.
io_row fsync 'fsync 16M' '16M 4K --ioengine=psync --rw=write --fdatasync=1 --invalidate=0' \
    'writes:15% syncs:15%'
# No test defaults to the fourth engine, or to direct I/O.
io_row libaio-direct 'randread 16M --engine libaio --direct --depth 16' \
    '16M 4K --ioengine=libaio --direct=1 --rw=randread --iodepth=16'
