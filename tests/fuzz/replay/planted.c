/* A target with a planted fault, to show that replaying finds one: it trusts a closing bracket. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size && data[0] == '[')
        FUZZ_REQUIRE(memchr(data, ']', size));
    return 0;
}
