/* One operation is a GET of a stored key, and its reply, compared with the key's value. */
#include "client/bench.h"

static int setup(struct kt_run *run)
{
    return resp_setup_strings(run, 0, 1);
}

KT_TEST(get_test) = {
    .name = "get",
    .summary = "pipelined GETs over loopback TCP",
    .operation = "one GET and its checked reply",
    .stands_for = "Redis: GET. The same 50 connections from one thread, batches of 32, keys of 16 "
                  "bytes and values of 3, against a server with one event loop. The keys are "
                  "stored first, where the original asks for one absent key, and it runs for a set "
                  "time instead of a set count.",
    .revision = 1,
    .flags = KT_MUST_TEAR_DOWN,
    .options = resp_string_options,
    .full = "placement=free",
    .metrics = resp_lookup_metrics,
    .setup = setup,
    RESP_TEST_HOOKS,
};
