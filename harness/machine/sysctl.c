/* The `sysctl:` change: settings of the running kernel, held for a turn. The guardian has their
 * earlier values, so they come back however this process ends. */
#include "change.h"

#include "harness/process/guardian.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <ktoll/file.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* As PATH=VALUE: what the kernel takes and never gives back, or takes as an order. */
#define IRREVERSIBLE                                                                               \
    "@(/proc/sys/kernel/@(@(modules_disabled|kexec_load_*|tainted)=*|unprivileged_bpf_disabled=1|" \
    "yama/ptrace_scope=3)|/sys/kernel/security/lockdown=*|/sys/power/state=*|*/smt/control="       \
    "forceoff)"

#define VM "/proc/sys/vm/"

/* Setting one of two zeroes the other, and only setting that one again undoes it. */
static const char *const rivals[][2] = {{VM "dirty_bytes", VM "dirty_ratio"},
                                        {VM "dirty_background_bytes", VM "dirty_background_ratio"},
                                        {VM "overcommit_kbytes", VM "overcommit_ratio"}};

static struct kt_strings locked_paths;

static int find_file(const char *name, char path[PATH_MAX], struct kt_error *error)
{
    KT_SCOPED_MEMORY char *typed = *name == '/' ? kt_copy(name) : kt_format("/proc/sys/%s", name);
    /* With dots between its parts, a name has a slash for each dot in a part. */
    if (name[strcspn(name, "./")] == '.')
        for (char *at = typed + strlen("/proc/sys/"); *at; at++)
            *at = (char)(*at == '.' ? '/' : *at == '/' ? '.' : *at);
    struct stat status;
    if (!realpath(typed, path) || stat(path, &status) < 0)
        return kt_usage(error, "this kernel has no such setting (%s: %s)", typed, strerror(errno));
    if (!S_ISREG(status.st_mode) ||
        !(kt_starts_with(path, "/sys/") || kt_starts_with(path, "/proc/sys/")))
        return kt_usage(error, "%s is not a file under /sys or /proc/sys", path);
    if (!(status.st_mode & S_IRUSR))
        return kt_usage(error, "it cannot be read, so it could not be restored; use hook:");
    return status.st_mode & S_IWUSR ? 0 : kt_usage(error, "it is read-only");
}

/* A second run would take our value for the machine's own, and restore that. The lock lasts as
 * long as the process. */
static int lock(const char *path, struct kt_error *error)
{
    if (kt_strings_contain(&locked_paths, path))
        return 0;
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return kt_skip(error, "%s: %s. Run as root, or in a guest with --kernel", path,
                       strerror(errno));
    if (flock(file, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        close(file);
        return kt_fail(error, "another run of ktoll is changing it");
    }
    kt_strings_add(&locked_paths, path);
    return 0;
}

/* What it would take to set it so: of "always [madvise] never", the word in brackets. */
static char *read_value(const char *path, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *text = kt_read_setting("%s", path);
    if (!text || strchr(text, '\n')) {
        kt_error_set(error, KT_USAGE, 0,
                     "it does not read as one line, so it could not be restored; use hook:");
        return NULL;
    }
    const char *opening = strchr(text, '[');
    bool is_menu = opening && strchr(opening, ']') && kt_starts_with(path, "/sys/");
    return is_menu ? kt_copy_bytes(opening + 1, strcspn(opening + 1, "]")) : kt_copy(text);
}

/* The kernel may answer "Y" to 1, and pad a number or give it in another base. */
static bool same_word(const char *given, const char *kept)
{
    const char *truth =
        fnmatch("@(1|y|yes|on|true)", given, FNM_EXTMATCH | FNM_CASEFOLD) == 0    ? "@(1|Y|true)"
        : fnmatch("@(0|n|no|off|false)", given, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ? "@(0|N|false)"
                                                                                  : "";
    char *given_end, *kept_end;
    bool same_number = strtoull(given, &given_end, 0) == strtoull(kept, &kept_end, 0);
    return strcmp(given, kept) == 0 || fnmatch(truth, kept, FNM_EXTMATCH) == 0 ||
           strcmp(given, kept + strspn(kept, "0,")) == 0 ||
           (same_number && !*given_end && !*kept_end);
}

static bool same_value(const char *given, const char *kept, bool exactly)
{
    KT_SCOPED(kt_strings_free) struct kt_strings left = {0}, right = {0};
    kt_strings_split(&left, given, " \t");
    kt_strings_split(&right, kept, " \t");
    bool same = left.count == right.count;
    for (size_t i = 0; same && i < left.count; i++)
        same = exactly ? strcmp(left.items[i], right.items[i]) == 0
                       : same_word(left.items[i], right.items[i]);
    return same;
}

static const char *rival_of(const char *path)
{
    for (size_t i = 0; i < KT_LENGTH(rivals); i++)
        for (size_t k = 0; k < 2; k++)
            if (strcmp(path, rivals[i][k]) == 0)
                return rivals[i][!k];
    return NULL;
}

static int keep_value(const char *path, const char *value, struct kt_error *error)
{
    const char *rival = rival_of(path);
    if (rival && strcmp(value, "0") == 0) {
        KT_SCOPED_MEMORY char *in_force = read_value(rival, error);
        if (!in_force)
            return -1;
        if (strcmp(in_force, "0") != 0)
            return guardian_keep_value(rival, in_force, error);
    }
    return guardian_keep_value(path, value, error);
}

static int replace(const char *path, const char *before, const char *value, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *whole = kt_format("%s=%s", path, value);
    if (fnmatch(IRREVERSIBLE, whole, FNM_EXTMATCH) == 0)
        return kt_usage(error, "the kernel would not let it be restored");
    if (keep_value(path, before, error) < 0)
        return -1;
    if (guardian_write_value(path, value) == 0)
        return 0;
    return errno == EPERM || errno == EACCES
               ? kt_skip(error, "%s. Run as root, or in a guest with --kernel", strerror(errno))
               : kt_usage(error, "the kernel refuses that value: %s", strerror(errno));
}

static int set(const char *assignment, struct kt_strings *changed, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *copy = kt_copy(assignment);
    char path[PATH_MAX], *rest = copy;
    const char *name = kt_trim(strsep(&rest, "=")), *value = rest ? kt_trim(rest) : "";
    if (find_file(name, path, error) < 0 || lock(path, error) < 0)
        return -1;
    KT_SCOPED_MEMORY char *before = read_value(path, error);
    if (!before)
        return -1;
    /* Only the kernel knows whether other spellings are one value: 8 is not the mask 010. */
    if (same_value(value, before, true))
        return 0;
    if (replace(path, before, value, error) < 0)
        return -1;
    KT_SCOPED_MEMORY char *after = read_value(path, error);
    if (!after)
        return -1;
    if (!same_value(value, after, false))
        return kt_usage(error, "it then reads back as '%s'", after);
    if (strcmp(before, after) != 0)
        kt_strings_printf(changed, "%s=%s", path, after);
    return 0;
}

int sysctl_set_only(const struct kt_strings *assignments, struct kt_strings *changed,
                    struct kt_error *error)
{
    struct kt_error ignored;
    if (guardian_restore_values(error) < 0)
        return -1;
    for (size_t i = 0; i < assignments->count; i++) {
        if (set(assignments->items[i], changed, error) < 0) {
            guardian_restore_values(&ignored);
            return kt_fail_within(error, "sysctl:%s", assignments->items[i]);
        }
    }
    return 0;
}
