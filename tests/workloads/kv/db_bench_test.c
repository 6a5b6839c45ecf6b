/* db_bench's command line and result lines. */
#include "tests/support/test.h"

#include <regex.h>
#include <signal.h>
#include <stdlib.h>

#define STORE "--db=\"$T/store\""
#define NUMBER " *[0-9]+\\.[0-9]+"

static const char *bench(const char *flags)
{
    struct test_output output = test_shell("ktoll-kv %s", flags);
    assert_status(output, 0);
    return output.out;
}

static void assert_line(const char *text, const char *pattern)
{
    regex_t compiled;
    ck_assert_int_eq(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    ck_assert_msg(regexec(&compiled, text, 0, NULL, 0) == 0, "no /%s/ in: %.2000s", pattern, text);
    regfree(&compiled);
}

static void assert_refused(const char *flags, int status, const char *why)
{
    struct test_output output = test_shell("ktoll-kv %s", flags);
    assert_status(output, status);
    assert_contains(output.err, why);
    assert_lacks(output.out, "micros/op");
}

TEST(prints_leveldbs_lines)
{
    const char *out = bench("--benchmarks=fillseq,readrandom,readmissing,readseq,deleteseq,readhot,"
                            "fillsync,compact,stats, --num=3000 --reads=5000 --threads=2 "
                            "--value_size=50 --use_existing_db=0 --histogram=0 --cache_size=-1 "
                            "--compression_ratio=0.25 --write_buffer_size=65536 --bloom_bits=10");
    assert_line(out, "^Entries:    3000$");
    assert_line(out, "^fillseq      : " NUMBER " micros/op;" NUMBER " MB/s$");
    assert_line(out, "^  write amplification" NUMBER ", stalled" NUMBER " ms, compaction owed");
    assert_line(out, "^readrandom   : " NUMBER " micros/op; \\(10000 of 10000 found\\)$");
    assert_line(out, "^readmissing  : .*\\(0 of 10000 found\\)$");
    assert_line(out, "^readseq      : " NUMBER " micros/op;" NUMBER " MB/s$");
    assert_line(out, "^readhot      : .*\\(0 of 10000 found\\)$");
    assert_line(out, "^fillsync     : .* MB/s \\(6 ops\\)$");
    assert_line(out, "^compact      : " NUMBER " micros/op;$");
    assert_line(out, "^  2 +1 +0.0$");
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "");
}

TEST(prints_rocksdbs_lines_for_its_flags)
{
    const char *out = bench("--benchmarks=fillseq,readrandom,readseq -compression_type none "
                            "--threads 2 --duration 0.05 --num 2000 --reads 9999");
    assert_line(out, "^fillseq      : " NUMBER " micros/op [0-9]+ ops/sec" NUMBER
                     " seconds 4000 operations;" NUMBER " MB/s$");
    assert_line(out, "^readrandom   : .* (0\\.0[5-9]|0\\.[1-9]|[1-9])[0-9.]* seconds .* found\\)$");
    assert_line(out, "^readseq      : .* 4000 operations;");
}

TEST(the_figures_of_a_line_agree)
{
    const char *out = bench("--style=rocksdb --benchmarks=fillrandom --num=5000 --threads=3");
    char *rest;
    double micros = strtod(strchr(strstr(out, "fillrandom"), ':') + 1, &rest);
    double rate = strtod(rest + strlen(" micros/op"), &rest);
    ck_assert_double_eq_tol(micros * rate / 1e6, 3, 0.01);
    ck_assert_double_eq_tol(strtod(strchr(rest, ';') + 1, NULL), rate * 116 / (1 << 20), 0.06);
}

TEST(reads_choose_other_keys_than_the_fill_did)
{
    /* Writing n random keys of n leaves 1 - 1/e of them present. */
    const char *out = bench("--benchmarks=fillrandom,readrandom --num=20000");
    ck_assert_double_eq_tol(strtod(strrchr(out, '(') + 1, NULL) / 20000, 0.632, 0.02);
}

TEST(a_fill_starts_afresh_and_an_overwrite_does_not)
{
    assert_line(bench("--benchmarks=fillseq,fillsync,readseq --num=1000 --writes=5"),
                "^readseq .* 1 operations");
    assert_line(bench("--benchmarks=fillseq,overwrite,readwhilewriting --num=1000"),
                "\\(1000 of 1000 found\\)");
}

TEST(prints_a_histogram_on_request)
{
    const char *out = bench("--benchmarks=fillseq --num=1000 --threads=2 --histogram=1");
    assert_line(out, "^Microseconds per op:\nCount: 2000  Average:" NUMBER "  StdDev:" NUMBER "$");
    assert_line(out, "^Min:" NUMBER "  Median:" NUMBER "  Max:" NUMBER "$");
    assert_line(out, "^Percentiles: P50:" NUMBER " P75:" NUMBER " P99:");
    assert_line(out, "^\\[.*\\) .* 100\\.000% #*$");
}

TEST_EACH(a_kept_store_serves_a_later_process_in_either_style, 2)
{
    bench(row ? "--benchmarks=fillseq --num=2000 --style=rocksdb " STORE
              : "--benchmarks=fillseq --num=2000 --value_size=10 " STORE);
    const char *out = bench(
        row ? "--benchmarks=fillseq,overwrite,readrandom --num=1500 --use_existing_db=1 " STORE
            : "--benchmarks=fillseq,overwrite,readrandom --num=1500 --use_existing_db "
              "--style=rocksdb " STORE);
    assert_line(out, "^fillseq      : skipped \\(--use_existing_db is true\\)$");
    assert_line(out, "\\(1500 of 1500 found\\)");

    struct test_output emptied = test_shell("ktoll-kv --benchmarks=readrandom --num=100 " STORE);
    assert_contains(emptied.out, "(0 of 100 found)");
    assert_contains(emptied.err, "empty store");
}

TEST(refuses_a_directory_that_it_did_not_create)
{
    test_write("CURRENT", "MANIFEST-000002\n");
    assert_refused("--benchmarks=fillseq --num=10 --db=\"$T\"", 1, "ktoll did not create it");
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "CURRENT\n");
    assert_refused("--benchmarks=readrandom --use_existing_db=1 " STORE, 1, "No such file");
}

TEST(a_second_run_keeps_a_users_log_in_the_store)
{
    bench("--benchmarks=fillseq --num=10 " STORE);
    const char *log = test_write("store/20261229.log", "mine\n");
    bench("--benchmarks=fillseq --num=10 " STORE);
    ck_assert_str_eq(test_read(log), "mine\n");
}

TEST(refuses_a_second_process_and_recovers_after_sigkill)
{
    bench("--benchmarks=fillseq --num=1000 " STORE);
    pid_t first = test_start("ktoll-kv --benchmarks=overwrite --num=1000 --duration=100 "
                             "--use_existing_db --write_buffer_size=65536 " STORE " >\"$T/out\"");
    test_eventually("grep -q Entries \"$T/out\"");
    assert_refused("--benchmarks=fillseq --num=10 " STORE, 1, "in use by another process");
    kill(first, SIGKILL);
    test_wait(first);
    test_eventually("ktoll-kv --benchmarks=readrandom --num=1000 --use_existing_db " STORE
                    " | grep -q '(1000 of 1000 found)'");
}

TEST(damage_is_an_error_and_not_a_result)
{
    bench("--benchmarks=fillseq,flush --num=1000 " STORE);
    assert_status(test_shell("printf damage | dd of=\"$(ls \"$T\"/store/*.table)\" bs=1 seek=9000 "
                             "conv=notrunc"),
                  0);
    assert_refused("--benchmarks=readseq --num=1000 --use_existing_db " STORE, 1,
                   ".table is damaged");
}

TEST(a_failed_write_is_an_error_and_not_a_result)
{
    struct test_output output = test_shell("ulimit -f 64; ktoll-kv --benchmarks=fillseq");
    assert_status(output, 1);
    assert_contains(output.err, "File too large");
    assert_lacks(output.out, "micros/op");
}

TEST(bad_usage_is_named_and_empties_nothing)
{
    bench("--benchmarks=fillseq --num=100 " STORE);
    assert_refused("--benchmarks=fillseq,readrandon " STORE, 2, "did you mean 'readrandom'");
    assert_refused("--benchmarks=, " STORE, 2, "names nothing");
    assert_refused("--benchmark=fillseq " STORE, 2, "did you mean '--benchmarks'");
    assert_refused("--num=0 " STORE, 2, "--num");
    assert_refused("--reads=1.5 " STORE, 2, "--reads");
    assert_refused("--bloom_bits=65 " STORE, 2, "bloom-bits");
    assert_refused("--cache_size=lots " STORE, 2, "cache-size");
    assert_refused("--benchmarks=fillsync --disable_wal " STORE, 2, "cannot be synced");
    assert_refused("--num=50 --batch_size=100 " STORE, 2, "less to write than one batch");
    assert_refused("--batch_size=1000 --value_size=1M " STORE, 2, "limit of 64 MiB");
    assert_refused("--key_size=1 --num=257 " STORE, 2, "do not fit");
    assert_refused("--key_size=8 --style=leveldb " STORE, 2, "at least 16");
    assert_refused("--num", 2, "needs a value");
    assert_refused("--use_existing_db=1", 2, "needs --db");
    assert_line(bench("db-bench --benchmarks=readrandom --num=100 --use_existing_db " STORE),
                "\\(100 of 100 found\\)");
}

TEST(one_message_names_every_flag_that_would_change_the_work)
{
    struct test_output output =
        test_shell("ktoll-kv --benchmarks=fillseq --num_levels=7 --compaction_style 1 --statistics "
                   "--noverify_checksum --row_cache_size 100 --valeu_size=3 --nonum $(seq -f "
                   "--a_long_name_%%g=1 60)");
    assert_status(output, 2);
    assert_contains(output.err,
                    "  --compaction_style=1 (ktoll has 0)\n  --statistics=1 (ktoll has 0)\n"
                    "  --verify_checksum=0 (ktoll has 1)\n  --row_cache_size\n"
                    "  --valeu_size; did you mean '--value_size'?\n  --nonum");
    assert_contains(output.err, "--a_long_name_60\n");
    assert_lacks(output.err, "num_levels");
    ck_assert_str_eq(output.out, "");
}

TEST(a_flag_that_states_what_ktoll_does_chooses_rocksdbs_style)
{
    assert_contains(bench("--benchmarks=fillseq --num=9 --nostatistics -open_files -1"),
                    "RocksDB style");
    assert_contains(bench("--style=leveldb --benchmarks=fillseq --num=9 --use_fsync=False"),
                    "LevelDB style");
    assert_contains(bench("--benchmarks=fillseq --num=9 --reuse_logs=0 --no-settle"),
                    "LevelDB style");
}

TEST(deletes_follow_their_own_count)
{
    const char *flags = "--benchmarks=fillseq,deleteseq --num=300 --writes=10";
    assert_line(bench(flags), "^deleteseq .* 300 operations");
    assert_line(bench("--benchmarks=fillseq,deleterandom --num=300 --deletes=7"),
                "^deleterandom .* 7 operations");
}

TEST(without_the_log_nothing_is_logged_and_a_kept_store_is_whole)
{
    assert_line(bench("--benchmarks=fillseq --num=500 --disable_wal " STORE),
                "write amplification 0.00");
    assert_line(bench("--benchmarks=readrandom --num=500 --use_existing_db " STORE),
                "\\(500 of 500 found\\)");
}

TEST(a_batch_is_one_record_of_the_log)
{
    /* 28 bytes for each of 3 records and the seal, and 6 + 24 + 10 for each put. */
    bench("--benchmarks=fillseq --num=30 --batch_size=10 --key_size=24 --value_size=10 " STORE);
    ck_assert_str_eq(test_shell("cat \"$T\"/store/*.log | wc -c").out, "1312\n");
}

TEST(target_file_size_base_cuts_the_tables)
{
    assert_line(
        bench("--benchmarks=fillseq,compact,levelstats --num=9000 --target_file_size_base=131072"),
        "^  1 +8 ");
}

TEST(timed_batches_and_racing_updates_pass_their_checks)
{
    const char *out =
        bench("--benchmarks=fillrandom,updaterandom,readrandomwriterandom,deleterandom,seekrandom "
              "--num=50 --threads=3 --batch_size=10 --seek_nexts=60 --duration=0.02 "
              "--write_buffer_size=65536");
    assert_line(out, "^fillrandom .* [0-9]+0 operations");
}
