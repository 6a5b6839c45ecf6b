/* Any bytes as a store's manifest. */
#include "fuzz.h"
#include "lsm_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool repair;
    struct disk *disk = fuzz_lsm_disk();
    disk_put(disk, LSM_MANIFEST, fuzz_lsm_file(data, size, &repair));
    if (repair)
        fuzz_lsm_repair_records(disk_contents(disk, LSM_MANIFEST), 0);
    fuzz_lsm_exercise(disk, size % 2, true);
    return 0;
}
