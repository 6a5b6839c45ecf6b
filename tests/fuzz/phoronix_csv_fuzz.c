/* Phoronix's CSV export. Files are recognised by content, so the seeds choose the loader. */
#include "result_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_result_file(data, size);
    return 0;
}
