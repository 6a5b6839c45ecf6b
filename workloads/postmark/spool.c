#include "spool.h"

#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DISK_BLOCK_BYTES = 4096 };

double pm_rate(uint64_t count, uint64_t elapsed_ns)
{
    return elapsed_ns ? (double)count * KT_SECOND / (double)elapsed_ns : 0;
}

int pm_settings_check(const struct pm_settings *settings, struct kt_error *error)
{
    if (settings->min_size_bytes > settings->max_size_bytes)
        return kt_usage(error, "the minimum size, %ju bytes, is above the maximum, %ju bytes",
                        (uintmax_t)settings->min_size_bytes, (uintmax_t)settings->max_size_bytes);
    if (settings->read_bias == PM_STEP_OFF && settings->create_bias == PM_STEP_OFF)
        return kt_usage(error, "with both biases at -1 a transaction does nothing");
    if (settings->read_bias == 0 && settings->create_bias == PM_STEP_OFF &&
        settings->min_size_bytes == settings->max_size_bytes)
        return kt_usage(error, "a transaction does nothing: these biases allow only appends, and "
                               "with one file size every file is already full");
    return 0;
}

static uint64_t subdirectory_count(const struct pm_settings *settings)
{
    return settings->subdirectories > 1 ? settings->subdirectories : 0;
}

/* The file's path or, for number 0, that of its subdirectory. Valid until the next call. */
static const char *path_of(struct pm_spool *spool, const struct pm_file *file)
{
    char *end = spool->path;
    if (file->location > 0)
        end += sprintf(end, "%.*s/", PATH_MAX - 1, spool->settings.locations[file->location].path);
    if (subdirectory_count(&spool->settings))
        end += sprintf(end, "s%u/", (unsigned)file->subdirectory);
    if (file->number)
        sprintf(end, "%ju", (uintmax_t)file->number);
    return spool->path;
}

/* Room for the first files only: how far the set grows is a matter of chance. */
static int need_space(const struct pm_spool *spool, struct kt_error *error)
{
    const struct pm_settings *settings = &spool->settings;
    uint64_t mean_bytes = (settings->min_size_bytes + settings->max_size_bytes) / 2;
    double file_bytes = (double)(mean_bytes > DISK_BLOCK_BYTES ? mean_bytes : DISK_BLOCK_BYTES);
    for (size_t index = 0; index < settings->location_count; index++) {
        const struct pm_location *location = &settings->locations[index];
        double share = (double)location->weight / (double)spool->total_weight;
        double bytes = file_bytes * (double)settings->files * share;
        if (kt_need_space(location->path, bytes < 0x1p63 ? (uint64_t)bytes : INT64_MAX,
                          settings->max_size_bytes, error) != 0)
            return -1;
    }
    return 0;
}

static int make_directory(const char *path)
{
    return mkdir(path, 0700);
}

static int each_subdirectory(struct pm_spool *spool, int (*act)(const char *path), const char *verb,
                             struct kt_error *error)
{
    uint64_t count = subdirectory_count(&spool->settings);
    for (uint32_t location = 0; location < spool->settings.location_count; location++)
        for (uint32_t index = 0; index < count && !kt_stopping(); index++)
            if (act(path_of(spool, &(struct pm_file){0, 0, location, index})) != 0)
                return kt_fail_errno(error, "%s scratch directory %s", verb, spool->path);
    return 0;
}

int pm_spool_open(struct pm_spool *spool, const struct pm_settings *settings,
                  struct kt_error *error)
{
    spool->settings = *settings;
    spool->random = kt_random_seeded(settings->seed, 0);
    for (size_t index = 0; index < settings->location_count; index++)
        spool->total_weight += settings->locations[index].weight;
    if (pm_settings_check(settings, error) != 0 || need_space(spool, error) != 0 ||
        pm_contents_create(&spool->contents, &spool->settings, error) != 0)
        return -1;
    spool->files = calloc(2 * settings->files, sizeof *spool->files);
    if (!spool->files)
        return kt_fail_errno(error, "allocate a table of %ju files", (uintmax_t)settings->files);
    if (chdir(settings->locations[0].path) != 0)
        return kt_fail_errno(error, "enter %s", settings->locations[0].path);
    return each_subdirectory(spool, make_directory, "make", error);
}

void pm_spool_close(struct pm_spool *spool)
{
    pm_contents_free(&spool->contents);
    free(spool->files);
    spool->files = NULL;
}

static uint64_t draw(struct pm_spool *spool, uint64_t limit)
{
    return kt_random_below(&spool->random, limit);
}

static uint32_t draw_location(struct pm_spool *spool)
{
    uint32_t location = 0;
    for (uint64_t ticket = draw(spool, spool->total_weight);
         ticket >= spool->settings.locations[location].weight; location++)
        ticket -= spool->settings.locations[location].weight;
    return location;
}

static int create_file(struct pm_spool *spool, struct pm_tally *tally, struct kt_error *error)
{
    const struct pm_settings *settings = &spool->settings;
    struct pm_file *file = &spool->files[spool->file_count];
    *file = (struct pm_file){.number = ++spool->last_number, .location = draw_location(spool)};
    file->subdirectory = (uint32_t)draw(spool, subdirectory_count(settings));
    uint64_t size_bytes = settings->min_size_bytes +
                          draw(spool, settings->max_size_bytes - settings->min_size_bytes + 1);
    if (pm_contents_extend(&spool->contents, path_of(spool, file), file, size_bytes, error) != 0)
        return -1;
    spool->file_count++;
    tally->created++;
    tally->written_bytes += size_bytes;
    return 0;
}

static int delete_file(struct pm_spool *spool, struct pm_file *file, struct pm_tally *tally,
                       struct kt_error *error)
{
    if (unlink(path_of(spool, file)) != 0)
        return kt_fail_errno(error, "delete scratch file %s", spool->path);
    *file = spool->files[--spool->file_count];
    tally->deleted++;
    return 0;
}

static int read_or_append(struct pm_spool *spool, struct pm_tally *tally, struct kt_error *error)
{
    struct pm_file *file = &spool->files[draw(spool, spool->file_count)];
    if ((int)draw(spool, PM_BIAS_SCALE) < spool->settings.read_bias) {
        if (pm_contents_check(&spool->contents, path_of(spool, file), file, error) != 0)
            return -1;
        tally->read++;
        tally->read_bytes += file->size_bytes;
    } else if (file->size_bytes < spool->settings.max_size_bytes) {
        uint64_t added = 1 + draw(spool, spool->settings.max_size_bytes - file->size_bytes);
        if (pm_contents_extend(&spool->contents, path_of(spool, file), file, added, error) != 0)
            return -1;
        tally->appended++;
        tally->written_bytes += added;
    }
    return 0;
}

/* At either bound the original does nothing, or stops. Turning round keeps every step real. */
static int create_or_delete(struct pm_spool *spool, struct pm_tally *tally, struct kt_error *error)
{
    bool create = (int)draw(spool, PM_BIAS_SCALE) < spool->settings.create_bias;
    if (spool->file_count == (create ? 2 * spool->settings.files : 1)) {
        create = !create;
        tally->reversed++;
    }
    if (create)
        return create_file(spool, tally, error);
    return delete_file(spool, &spool->files[draw(spool, spool->file_count)], tally, error);
}

int pm_spool_create(struct pm_spool *spool, struct kt_error *error)
{
    struct pm_tally *tally = &spool->tallies[PM_CREATION];
    uint64_t start_ns = kt_now_ns();
    while (spool->file_count < spool->settings.files && !kt_stopping())
        if (create_file(spool, tally, error) != 0)
            return -1;
    tally->elapsed_ns = kt_now_ns() - start_ns;
    return 0;
}

int pm_spool_transact(struct pm_spool *spool, uint64_t count, struct kt_error *error)
{
    const struct pm_settings *settings = &spool->settings;
    struct pm_tally *tally = &spool->tallies[PM_TRANSACTIONS];
    uint64_t start_ns = kt_now_ns();
    for (; count && !kt_stopping(); count--, tally->transactions++)
        if ((settings->read_bias != PM_STEP_OFF && read_or_append(spool, tally, error) != 0) ||
            (settings->create_bias != PM_STEP_OFF && create_or_delete(spool, tally, error) != 0))
            return -1;
    tally->elapsed_ns += kt_now_ns() - start_ns;
    return 0;
}

int pm_spool_audit(struct pm_spool *spool, struct kt_error *error)
{
    for (size_t index = 0; index < spool->file_count && !kt_stopping(); index++) {
        const struct pm_file *file = &spool->files[index];
        const char *path = path_of(spool, file);
        struct stat status;
        if (stat(path, &status) != 0)
            return kt_fail_errno(error, "find scratch file %s", path);
        if ((uint64_t)status.st_size != file->size_bytes)
            return kt_fail(error, "scratch file %s has %jd bytes, not %ju", path,
                           (intmax_t)status.st_size, (uintmax_t)file->size_bytes);
        if (pm_contents_check(&spool->contents, path, file, error) != 0)
            return -1;
    }
    return 0;
}

int pm_spool_delete(struct pm_spool *spool, struct kt_error *error)
{
    struct pm_tally *tally = &spool->tallies[PM_DELETION];
    uint64_t start_ns = kt_now_ns();
    while (spool->file_count > 0 && !kt_stopping())
        if (delete_file(spool, &spool->files[spool->file_count - 1], tally, error) != 0)
            return -1;
    tally->elapsed_ns = kt_now_ns() - start_ns;
    return each_subdirectory(spool, rmdir, "remove", error);
}
