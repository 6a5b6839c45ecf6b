/* What a kernel image says of itself. */
#ifndef HARNESS_BOOTS_KERNEL_IMAGE_H
#define HARNESS_BOOTS_KERNEL_IMAGE_H

#include <ktoll/text.h>

struct boots_kernel {
    char *release; /* as uname -r will give it, or NULL */
    char *version; /* as uname -v will, or NULL */
    uint64_t checksum;
};

/* Reads the header of an x86 bzImage, or the banner of an uncompressed image. */
struct boots_kernel boots_kernel_identify(const char *image, size_t size_bytes);
/* The same for a file. Failing those, the release comes from a name such as vmlinuz-RELEASE. */
int boots_kernel_read(const char *path, struct boots_kernel *kernel, struct kt_error *error);
void boots_kernel_free(struct boots_kernel *kernel);

#endif
