/* One operation is an LPUSH and its reply. The work is fixed, since the list grows with it. */
#include "client/bench.h"

KT_TEST(lpush_test) = {
    .name = "lpush",
    .summary = "pipelined LPUSHes onto a growing list",
    .operation = "one LPUSH and its checked reply",
    .stands_for = "Redis: LPUSH. The same 50 connections from one thread, batches of 32 and values "
                  "of 3 bytes on one list. The list starts empty and is read back afterwards, and "
                  "the full profile makes twenty times the original's million requests.",
    .revision = 1,
    .flags = KT_FIXED_WORK | KT_MUST_TEAR_DOWN,
    .steps = 250,
    .step_multiple = 8000,
    .options = resp_list_options,
    .defaults = "keys=1 requests=2M",
    .quick = "requests=800k",
    .full = "requests=20M placement=free",
    .metrics = resp_write_metrics,
    .setup = resp_setup_pushes,
    RESP_TEST_HOOKS,
};
