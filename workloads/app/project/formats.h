/* The files of a build. A module's source imports other modules and defines constants:
 *
 *     import m3;
 *     const m7_c0 = (m3_c2 + 17) * m3_c9 - 4;     # modulo 2^64
 *
 * Its object, obj/NAME.o, is an array of symbols. The archive is in the format of ar. */
#ifndef APP_PROJECT_FORMATS_H
#define APP_PROJECT_FORMATS_H

#include "../buffer.h"
#include <stdint.h>

#define PROJECT_OBJECT_LIST "objects.list"
#define PROJECT_ARCHIVE "project.a"
#define PROJECT_ARCHIVE_MAGIC "!<arch>\n"

struct project_symbol {
    char name[24]; /* padded with zeros */
    uint64_t value;
};

/* Appends one object, under its header, to the text of an archive. */
void project_add_member(struct app_buffer *archive, const char *name, const void *data,
                        size_t size_bytes);

/* The two steps. Each is a program too, in programs/. Paths are relative to the project. */
int project_compile(const char *source_path, const char *object_path, struct kt_error *error);
/* The list names an object on each line. */
int project_archive(const char *list_path, const char *archive_path, struct kt_error *error);

/* The main function of a step's program, which takes the step's two paths. */
int project_step_main(int argc, char **argv,
                      int (*step)(const char *input, const char *output, struct kt_error *error));
/* Creates a new file, without syncing it. */
int project_write(const char *path, const void *data, size_t size_bytes, struct kt_error *error);

#endif
