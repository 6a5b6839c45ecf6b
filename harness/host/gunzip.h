/* Reads /proc/config.gz where there is no gzip program, as in a guest: RFC 1951 and RFC 1952. */
#ifndef HARNESS_HOST_GUNZIP_H
#define HARNESS_HOST_GUNZIP_H

#include <ktoll/text.h>

/* The text of a file as `gzip -n` writes it, for the caller to free. NULL if it is anything else,
 * or longer than the limit. It checks the stated length but not the checksum. */
char *host_gunzip(const void *data, size_t size_bytes, size_t limit_bytes);

#endif
