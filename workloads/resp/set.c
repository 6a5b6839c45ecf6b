/* One operation is a SET that replaces a stored value, and its reply. */
#include "client/bench.h"

static int setup(struct kt_run *run)
{
    return resp_setup_strings(run, 1, 0);
}

KT_TEST(set_test) = {
    .name = "set",
    .summary = "pipelined SETs over loopback TCP",
    .operation = "one SET and its checked reply",
    .stands_for = "redis-benchmark's SET, which the published results leave out, with the settings "
                  "of Redis: GET. Every key that was set is read back afterwards.",
    .revision = 1,
    .flags = KT_MUST_TEAR_DOWN,
    .options = resp_string_options,
    .full = "placement=free",
    .metrics = resp_write_metrics,
    .setup = setup,
    RESP_TEST_HOOKS,
};
