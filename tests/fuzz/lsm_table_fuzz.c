/* Any bytes as one of a store's tables. With its checksums put right, a table may lie about its
 * order or its filter, and the engine must still stay within its memory. */
#include "fuzz.h"
#include "lsm_checks.h"

#include "workloads/lib/lsm/log.h"
#include "workloads/lib/lsm/table.h"

#include "workloads/lib/checksum.h"

static void repair_tail(struct lsm_buffer *file)
{
    if (file->size < LSM_FOOTER_BYTES)
        return;
    uint8_t *footer = file->data + file->size - LSM_FOOTER_BYTES;
    uint64_t blocks_end = lsm_load64(footer);
    if (blocks_end <= file->size - LSM_FOOTER_BYTES)
        lsm_store32(footer + LSM_FOOTER_CRC,
                    lsm_checksum_at(FUZZ_LSM_TABLE, blocks_end, file->data + blocks_end,
                                    file->size - blocks_end - 4));
}

static void repair_blocks(struct disk *disk, struct lsm_buffer *file)
{
    struct kt_error error;
    struct kt_lsm_options options = disk_options(disk, true);
    struct lsm_table *table = lsm_table_open(&options, FUZZ_LSM_TABLE, &error);
    if (!table)
        return;
    for (size_t i = 0; i < table->last_keys.count; i++) {
        struct lsm_block block;
        uint32_t offset = table->offsets[i];
        uint8_t *start = file->data + offset;
        if (!lsm_block_parse(&block, (struct kt_bytes){start, table->offsets[i + 1] - offset}))
            continue;
        lsm_store32(start + 4, kt_crc32c(0, block.stored_values.data, block.stored_values.size));
        lsm_store32(start, lsm_checksum_at(FUZZ_LSM_TABLE, offset, start + 4, block.head.size - 4));
    }
    lsm_table_release(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool repair;
    struct disk *disk = fuzz_lsm_disk();
    struct kt_short_text name = lsm_file_name(FUZZ_LSM_TABLE, LSM_TABLE);
    disk_put(disk, name.text, fuzz_lsm_file(data, size, &repair));
    if (repair) {
        repair_tail(disk_contents(disk, name.text));
        repair_blocks(disk, disk_contents(disk, name.text));
    }
    fuzz_lsm_exercise(disk, size && data[0] & 2, !repair);
    return 0;
}
