#include "formats.h"

#include <string.h>

int project_archive(const char *list_path, const char *archive_path, struct kt_error *error)
{
    struct app_buffer list = {0}, archive = {0};
    int result = app_buffer_add_file(&list, list_path, error);
    app_buffer_add_string(&archive, PROJECT_ARCHIVE_MAGIC);
    for (char *rest = list.data, *path; result == 0 && (path = strtok_r(rest, "\n", &rest));) {
        struct app_buffer object = {0};
        result = app_buffer_add_file(&object, path, error);
        if (result == 0)
            project_add_member(&archive, basename(path), object.data, object.length);
        app_buffer_free(&object);
    }
    if (result == 0)
        result = project_write(archive_path, archive.data, archive.length, error);
    app_buffer_free(&archive);
    app_buffer_free(&list);
    return result;
}
