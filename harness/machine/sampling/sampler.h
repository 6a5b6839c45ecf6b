/* Where a test's time goes on this machine. It answers a machine's `sample` call, in JSON, and no
 * answer holds an address.
 *
 * "do"    With                   Answer
 * open    "period_ns", "seconds" "open": whether it is; "limit": what is withheld, and the remedy
 * resume, pause
 * close   "windows"              A round's "sampled" member in results/README.md, with "functions"
 *                                as an object of hits by name; empty if hits were lost
 * lacks   "names"                "names": those that this kernel has no function for
 *
 * "seconds" is about how long it will be resumed. "windows" lists, in any order, the times by
 * kt_now_ns at which timed work began or ended. Only hits during that work count, and only those of
 * kernel threads and of what this process started while the sampler was resumed. */
#ifndef HARNESS_MACHINE_SAMPLING_SAMPLER_H
#define HARNESS_MACHINE_SAMPLING_SAMPLER_H

#include "recorder.h"
#include "symbols.h"

#include <ktoll/json.h>

/* The function of a hit that no symbol covers. */
#define SAMPLER_GENERATED_CODE "(generated code)"

/* Set the first member. */
struct sampler {
    const struct recorder_kernel *kernel;
    struct recorder *recorder;
    struct symbols symbols;
};

KT_ALLOCATES struct kt_json *sampler_answer(struct sampler *sampler, const struct kt_json *request);
void sampler_free(struct sampler *sampler);

#endif
