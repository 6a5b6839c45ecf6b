#include "formats.h"

#include <ktoll/file.h>
#include <string.h>

int project_archive(const char *list_path, const char *archive_path, struct kt_error *error)
{
    struct kt_text list = {0}, archive = {0};
    struct kt_strings paths = {0};
    int result = kt_read_file(list_path, PROJECT_MAX_FILE_BYTES, &list, error);
    if (result == 0)
        kt_strings_split(&paths, list.data, "\n");
    kt_text_add(&archive, PROJECT_ARCHIVE_MAGIC);
    for (size_t index = 0; result == 0 && index < paths.count; index++) {
        struct kt_text object = {0};
        result = kt_read_file(paths.items[index], PROJECT_MAX_FILE_BYTES, &object, error);
        if (result == 0)
            project_add_member(&archive, basename(paths.items[index]), object.data, object.length);
        kt_text_free(&object);
    }
    if (result == 0)
        result = project_write(archive_path, archive.data, archive.length, error);
    kt_strings_free(&paths);
    kt_text_free(&archive);
    kt_text_free(&list);
    return result;
}
