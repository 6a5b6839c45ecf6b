/* Command lines of the usual kinds do as many operations as in RocksDB's own db_bench. */
#include "tests/support/test.h"

static const struct {
    const char *flags, *counts;
} lines[] = {
    {"--benchmarks=fillseq --num=2000 --key_size=16 --value_size=100 --disable_wal=0 --sync=0 "
     "--compression_type=none --threads=1",
     "fillseq 2000\n"},
    {"--benchmarks=fillrandom,compact --num=2050 --disable_wal=1 --batch_size=100 --key_size=20 "
     "--value_size=400 --block_size=8192 --write_buffer_size=134217728 "
     "--target_file_size_base=134217728 --max_bytes_for_level_base=1073741824",
     "fillrandom 2000\ncompact 1\n"},
    {"--benchmarks=fillseq,readrandom,readseq --num=1000 --reads=1500 --threads=2 --bloom_bits=10 "
     "--cache_size=17179869184 --open_files=-1 --verify_checksum=1 --mmap_read=0 --statistics=0",
     "fillseq 2000\nreadrandom 3000\nreadseq 2000\n"},
    {"--benchmarks=fillseq,overwrite,readseq --num=1000 --writes=1500 --max_write_buffer_number=2 "
     "--level0_file_num_compaction_trigger=4 --level0_stop_writes_trigger=12 --num_levels=7 "
     "--max_background_jobs=2 --max_bytes_for_level_multiplier=10 --reads=9999",
     "fillseq 1500\noverwrite 1500\nreadseq 1500\n"},
    {"--benchmarks=fillseq,flush,seekrandom --num=1000 --seek_nexts=10 --key_size=8 --nohistogram "
     "--nouse_direct_reads --mmap_read",
     "fillseq 1000\nseekrandom 1000\n"},
    {"--benchmarks=fillseq,updaterandom --num=1000 --writes=700 --reads=900 --threads=2 --seed=42 "
     "--compression_type=snappy --compression_ratio=0.5",
     "fillseq 1400\nupdaterandom 1800\n"},
    {"--benchmarks=fillseq,readrandomwriterandom --num=1050 --readwritepercent=80 --histogram=1",
     "fillseq 1050\nreadrandomwriterandom 1050 reads:850 writes:200\n"},
    {"--benchmarks=fillseq,deleteseq,readseq,deleterandom -num 1000 -deletes 250 -batch_size 20",
     "fillseq 1000\ndeleteseq 240\nreadseq 760\ndeleterandom 240\n"},
    {"--benchmarks=fillbatch,readwhilewriting,readmissing --num=2500 --reads=500 --threads=2 "
     "--benchmark_write_rate_limit=0 --allow_concurrent_memtable_write=false",
     "fillbatch 4000\nreadwhilewriting 1000\nreadmissing 1000\n"},
    {"--benchmarks=fillsync,fillrandom --num=2000 --writes=20 --sync=true --use_fsync=false "
     "--use_existing_db=0 --key_size=48",
     "fillsync 20\nfillrandom 20\n"},
};

static const char *counts_of(const char *program, const char *flags)
{
    struct test_output output =
        test_shell("%s %s --db=\"$T/%s\" >\"$T/out\" && sed -nE '/^flush/d; s/^([a-z]+) *:.* "
                   "([0-9]+) operations;"
                   "( \\((( reads:[0-9]+ writes:[0-9]+)))?.*/\\1 \\2\\4/p' \"$T/out\"",
                   program, flags, program);
    assert_status(output, 0);
    return output.out;
}

TEST_EACH(ktoll_does_these_counts, KT_LENGTH(lines))
{
    ck_assert_str_eq(counts_of("ktoll-kv", lines[row].flags), lines[row].counts);
}

TEST(rocksdb_does_the_same)
{
    if (test_shell("command -v db_bench").status != 0) {
        test_cannot_run("rocksdb-tools is not installed");
        return;
    }
    for (size_t i = 0; i < KT_LENGTH(lines); i++)
        ck_assert_str_eq(counts_of("db_bench", lines[i].flags), lines[i].counts);
}
