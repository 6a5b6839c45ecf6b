/* Kernel images, modules and programs, as `boots vm` looks into them. */
#include "fuzz.h"
#include "harness/boots/elf_file.h"
#include "harness/boots/kernel_image.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *file = (const char *)data;
    struct boots_kernel kernel = boots_kernel_identify(file, size);
    FUZZ_REQUIRE(!kernel.release || memmem(file, size, kernel.release, strlen(kernel.release)));
    FUZZ_REQUIRE(!kernel.version || kernel.release);
    boots_kernel_free(&kernel);

    char *field = boots_module_field(file, size, "depends");
    FUZZ_REQUIRE(!field || memmem(file, size, field, strlen(field)));
    free(field);
    FUZZ_REQUIRE(!boots_elf_is_static(file, size) || memcmp(file, "\177ELF", 4) == 0);
    return 0;
}
