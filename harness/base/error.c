#include <ktoll/error.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* These errno values mean a limit, but their usual descriptions do not say which. */
static const char *limit_behind(int code)
{
    switch (code) {
    case EMFILE:
        return " (raise the limit on open files, ulimit -n)";
    case EFBIG:
        return " (raise the limit on file size, ulimit -f)";
    case ENOMEM:
        return " (out of memory or address space; see ulimit -v)";
    case ENOSPC:
    case EDQUOT:
        return " (free some space, or choose another directory with --dir)";
    default:
        return "";
    }
}

static void append(struct kt_error *error, const char *text)
{
    size_t used = strlen(error->message);
    size_t length = strnlen(text, sizeof error->message - used - 1);
    memcpy(error->message + used, text, length);
    error->message[used + length] = '\0';
}

void kt_error_set(struct kt_error *error, enum kt_status status, int code, const char *format, ...)
{
    /* Formatted aside, because an argument may be the old message. */
    struct kt_error fresh = {.status = status, .code = code};
    size_t room_for_cause = code ? 160 : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message - room_for_cause, format, arguments);
    va_end(arguments);
    if (code) {
        char buffer[96];
        append(&fresh, ": ");
        append(&fresh, strerror_r(code, buffer, sizeof buffer));
        append(&fresh, limit_behind(code));
    }
    *error = fresh;
}

void kt_error_prefix(struct kt_error *error, const char *format, ...)
{
    struct kt_error fresh = {.status = error->status, .code = error->code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message / 2, format, arguments);
    va_end(arguments);
    append(&fresh, ": ");
    append(&fresh, error->message);
    *error = fresh;
}

void kt_error_blame_task_limits(struct kt_error *error)
{
    if (error->code == EAGAIN)
        append(error, " (raise the limit on processes or address space: ulimit -u, ulimit -v, "
                      "or the cgroup's pids.max)");
}

const char *kt_status_name(enum kt_status status)
{
    return status == KT_OK ? "ok" : status == KT_SKIPPED ? "skipped" : "failed";
}
