/* One operation is an LPOP that finds an element, and its reply. The work is fixed, since set-up
 * stores one element for each request. */
#include "client/bench.h"

KT_TEST(lpop_test) = {
    .name = "lpop",
    .summary = "pipelined LPOPs that empty a list",
    .operation = "one LPOP and its checked reply",
    .stands_for = "Redis: LPOP. The same 50 connections from one thread, batches of 32 and values "
                  "of 3 bytes on one list. Every pop finds an element, where the original's depend "
                  "on what earlier runs left, and the full profile makes twenty times its million "
                  "requests.",
    .revision = 1,
    .flags = KT_FIXED_WORK | KT_MUST_TEAR_DOWN,
    .steps = 250,
    .step_multiple = 8000,
    .options = resp_list_options,
    .defaults = "keys=1 requests=2M",
    .quick = "requests=800k",
    .full = "requests=20M placement=free",
    .metrics = resp_lookup_metrics,
    .setup = resp_setup_pops,
    RESP_TEST_HOOKS,
};
