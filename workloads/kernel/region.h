/* The life of an anonymous mapping, which page-fault and mmap time at different sizes. */
#ifndef KERNEL_REGION_H
#define KERNEL_REGION_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stddef.h>

/* The pages that hold this many bytes. */
size_t kernel_page_count(size_t size_bytes);

/* Maps the pages, writes to each, checks that it came zeroed, and unmaps them. Refusing huge pages
 * costs one more system call. */
int kernel_cycle_region(size_t page_count, bool refuse_huge_pages, struct kt_error *error);

#endif
