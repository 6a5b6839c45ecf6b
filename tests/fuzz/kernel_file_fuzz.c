/* Kernel images, modules and programs, as `boots vm` looks into them. */
#include "fuzz.h"
#include "harness/machine/elf_file.h"
#include "harness/machine/kernel_image.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *file = (const char *)data;
    struct kernel_image kernel = kernel_image_identify(file, size);
    FUZZ_REQUIRE(!kernel.release || memmem(file, size, kernel.release, strlen(kernel.release)));
    FUZZ_REQUIRE(!kernel.version || kernel.release);
    kernel_image_free(&kernel);

    char *field = elf_module_field(file, size, "depends");
    FUZZ_REQUIRE(!field || memmem(file, size, field, strlen(field)));
    free(field);
    char *found[] = {elf_interpreter(file, size), elf_family(file, size)};
    for (size_t i = 0; i < KT_LENGTH(found); i++) {
        FUZZ_REQUIRE(!found[i] || memmem(file, size, found[i], strlen(found[i])));
        free(found[i]);
    }
    return 0;
}
