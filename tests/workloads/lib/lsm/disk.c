#include "disk.h"

#include <ktoll/clock.h>

/* A creation has no `from`, and a removal no `to`. */
struct disk_renaming {
    struct kt_short_text from, to;
    struct disk_file *file;
};

static struct disk_name *find(const struct disk_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i].name.text, name) == 0)
            return &names->items[i];
    return NULL;
}

static void forget(struct disk_names *names, const char *name)
{
    struct disk_name *entry = find(names, name);
    if (entry)
        *entry = names->items[--names->count];
}

static void apply(struct disk_names *names, const struct disk_renaming *change)
{
    forget(names, change->from.text);
    forget(names, change->to.text);
    if (!change->to.text[0])
        return;
    names->items = kt_reallocate(names->items, names->count + 1, sizeof *names->items);
    names->items[names->count++] = (struct disk_name){change->to, change->file};
}

static void change_name(struct disk *disk, const char *from, const char *to, struct disk_file *file)
{
    struct disk_renaming *change = KT_APPEND(disk->unsynced, disk->unsynced_count);
    snprintf(change->from.text, sizeof change->from.text, "%s", from);
    snprintf(change->to.text, sizeof change->to.text, "%s", to);
    change->file = file;
    apply(&disk->names, change);
}

/* Without random numbers, every change is kept. */
static void settle_names(struct disk *disk, struct kt_random *random)
{
    for (size_t i = 0; i < disk->unsynced_count; i++)
        if (!random || kt_random_below(random, 2))
            apply(&disk->synced_names, &disk->unsynced[i]);
    free(disk->unsynced);
    disk->unsynced = NULL;
    disk->unsynced_count = 0;
}

static struct disk_file *empty_file(struct disk *disk, const char *name)
{
    struct disk_name *entry = find(&disk->names, name);
    if (entry) {
        entry->file->contents.size = entry->file->synced_bytes = 0;
        return entry->file;
    }
    struct disk_file *file = kt_allocate(1, sizeof *file);
    file->older = disk->newest;
    disk->newest = file;
    change_name(disk, "", name, file);
    return file;
}

static void extend(struct disk_file *file, struct kt_bytes bytes)
{
    struct kt_error error;
    if (lsm_append(&file->contents, bytes, &error))
        abort();
}

/* Takes the lock. Returns the error that this call is to fail with, or 0. */
static int enter(struct disk *disk)
{
    pthread_mutex_lock(&disk->lock);
    disk->calls++;
    bool fails = disk->failing_call && (disk->calls == disk->failing_call ||
                                        (disk->calls > disk->failing_call && disk->stays_down));
    disk->failures += fails;
    return fails ? EIO : 0;
}

static int leave(struct disk *disk, int code, int result)
{
    pthread_mutex_unlock(&disk->lock);
    errno = code;
    return code ? -1 : result;
}

static int new_handle(struct disk *disk, struct disk_file *file)
{
    *KT_APPEND(disk->handles, disk->handle_count) = file;
    disk->in_use++;
    return (int)disk->handle_count - 1;
}

static int create_file(void *context, const char *name)
{
    struct disk *disk = context;
    int code = enter(disk);
    if (!code && find(&disk->names, name))
        code = EEXIST;
    return leave(disk, code, code ? 0 : new_handle(disk, empty_file(disk, name)));
}

static int open_file(void *context, const char *name, uint64_t *size_bytes)
{
    struct disk *disk = context;
    int code = enter(disk);
    const struct disk_name *entry = find(&disk->names, name);
    if (code || !entry)
        return leave(disk, code ? code : ENOENT, 0);
    *size_bytes = entry->file->contents.size;
    return leave(disk, 0, new_handle(disk, entry->file));
}

static void close_file(void *context, int handle)
{
    struct disk *disk = context;
    pthread_mutex_lock(&disk->lock);
    if (!disk->handles[handle])
        abort();
    disk->handles[handle] = NULL;
    disk->in_use--;
    pthread_mutex_unlock(&disk->lock);
}

static int lock_file(void *context, const char *name)
{
    struct disk *disk = context;
    int code = enter(disk);
    const struct disk_name *entry = find(&disk->names, name);
    return leave(disk, code,
                 code ? 0 : new_handle(disk, entry ? entry->file : empty_file(disk, name)));
}

static size_t free_bytes(const struct disk *disk)
{
    size_t used = 0;
    if (!disk->capacity_bytes)
        return SIZE_MAX;
    for (size_t i = 0; i < disk->names.count; i++)
        used += disk->names.items[i].file->contents.size;
    return used < disk->capacity_bytes ? disk->capacity_bytes - used : 0;
}

/* The write that fails first still writes a part. */
static int append_to_file(void *context, int handle, struct kt_bytes bytes)
{
    struct disk *disk = context;
    int code = enter(disk);
    if (code) {
        bytes.size = disk->calls == disk->failing_call ? kt_mix(disk->calls) % (bytes.size + 1) : 0;
    } else if (bytes.size > free_bytes(disk)) {
        bytes.size = free_bytes(disk);
        code = ENOSPC;
        disk->failures++;
    }
    extend(disk->handles[handle], bytes);
    return leave(disk, code, 0);
}

static int sync_file(void *context, int handle)
{
    struct disk *disk = context;
    if (disk->sync_delay_ns)
        kt_sleep_ns(disk->sync_delay_ns);
    int code = enter(disk);
    if (!code)
        disk->handles[handle]->synced_bytes = disk->handles[handle]->contents.size;
    return leave(disk, code, 0);
}

static ssize_t read_file(void *context, int handle, void *data, size_t size_bytes, uint64_t offset)
{
    struct disk *disk = context;
    int code = enter(disk);
    struct kt_bytes all = lsm_contents(&disk->handles[handle]->contents);
    size_t got = !code && offset < all.size ? lsm_min(size_bytes, all.size - offset) : 0;
    if (got)
        memcpy(data, lsm_at(all, offset), got);
    return leave(disk, code, (int)got);
}

/* A copy of the exact size, so that AddressSanitizer sees a read past its end. */
static void *map_file(void *context, int handle, size_t size_bytes)
{
    struct disk *disk = context;
    int code = enter(disk);
    void *mapping = NULL;
    if (!code) {
        mapping =
            memcpy(kt_allocate(1, size_bytes), disk->handles[handle]->contents.data, size_bytes);
        disk->in_use++;
    }
    leave(disk, code, 0);
    return mapping;
}

static void unmap_file(void *context, void *mapping, size_t size_bytes)
{
    struct disk *disk = context;
    (void)size_bytes;
    free(mapping);
    pthread_mutex_lock(&disk->lock);
    disk->in_use--;
    pthread_mutex_unlock(&disk->lock);
}

static int rename_file(void *context, const char *from, const char *to)
{
    struct disk *disk = context;
    int code = enter(disk);
    const struct disk_name *entry = find(&disk->names, from);
    if (code || !entry)
        return leave(disk, code ? code : ENOENT, 0);
    change_name(disk, from, to, entry->file);
    return leave(disk, 0, 0);
}

static int remove_file(void *disk, const char *name)
{
    return rename_file(disk, name, "");
}

static int list_files(void *context, struct kt_strings *names)
{
    struct disk *disk = context;
    int code = enter(disk);
    for (size_t i = 0; !code && i < disk->names.count; i++)
        kt_strings_add(names, disk->names.items[i].name.text);
    return leave(disk, code, 0);
}

static int sync_directory(void *disk)
{
    int code = enter(disk);
    if (!code)
        settle_names(disk, NULL);
    return leave(disk, code, 0);
}

struct disk *disk_new(void)
{
    struct disk *disk = kt_allocate(1, sizeof *disk);
    disk->files = (struct lsm_files){
        .context = disk,
        .create = create_file,
        .open = open_file,
        .lock = lock_file,
        .close = close_file,
        .append = append_to_file,
        .sync = sync_file,
        .read = read_file,
        .map = map_file,
        .unmap = unmap_file,
        .rename = rename_file,
        .remove = remove_file,
        .list = list_files,
        .sync_directory = sync_directory,
    };
    pthread_mutex_init(&disk->lock, NULL);
    return disk;
}

struct disk *disk_copy(const struct disk *original)
{
    struct disk *disk = disk_new();
    for (size_t i = 0; i < original->names.count; i++) {
        const struct disk_name *entry = &original->names.items[i];
        disk_put(disk, entry->name.text, lsm_contents(&entry->file->contents));
    }
    return disk;
}

void disk_free(struct disk *disk)
{
    for (struct disk_file *file = disk->newest, *older; file; file = older) {
        older = file->older;
        free(file->contents.data);
        free(file);
    }
    pthread_mutex_destroy(&disk->lock);
    free(disk->names.items);
    free(disk->synced_names.items);
    free(disk->unsynced);
    free(disk->handles);
    free(disk);
}

void disk_plan_failure(struct disk *disk, uint64_t nth, bool stays_down)
{
    pthread_mutex_lock(&disk->lock);
    disk->failing_call = nth ? disk->calls + nth : 0;
    disk->stays_down = stays_down;
    disk->failures = 0;
    pthread_mutex_unlock(&disk->lock);
}

static void spoil_unsynced_part(struct disk_file *file, struct kt_random *random)
{
    enum { KEEP, LOSE, CUT, ZERO, GARBLE, FATES };
    size_t at_risk = file->contents.size - file->synced_bytes;
    size_t start = file->synced_bytes + kt_random_below(random, at_risk);
    size_t length = 1 + kt_random_below(random, file->contents.size - start);
    switch (at_risk ? kt_random_below(random, FATES) : KEEP) {
    case LOSE:
        file->contents.size = file->synced_bytes;
        break;
    case CUT:
        file->contents.size = start;
        break;
    case ZERO:
        memset(file->contents.data + start, 0, length);
        break;
    case GARBLE:
        kt_random_fill(random, file->contents.data + start, length);
        break;
    default:
        break;
    }
    file->synced_bytes = file->contents.size;
}

void disk_cut_power(struct disk *disk, struct kt_random *random)
{
    settle_names(disk, random);
    disk->names.count = 0;
    for (size_t i = 0; i < disk->synced_names.count; i++) {
        const struct disk_name *entry = &disk->synced_names.items[i];
        apply(&disk->names, &(struct disk_renaming){.to = entry->name, entry->file});
        spoil_unsynced_part(entry->file, random);
    }
}

struct lsm_buffer *disk_contents(const struct disk *disk, const char *name)
{
    struct disk_name *entry = find(&disk->names, name);
    return entry ? &entry->file->contents : NULL;
}

struct kt_short_text disk_last_name(const struct disk *disk, const char *suffix)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < disk->names.count; i++) {
        uint64_t number = lsm_file_number(disk->names.items[i].name.text, suffix);
        highest = number > highest ? number : highest;
    }
    if (!highest)
        abort();
    return lsm_file_name(highest, suffix);
}

void disk_put(struct disk *disk, const char *name, struct kt_bytes contents)
{
    struct disk_file *file = empty_file(disk, name);
    extend(file, contents);
    file->synced_bytes = contents.size;
    settle_names(disk, NULL);
}

struct kt_lsm_options disk_options(const struct disk *disk, bool rocksdb)
{
    struct kt_lsm_options options = rocksdb ? kt_lsm_rocksdb_options() : kt_lsm_leveldb_options();
    options.write_buffer_bytes = 2 << 10;
    options.table_bytes = options.level1_bytes = 1 << 10;
    options.block_bytes = 256;
    options.cache_bytes = 4 << 10;
    options.files = disk ? &disk->files : NULL;
    return options;
}
