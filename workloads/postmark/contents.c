#include "contents.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A prime, so that a block that lands a whole number of blocks away does not match. */
enum { TEXT_PERIOD = 65521, PRINTABLE_COUNT = '~' - ' ' + 1 };

/* Through stdio if there is a stream, else straight to the descriptor. */
struct channel {
    FILE *stream;
    int descriptor;
};

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

int pm_contents_create(struct pm_contents *contents, const struct pm_settings *settings,
                       struct kt_error *error)
{
    size_t text_bytes = TEXT_PERIOD + settings->read_block_bytes + settings->write_block_bytes;
    *contents =
        (struct pm_contents){settings, malloc(text_bytes), malloc(settings->read_block_bytes)};
    if (!contents->text || !contents->block)
        return kt_fail_code(error, ENOMEM, "allocate the read and write blocks");
    struct kt_random random = kt_random_seeded(settings->seed, 1);
    for (size_t index = 0; index < TEXT_PERIOD; index++)
        contents->text[index] = (char)(' ' + kt_random_below(&random, PRINTABLE_COUNT));
    /* The text goes on past its period, so that no block has to wrap. */
    for (size_t index = TEXT_PERIOD; index < text_bytes; index++)
        contents->text[index] = contents->text[index - TEXT_PERIOD];
    return 0;
}

void pm_contents_free(struct pm_contents *contents)
{
    free(contents->text);
    free(contents->block);
    *contents = (struct pm_contents){0};
}

static const char *text_at(const struct pm_contents *contents, uint64_t number, uint64_t offset)
{
    enum { STRIDE = 40499 }; /* any TEXT_PERIOD files in a row start at different places */
    return contents->text + (number * STRIDE + offset) % TEXT_PERIOD;
}

static int open_channel(struct channel *channel, const struct pm_contents *contents,
                        const char *path, const char *mode, int flags)
{
    *channel = (struct channel){NULL, -1};
    if (contents->settings->buffering)
        channel->stream = fopen(path, mode);
    else
        channel->descriptor = open(path, flags, 0644);
    return channel->stream || channel->descriptor >= 0 ? 0 : -1;
}

static int close_channel(const struct channel *channel)
{
    return channel->stream ? fclose(channel->stream) : close(channel->descriptor);
}

static int put_block(const struct channel *channel, const char *block, size_t size_bytes)
{
    if (!channel->stream)
        return kt_write_all(channel->descriptor, block, size_bytes);
    return fwrite_unlocked(block, 1, size_bytes, channel->stream) == size_bytes ? 0 : -1;
}

static ssize_t get_block(const struct channel *channel, char *block, size_t size_bytes)
{
    if (!channel->stream)
        return kt_read_all(channel->descriptor, block, size_bytes);
    /* The parentheses avoid glibc's macro, which does not pass -Wconversion. */
    size_t length = (fread_unlocked)(block, 1, size_bytes, channel->stream);
    return length < size_bytes && ferror(channel->stream) ? -1 : (ssize_t)length;
}

int pm_contents_extend(const struct pm_contents *contents, const char *path, struct pm_file *file,
                       uint64_t more_bytes, struct kt_error *error)
{
    struct channel channel;
    bool is_new = file->size_bytes == 0;
    if (open_channel(&channel, contents, path, is_new ? "w" : "a",
                     O_WRONLY | (is_new ? O_CREAT : O_APPEND)) != 0)
        return kt_fail_errno(error, "%s scratch file %s", is_new ? "create" : "open", path);
    int result = 0;
    for (uint64_t end = file->size_bytes + more_bytes; result == 0 && file->size_bytes < end;) {
        size_t length = smaller(contents->settings->write_block_bytes, end - file->size_bytes);
        if (put_block(&channel, text_at(contents, file->number, file->size_bytes), length) != 0)
            result = kt_fail_errno(error, "write scratch file %s", path);
        file->size_bytes += length;
    }
    if (close_channel(&channel) != 0 && result == 0)
        result = kt_fail_errno(error, "write scratch file %s", path);
    return result;
}

int pm_contents_check(const struct pm_contents *contents, const char *path,
                      const struct pm_file *file, struct kt_error *error)
{
    struct channel channel;
    if (open_channel(&channel, contents, path, "r", O_RDONLY) != 0)
        return kt_fail_errno(error, "open scratch file %s", path);
    int result = 0;
    for (uint64_t offset = 0; result == 0 && offset < file->size_bytes;) {
        size_t wanted = smaller(contents->settings->read_block_bytes, file->size_bytes - offset);
        ssize_t length = get_block(&channel, contents->block, wanted);
        if (length < 0)
            result = kt_fail_errno(error, "read scratch file %s", path);
        else if ((size_t)length < wanted)
            result = kt_fail(error, "scratch file %s ends after %ju of its %ju bytes", path,
                             (uintmax_t)offset + (uintmax_t)length, (uintmax_t)file->size_bytes);
        else if (memcmp(contents->block, text_at(contents, file->number, offset), wanted) != 0)
            result = kt_fail(error, "scratch file %s has wrong contents in the block at byte %ju",
                             path, (uintmax_t)offset);
        offset += wanted;
    }
    if (close_channel(&channel) != 0 && result == 0)
        result = kt_fail_errno(error, "close scratch file %s", path);
    return result;
}
