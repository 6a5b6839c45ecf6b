#include "kernel_image.h"

#include <ctype.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>

#define MAX_IMAGE_BYTES ((size_t)1 << 30)
#define BANNER "Linux version "

/* Offsets in the x86 boot protocol's header. */
enum { SETUP_START = 0x200, SETUP_MAGIC = 0x202, SETUP_VERSION_POINTER = 0x20e };
enum { MAX_BANNER_BYTES = 1024 };

/* "RELEASE (builder) (compiler) #1 SMP DATE". Some images also hold a draft without the number. */
static void read_banner(struct boots_kernel *kernel, const char *text, size_t room_bytes)
{
    size_t length = 0;
    while (length < room_bytes && length < MAX_BANNER_BYTES && isprint((unsigned char)text[length]))
        length++;
    if (!length || !isdigit((unsigned char)*text))
        return;
    char *banner = kt_copy_bytes(text, length);
    char *version = strstr(banner, ") #");
    free(kernel->release);
    kernel->release = kt_copy_bytes(banner, strcspn(banner, " "));
    if (version && version[3] && version[3] != ' ')
        kernel->version = kt_copy(kt_trim(version + 2));
    free(banner);
}

struct boots_kernel boots_kernel_identify(const char *image, size_t size_bytes)
{
    struct boots_kernel kernel = {0};
    for (size_t offset = 0; offset < size_bytes; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, image + offset,
               size_bytes - offset < sizeof word ? size_bytes - offset : sizeof word);
        kernel.checksum = kt_mix(kernel.checksum + word + 1);
    }
    if (size_bytes > SETUP_VERSION_POINTER + 1 && memcmp(image + SETUP_MAGIC, "HdrS", 4) == 0) {
        const unsigned char *pointer = (const unsigned char *)image + SETUP_VERSION_POINTER;
        size_t offset = SETUP_START + (pointer[0] | (size_t)pointer[1] << 8);
        if (offset < size_bytes)
            read_banner(&kernel, image + offset, size_bytes - offset);
        return kernel;
    }
    const char *end = image + size_bytes;
    for (const char *place = image; !kernel.version && place < end;) {
        place = memmem(place, (size_t)(end - place), BANNER, strlen(BANNER));
        if (!place)
            break;
        place += strlen(BANNER);
        read_banner(&kernel, place, (size_t)(end - place));
    }
    return kernel;
}

int boots_kernel_read(const char *path, struct boots_kernel *kernel, struct kt_error *error)
{
    struct kt_text image = {0};
    *kernel = (struct boots_kernel){0};
    int result = kt_read_file(path, MAX_IMAGE_BYTES, &image, error);
    if (result == 0) {
        *kernel = boots_kernel_identify(image.data, image.length);
        const char *slash = strrchr(path, '/'), *hyphen = strchr(slash ? slash : path, '-');
        /* A compressed image may hold a shred of its banner, so its name is the better witness. */
        if (!kernel->version) {
            free(kernel->release);
            kernel->release =
                hyphen && isdigit((unsigned char)hyphen[1]) ? kt_copy(hyphen + 1) : NULL;
        }
    }
    kt_text_free(&image);
    return result;
}

void boots_kernel_free(struct boots_kernel *kernel)
{
    free(kernel->release);
    free(kernel->version);
    *kernel = (struct boots_kernel){0};
}
