/* CRC32C (Castagnoli), with the CPU's instruction where it has one. Safe from any thread. */
#ifndef WORKLOADS_LIB_CHECKSUM_H
#define WORKLOADS_LIB_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Start with a crc of 0, or pass an earlier result to continue it over more data. */
uint32_t kt_crc32c(uint32_t crc, const void *data, size_t size_bytes);

/* The same result from tables alone: what kt_crc32c uses on other CPUs. */
uint32_t kt_crc32c_portable(uint32_t crc, const void *data, size_t size_bytes);

#endif
