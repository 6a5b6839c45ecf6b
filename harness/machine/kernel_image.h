/* Kernel images: what one says of itself, and where it and its modules are. */
#ifndef HARNESS_MACHINE_KERNEL_IMAGE_H
#define HARNESS_MACHINE_KERNEL_IMAGE_H

#include <ktoll/text.h>

struct kernel_image {
    char *release; /* as uname -r will give it, or NULL */
    char *version; /* as uname -v will, or NULL */
    uint64_t checksum;
    char zboot[9]; /* the compression of an EFI zboot image, else "" */
};

/* Reads the header of an x86 bzImage, or the banner of an uncompressed image. */
struct kernel_image kernel_image_identify(const char *image, size_t size_bytes);
/* The same for a file. Failing those, the release comes from a name such as vmlinuz-RELEASE. */
int kernel_image_read(const char *path, struct kernel_image *kernel, struct kt_error *error);
void kernel_image_free(struct kernel_image *kernel);

/* The path if it can be read, or for NULL that of the running kernel's image. The caller frees it.
 * An error says what to pass. */
char *kernel_image_find(const char *path, struct kt_error *error);
/* Adds the directory of its modules, if there is one: in the layout of `make kernel`, a build tree,
 * an unpacked package, or /lib/modules. */
void kernel_image_find_modules(const char *path, const struct kernel_image *kernel,
                               struct kt_strings *directories);

#endif
