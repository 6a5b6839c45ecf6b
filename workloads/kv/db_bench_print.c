/* db_bench's output. Scripts parse these lines, so they keep its layout, in which MB means MiB. */
#include "db_bench.h"

#include <inttypes.h>
#include <ktoll/version.h>
#include <math.h>
#include <string.h>

#define MIB 1048576.0

static const char rule[] = "------------------------------------------------";

void db_bench_print_header(const struct db_bench_settings *settings)
{
    const struct kv_settings *store = &settings->store;
    double entries = (double)store->key_count, value_bytes = (double)store->value_bytes;
    double key_bytes = (double)settings->key_bytes;
    double packed_bytes = value_bytes * (store->compression ? store->compression_ratio : 1);
    printf("ktoll:      version %s, %s style\n", KT_VERSION,
           settings->style == DB_BENCH_ROCKSDB ? "RocksDB" : "LevelDB");
    printf("Keys:       %.0f bytes each\n", key_bytes);
    printf("Values:     %.0f bytes each (%.0f bytes after compression)\n", value_bytes,
           packed_bytes);
    printf("Entries:    %.0f\n", entries);
    printf("RawSize:    %.1f MB (estimated)\n", entries * (key_bytes + value_bytes) / MIB);
    printf("FileSize:   %.1f MB (estimated)\n", entries * (key_bytes + packed_bytes) / MIB);
    printf("Compression: %s\n%s\n", store->compression ? "LZ4" : "none", rule);
}

/* NaN for one that was not reported. */
static double metric(const struct kt_test *test, const struct kt_outcome *outcome, const char *name)
{
    for (size_t i = 0; test && test->metrics[i].name; i++)
        if (strcmp(test->metrics[i].name, name) == 0)
            return outcome->values[i];
    return NAN;
}

static double microseconds_at(const struct kt_histogram *latency, double fraction)
{
    return kt_histogram_quantile(latency, fraction) / 1e3;
}

static double standard_deviation_ns(const struct kt_histogram *latency)
{
    double mean = kt_histogram_mean(latency), squares = 0;
    for (size_t i = 0; i + 1 < KT_HISTOGRAM_BUCKETS; i++) {
        double middle =
            ((double)kt_histogram_bucket_start(i) + (double)kt_histogram_bucket_start(i + 1) - 1) /
            2;
        squares += (double)latency->buckets[i] * (middle - mean) * (middle - mean);
    }
    return sqrt(squares / (double)latency->count);
}

/* One row for each power of two nanoseconds that has samples. */
static void print_histogram_rows(const struct kt_histogram *latency)
{
    uint64_t counts[64] = {0}, so_far = 0;
    for (size_t i = 0; i < KT_HISTOGRAM_BUCKETS; i++)
        counts[63 - __builtin_clzll(kt_histogram_bucket_start(i) | 1)] += latency->buckets[i];
    for (int power = 0; power < 64; power++) {
        if (!counts[power])
            continue;
        so_far += counts[power];
        double share = (double)counts[power] / (double)latency->count;
        printf("[ %10.3f, %10.3f ) %8" PRIu64 " %7.3f%% %7.3f%% %.*s\n",
               power ? ldexp(1e-3, power) : 0, ldexp(2e-3, power), counts[power], 100 * share,
               100 * (double)so_far / (double)latency->count, (int)lround(20 * share),
               "####################");
    }
}

static void print_histogram(const struct kt_histogram *latency, const char *unit)
{
    printf("Microseconds per %s:\n", unit);
    printf("Count: %" PRIu64 "  Average: %.4f  StdDev: %.2f\n", latency->count,
           kt_histogram_mean(latency) / 1e3, standard_deviation_ns(latency) / 1e3);
    printf("Min: %.4f  Median: %.4f  Max: %.4f\n", (double)latency->min / 1e3,
           microseconds_at(latency, 0.5), (double)latency->max / 1e3);
    printf("Percentiles: P50: %.2f P75: %.2f P99: %.2f P99.9: %.2f P99.99: %.2f\n%s\n",
           microseconds_at(latency, 0.5), microseconds_at(latency, 0.75),
           microseconds_at(latency, 0.99), microseconds_at(latency, 0.999),
           microseconds_at(latency, 0.9999), rule);
    print_histogram_rows(latency);
    putchar('\n');
}

static void print_counts(const struct kv_plan *plan, struct kv_tally tally)
{
    if (plan->operate == kv_update)
        printf(" ( updates:%" PRIu64 " found:%" PRIu64 ")", tally.writes, tally.found);
    else if (plan->operate == kv_get_or_put)
        printf(" ( reads:%" PRIu64 " writes:%" PRIu64 " total:%" PRIu64 " found:%" PRIu64 ")",
               tally.reads, tally.writes, tally.reads + tally.writes, tally.found);
    else if (tally.reads && plan->operate != kv_step)
        printf(" (%" PRIu64 " of %" PRIu64 " found)", tally.found, tally.reads);
    else if (plan->sync)
        printf(" (%" PRIu64 " ops)", tally.writes);
}

/* What RocksDB's histograms call an operation. */
static const char *operation_name(const struct kv_plan *plan)
{
    return plan->operate == kv_get_or_put ? "op"
           : plan->operate == kv_seek     ? "seek"
           : plan->operate == kv_update   ? "update"
           : plan->operate == kv_delete   ? "delete"
           : plan->writes                 ? "write"
                                          : "read";
}

void db_bench_print_result(const struct db_bench_settings *settings,
                           const struct db_bench_benchmark *benchmark, const struct kt_test *test,
                           const struct kt_outcome *outcome, struct kv_tally tally)
{
    const struct kv_plan *plan = &benchmark->plan;
    bool rocksdb = settings->style == DB_BENCH_ROCKSDB;
    double ops = (double)outcome->ops, seconds = (double)outcome->elapsed_ns / 1e9;
    printf("%-12s : %11.3f micros/op", benchmark->name,
           test ? metric(test, outcome, "time") : seconds * 1e6);
    if (rocksdb)
        printf(" %.0f ops/sec %.3f seconds %.0f operations", ops / seconds, seconds, ops);
    putchar(';');
    if (plan->operate == kv_put || plan->operate == kv_step || plan->operate == kv_update ||
        (rocksdb && plan->operate == kv_get) || (plan->operate == kv_seek && outcome->bytes))
        printf(" %6.1f MB/s", (double)outcome->bytes / MIB / seconds);
    print_counts(plan, tally);
    putchar('\n');
    if (isfinite(metric(test, outcome, "write-amplification")))
        printf("  write amplification %.2f, stalled %.1f ms, compaction owed at the last write "
               "%.1f MB\n",
               metric(test, outcome, "write-amplification"), metric(test, outcome, "stall"),
               metric(test, outcome, "compaction-owed"));
    if (outcome->latency.count)
        print_histogram(&outcome->latency, rocksdb ? operation_name(plan) : "op");
}

int db_bench_print_levels(struct kv_store *store, struct kt_error *error)
{
    struct kt_lsm_statistics now = kt_lsm_statistics(store->engine);
    (void)error;
    printf("Level  Files Size(MB)\n%.21s\n", rule);
    for (unsigned level = 0; level < KT_LSM_LEVELS; level++)
        if (now.level_tables[level])
            printf("%3u %8" PRIu64 " %8.1f\n", level, now.level_tables[level],
                   (double)now.level_bytes[level] / MIB);
    printf("%" PRIu64 " flushes, %" PRIu64 " compactions and %" PRIu64
           " moves wrote %.1f MB; %.1f MB is owed\n",
           now.flushes, now.compactions, now.moves, (double)now.table_bytes_written / MIB,
           (double)now.owed_bytes / MIB);
    return 0;
}
