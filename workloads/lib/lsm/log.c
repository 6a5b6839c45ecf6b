#include "log.h"

#include "workloads/lib/checksum.h"

enum { PAYLOAD_CRC = 4, PAYLOAD_SIZE = 8, SEQUENCE = 12, DURABLE = 20 };

uint32_t lsm_checksum_at(uint64_t file_number, uint64_t offset, const void *data, size_t size_bytes)
{
    return kt_crc32c((uint32_t)kt_mix((file_number << 32) + offset + 1), data, size_bytes);
}

static uint32_t header_checksum(uint64_t number, uint64_t offset, const uint8_t *header)
{
    return lsm_checksum_at(number, offset, header + PAYLOAD_CRC,
                           LSM_RECORD_HEADER_BYTES - PAYLOAD_CRC);
}

int lsm_log_append(struct lsm_log *log, uint64_t sequence, uint8_t *record, size_t record_bytes,
                   struct kt_error *error)
{
    size_t payload_bytes = record_bytes - LSM_RECORD_HEADER_BYTES;
    lsm_store32(record + PAYLOAD_CRC,
                kt_crc32c(0, record + LSM_RECORD_HEADER_BYTES, payload_bytes));
    lsm_store32(record + PAYLOAD_SIZE, payload_bytes);
    lsm_store64(record + SEQUENCE, sequence);
    lsm_store64(record + DURABLE, log->durable);
    lsm_store32(record, header_checksum(log->number, log->file.size_bytes, record));
    return lsm_file_append(&log->file, (struct kt_bytes){record, record_bytes}, error);
}

int lsm_log_seal(struct lsm_log *log, uint64_t next_sequence, struct kt_error *error)
{
    uint8_t record[LSM_RECORD_HEADER_BYTES] = {0};
    return lsm_log_append(log, next_sequence, record, sizeof record, error);
}

bool lsm_log_next(struct lsm_log_reader *reader, uint64_t sequence, struct kt_bytes *payload)
{
    size_t left = reader->contents.size - reader->offset;
    if (left < LSM_RECORD_HEADER_BYTES)
        return false;
    const uint8_t *header = lsm_at(reader->contents, reader->offset);
    *payload =
        (struct kt_bytes){header + LSM_RECORD_HEADER_BYTES, lsm_load32(header + PAYLOAD_SIZE)};
    if (lsm_load32(header) != header_checksum(reader->number, reader->offset, header) ||
        lsm_load64(header + SEQUENCE) != sequence ||
        payload->size > left - LSM_RECORD_HEADER_BYTES ||
        lsm_load32(header + PAYLOAD_CRC) != kt_crc32c(0, payload->data, payload->size))
        return false;
    reader->offset += LSM_RECORD_HEADER_BYTES + payload->size;
    return true;
}

/* Past the start, a record must also be one that a store would write there, so that a large foreign
 * file does not hold one by chance. */
bool lsm_log_has_record(struct kt_bytes contents, uint64_t number)
{
    for (size_t offset = 0; offset + LSM_RECORD_HEADER_BYTES <= contents.size; offset++) {
        const uint8_t *header = lsm_at(contents, offset);
        uint64_t durable = lsm_load64(header + DURABLE), own = lsm_load64(header + SEQUENCE);
        bool seal = !lsm_load32(header + PAYLOAD_SIZE);
        if (offset && (!own || own >> 48 || durable > own || (seal && durable != own)))
            continue;
        struct lsm_log_reader reader = {.contents = contents, .number = number, .offset = offset};
        struct kt_bytes payload;
        if (lsm_log_next(&reader, own, &payload))
            return true;
    }
    return false;
}

/* Sizes in the damaged part cannot be trusted, so every offset is tried. Bounding the sequence
 * keeps garbage from passing for a header once in 2^32 offsets. */
bool lsm_log_vouches(const struct lsm_log_reader *reader, uint64_t sequence)
{
    for (size_t offset = reader->offset; offset + LSM_RECORD_HEADER_BYTES <= reader->contents.size;
         offset++) {
        const uint8_t *header = lsm_at(reader->contents, offset);
        uint64_t durable = lsm_load64(header + DURABLE), own = lsm_load64(header + SEQUENCE);
        if (sequence < durable && durable <= own && own - sequence <= UINT32_MAX &&
            lsm_load32(header) == header_checksum(reader->number, offset, header))
            return true;
    }
    return false;
}
