/* Any bytes as a store's write-ahead log. */
#include "fuzz.h"
#include "lsm_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool repair;
    struct disk *disk = fuzz_lsm_disk();
    struct kt_short_text name = lsm_file_name(FUZZ_LSM_LOG, LSM_LOG);
    disk_put(disk, name.text, fuzz_lsm_file(data, size, &repair));
    if (repair)
        fuzz_lsm_repair_records(disk_contents(disk, name.text), FUZZ_LSM_LOG);
    fuzz_lsm_exercise(disk, size % 2, true);
    return 0;
}
