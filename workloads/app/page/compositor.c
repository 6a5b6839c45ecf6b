#include "compositor.h"

#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ITEMS = 1 << 20 };

/* A message is a header and its updates. */
struct header {
    uint32_t item_count, update_count;
};

struct update {
    uint32_t index;
    struct page_item item;
};

static int receive(int socket, void *data, size_t size_bytes, struct kt_error *error)
{
    ssize_t length = kt_read_all(socket, data, size_bytes);
    if (length == (ssize_t)size_bytes)
        return 0;
    return kt_fail_code(error, length < 0 ? errno : EPIPE, "read from the compositor's socket");
}

int page_present(struct page_link *link, const struct page_scene *scene, uint32_t *checksum,
                 struct kt_error *error)
{
    struct header header = {(uint32_t)scene->count, 0};
    size_t known_count = link->sent.count;
    page_scene_resize(&link->sent, scene->count);
    link->message.length = 0;
    app_buffer_add(&link->message, &header, sizeof header);
    for (uint32_t index = 0; index < scene->count; index++) {
        struct update update = {index, scene->items[index]};
        struct page_item *known = &link->sent.items[index];
        if (index < known_count && memcmp(known, &update.item, sizeof *known) == 0)
            continue;
        *known = update.item;
        app_buffer_add(&link->message, &update, sizeof update);
        header.update_count++;
    }
    memcpy(link->message.data, &header, sizeof header);
    if (kt_write_all(link->socket, link->message.data, link->message.length) != 0)
        return kt_fail_errno(error, "write to the compositor");
    return receive(link->socket, checksum, sizeof *checksum, error);
}

void page_link_close(struct page_link *link)
{
    kt_close(&link->socket);
    free(link->sent.items);
    app_buffer_free(&link->message);
}

static int composite_frame(int socket, struct header header, struct page_scene *scene,
                           struct kt_error *error)
{
    struct update updates[256];
    if (header.item_count > MAX_ITEMS)
        return kt_fail(error, "a scene has more than %d items", MAX_ITEMS);
    page_scene_resize(scene, header.item_count);
    for (size_t left = header.update_count; left > 0;) {
        size_t count = left < KT_LENGTH(updates) ? left : KT_LENGTH(updates);
        if (receive(socket, updates, count * sizeof *updates, error) != 0)
            return -1;
        for (size_t index = 0; index < count; index++) {
            if (updates[index].index >= scene->count)
                return kt_fail(error, "an update lies outside the scene");
            scene->items[updates[index].index] = updates[index].item;
        }
        left -= count;
    }
    uint32_t checksum = page_scene_checksum(scene);
    if (kt_write_all(socket, &checksum, sizeof checksum) != 0)
        return kt_fail_errno(error, "answer the page");
    return 0;
}

int page_composite(int socket, struct kt_error *error)
{
    struct page_scene scene = {0};
    struct header header;
    int result = 0;
    for (ssize_t length; result == 0 && (length = kt_read_all(socket, &header, sizeof header));)
        result = length == sizeof header
                     ? composite_frame(socket, header, &scene, error)
                     : kt_fail_code(error, length < 0 ? errno : EPIPE, "read from the page");
    free(scene.items);
    return result;
}
