#include "region.h"

#include <sys/mman.h>
#include <unistd.h>

size_t kernel_page_count(size_t size_bytes)
{
    size_t page_bytes = (size_t)getpagesize();
    return (size_bytes + page_bytes - 1) / page_bytes;
}

int kernel_cycle_region(size_t page_count, bool refuse_huge_pages, struct kt_error *error)
{
    size_t page_bytes = (size_t)getpagesize(), size_bytes = page_count * page_bytes;
    void *region =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED)
        return kt_fail_errno(error, "mmap %zu bytes", size_bytes);
    int result = 0;
    /* EINVAL is from a kernel that has no huge pages to refuse. */
    if (refuse_huge_pages && madvise(region, size_bytes, MADV_NOHUGEPAGE) != 0 && errno != EINVAL)
        result = kt_fail_errno(error, "madvise");
    /* The write comes first: a read would map the shared zero page, and fault a second time. */
    volatile unsigned char *bytes = region;
    for (size_t offset = 0; offset < size_bytes && result == 0; offset += page_bytes) {
        bytes[offset] = 1;
        if (bytes[offset + 1] != 0)
            result = kt_fail(error, "a new page was not zeroed");
    }
    if (munmap(region, size_bytes) != 0 && result == 0)
        result = kt_fail_errno(error, "munmap");
    return result;
}
