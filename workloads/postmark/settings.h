/* What defines a run, whether it comes from options or from a command file. */
#ifndef POSTMARK_SETTINGS_H
#define POSTMARK_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PM_MAX_FILES UINT64_C(100000000)
#define PM_MAX_TRANSACTIONS UINT64_C(1000000000000)
#define PM_MAX_FILE_BYTES (UINT64_C(1) << 40)
#define PM_MAX_BLOCK_BYTES (UINT64_C(64) << 20)
#define PM_MAX_SUBDIRECTORIES UINT64_C(1000000)
#define PM_MAX_WEIGHT UINT64_C(1000000)

enum { PM_MAX_LOCATIONS = 32, PM_BIAS_SCALE = 10, PM_STEP_OFF = -1 };

/* Receives a share of the new files in proportion to its weight. */
struct pm_location {
    const char *path; /* borrowed */
    uint64_t weight;
};

struct pm_settings {
    uint64_t files, transactions, seed;
    uint64_t min_size_bytes, max_size_bytes, read_block_bytes, write_block_bytes;
    uint64_t subdirectories; /* in each location; 0 and 1 both mean none */
    /* Chances in PM_BIAS_SCALE of a read and of a create; PM_STEP_OFF leaves that step out. */
    int read_bias, create_bias;
    bool buffering;
    struct pm_location locations[PM_MAX_LOCATIONS];
    size_t location_count;
};

#endif
