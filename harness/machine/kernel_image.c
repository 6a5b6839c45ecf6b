#include "kernel_image.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_IMAGE_BYTES ((size_t)1 << 30)
#define BANNER "Linux version "

/* Offsets in the x86 boot protocol's header. */
enum { SETUP_START = 0x200, SETUP_MAGIC = 0x202, SETUP_VERSION_POINTER = 0x20e };
/* And in that of an EFI zboot image. */
enum { ZBOOT_MAGIC = 4, ZBOOT_COMPRESSION = 24 };
enum { MAX_BANNER_BYTES = 1024 };

/* "RELEASE (builder) (compiler) #1 SMP DATE". Some images also hold a draft without the number. */
static void read_banner(struct kernel_image *kernel, const char *text, size_t room_bytes)
{
    size_t length = 0;
    while (length < room_bytes && length < MAX_BANNER_BYTES && isprint((unsigned char)text[length]))
        length++;
    if (!length || !isdigit((unsigned char)*text))
        return;
    KT_SCOPED_MEMORY char *banner = kt_copy_bytes(text, length);
    char *version = strstr(banner, ") #");
    free(kernel->release);
    kernel->release = kt_copy_bytes(banner, strcspn(banner, " "));
    if (version && version[3] && version[3] != ' ')
        kernel->version = kt_copy(kt_trim(version + 2));
}

struct kernel_image kernel_image_identify(const char *image, size_t size_bytes)
{
    struct kernel_image kernel = {0};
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
    if (size_bytes > ZBOOT_COMPRESSION + sizeof kernel.zboot &&
        memcmp(image + ZBOOT_MAGIC, "zimg", 4) == 0) {
        memcpy(kernel.zboot, image + ZBOOT_COMPRESSION, sizeof kernel.zboot - 1);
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

int kernel_image_read(const char *path, struct kernel_image *kernel, struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text image = {0};
    *kernel = (struct kernel_image){0};
    if (kt_read_file(path, MAX_IMAGE_BYTES, &image, error) < 0)
        return -1;
    *kernel = kernel_image_identify(image.data, image.length);
    if (kernel->version)
        return 0;
    /* A compressed image may hold a shred of its banner, so its name is the better witness. */
    const char *hyphen = strchr(basename(path), '-');
    free(kernel->release);
    kernel->release = hyphen && isdigit((unsigned char)hyphen[1]) ? kt_copy(hyphen + 1) : NULL;
    while (kernel->release &&
           fnmatch("*.@(efi|signed|gz|img|old)", kernel->release, FNM_EXTMATCH) == 0)
        *strrchr(kernel->release, '.') = '\0';
    return 0;
}

void kernel_image_free(struct kernel_image *kernel)
{
    free(kernel->release);
    free(kernel->version);
    *kernel = (struct kernel_image){0};
}

char *kernel_image_find(const char *path, struct kt_error *error)
{
    struct utsname system = {0};
    KT_SCOPED(kt_strings_free) struct kt_strings places = {0};
    uname(&system);
    if (path) {
        kt_strings_add(&places, path);
    } else {
        kt_strings_printf(&places, "/boot/vmlinuz-%s", system.release);
        kt_strings_printf(&places, "/lib/modules/%s/vmlinuz", system.release);
        kt_strings_printf(&places, "/boot/vmlinuz-%s.efi", system.release);
        kt_strings_printf(&places, "/boot/Image-%s", system.release);
    }
    const char *unreadable = NULL;
    for (size_t i = 0; i < places.count; i++) {
        char *found = access(places.items[i], R_OK) == 0 ? realpath(places.items[i], NULL) : NULL;
        if (found)
            return found;
        if (errno == EACCES)
            unreadable = places.items[i];
    }
    if (unreadable)
        kt_error_set(
            error, KT_USAGE, 0,
            "this user may not read the kernel %s; copy it with sudo, and pass --kernel COPY",
            unreadable);
    else if (path)
        kt_error_set(error, KT_USAGE, 0, "the kernel %s: %s", path, strerror(errno));
    else
        kt_error_set(error, KT_USAGE, 0,
                     "the image of the running kernel is not at %s; pass --kernel IMAGE (in the "
                     "source tree, `make kernel` fetches Debian's)",
                     places.items[0]);
    return NULL;
}

void kernel_image_find_modules(const char *path, const struct kernel_image *kernel,
                               struct kt_strings *directories)
{
    const char *release = kernel->release ? kernel->release : "unknown";
    int length = (int)(strrchr(path, '/') - path);
    KT_SCOPED(kt_strings_free) struct kt_strings signs = {0};
    /* Each ends in a name that shows the directory before it to hold modules. */
    kt_strings_printf(&signs, "%.*s/modules/kernel", length, path);
    kt_strings_printf(&signs, "%.*s/../../../modules.order", length, path);
    kt_strings_printf(&signs, "%.*s/../lib/modules/%s/kernel", length, path, release);
    kt_strings_printf(&signs, "%.*s/../usr/lib/modules/%s/kernel", length, path, release);
    kt_strings_printf(&signs, "/lib/modules/%s/kernel", release);
    for (size_t i = 0; i < signs.count; i++) {
        if (access(signs.items[i], R_OK) == 0) {
            *strrchr(signs.items[i], '/') = '\0';
            kt_strings_add(directories, signs.items[i]);
            return;
        }
    }
}
