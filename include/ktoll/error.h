/* Errors. A function that can fail returns -1 (or NULL) and fills a kt_error; only a program's
 * entry point prints it. */
#ifndef KTOLL_ERROR_H
#define KTOLL_ERROR_H

#include <errno.h>

#define KT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define KT_VPRINTF(format_index) __attribute__((format(printf, format_index, 0)))
#define KT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The values are the programs' exit codes. */
enum kt_status { KT_OK = 0, KT_FAILED = 1, KT_USAGE = 2, KT_SKIPPED = 77 };

/* Holds no pointer, so it may be copied and may live in shared memory. */
struct kt_error {
    enum kt_status status;
    int code; /* an errno value, or 0 */
    char message[1016];
};

/* A non-zero code appends its description and, where it points at a limit, that limit's name. */
void kt_error_set(struct kt_error *error, enum kt_status status, int code, const char *format, ...)
    KT_PRINTF(4);

/* Puts "CONTEXT: " before the message. */
void kt_error_prefix(struct kt_error *error, const char *format, ...) KT_PRINTF(2);

/* After a failure to start a thread or a process: names the limits behind EAGAIN, which means
 * something else elsewhere. */
void kt_error_blame_task_limits(struct kt_error *error);

/* "ok", "skipped" or "failed". */
const char *kt_status_name(enum kt_status status);

static inline int kt_failure(void)
{
    return -1;
}

/* Each fills the error and is -1: return kt_fail_errno(error, "open %s", path); */
#define kt_fail(error, ...) (kt_error_set(error, KT_FAILED, 0, __VA_ARGS__), kt_failure())
#define kt_fail_code(error, code, ...)                                                             \
    (kt_error_set(error, KT_FAILED, code, __VA_ARGS__), kt_failure())
#define kt_fail_errno(error, ...) kt_fail_code(error, errno, __VA_ARGS__)
#define kt_fail_to_start(error, code, ...)                                                         \
    (kt_error_set(error, KT_FAILED, code, __VA_ARGS__), kt_error_blame_task_limits(error),         \
     kt_failure())
#define kt_fail_within(error, ...) (kt_error_prefix(error, __VA_ARGS__), kt_failure())
#define kt_usage(error, ...) (kt_error_set(error, KT_USAGE, 0, __VA_ARGS__), kt_failure())
/* The message gives the reason, then the remedy. */
#define kt_skip(error, ...) (kt_error_set(error, KT_SKIPPED, 0, __VA_ARGS__), kt_failure())

#endif
