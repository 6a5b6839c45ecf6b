/* The reader of /proc/config.gz stays within its input and its limit. */
#include "fuzz.h"
#include "harness/host/gunzip.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { LIMIT_BYTES = 20000 };
    char *text = host_gunzip(data, size, LIMIT_BYTES);
    FUZZ_REQUIRE(!text || strlen(text) <= LIMIT_BYTES);
    free(text);
    return 0;
}
