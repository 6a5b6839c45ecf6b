/* One operation is a SET or a GET, sent on its own, and its reply. */
#include "client/bench.h"

enum { LARGEST_SHARE = 1000000 };

static const struct kt_option options[] = {
    {"", .type = KT_OPTION_TABLE, .table = resp_string_options},
    {"ratio", KT_TEXT(struct resp_bench, ratio), .preset = "1:10", .value_name = "SETS:GETS",
     .help = "each thread sends this many SETs, then this many GETs, and so on"},
    {0},
};

static bool parse_share(struct resp_bytes text, int64_t *share)
{
    return resp_parse_integer(text, share) && *share >= 0 && *share <= LARGEST_SHARE;
}

static int setup(struct kt_run *run)
{
    const char *ratio = ((const struct resp_bench *)run->state)->ratio, *colon = strchr(ratio, ':');
    int64_t sets, gets;
    if (!colon || !parse_share((struct resp_bytes){ratio, (size_t)(colon - ratio)}, &sets) ||
        !parse_share(resp_text(colon + 1), &gets) || sets + gets == 0)
        return kt_usage(run->error,
                        "--ratio takes SETS:GETS such as 1:10, each at most %d and not both 0, "
                        "not '%s'",
                        LARGEST_SHARE, ratio);
    return resp_setup_strings(run, (uint64_t)sets, (uint64_t)gets);
}

KT_TEST(mixed_test) = {
    .name = "mixed",
    .summary = "one SET to ten GETs, unpipelined, on a threaded server",
    .operation = "one SET or GET and its checked reply",
    .stands_for = "KeyDB 6.0.16 (with memtier_benchmark). The same 50 connections for each thread, "
                  "one request at a time, ratio and values of 32 bytes. The keys are stored first "
                  "and each thread draws its own, where most of the original's GETs miss. Only the "
                  "full profile has its 10 million keys, 4 server threads and a client thread for "
                  "each CPU.",
    .revision = 1,
    .flags = KT_MUST_TEAR_DOWN,
    .shortest_slice_ns = 5 * KT_MILLISECOND,
    .options = options,
    .defaults = "pipeline=1 value-size=32 keys=100k threads=2 server-threads=2",
    .full = "keys=10M threads=cpus server-threads=4 placement=free time=60s",
    .metrics = resp_lookup_metrics,
    .setup = setup,
    RESP_TEST_HOOKS,
};
