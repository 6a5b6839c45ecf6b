/* The file system that holds the scratch space. */
#include "host.h"
#include "parts.h"
#include "tree.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <ktoll/file.h>
#include <math.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

struct mount {
    char *type;
    struct kt_strings options;
};

/* The mount table writes a space in a path as \040. */
static void unescape(char *path)
{
    char *out = path;
    for (const char *in = path; *in; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
}

static bool lies_under(const char *path, const char *mount_point)
{
    size_t length = strlen(mount_point);
    return kt_starts_with(path, mount_point) &&
           (length == 1 || path[length] == '/' || !path[length]);
}

/* By the mount's id where that is known, since one mount can hide another; else by the path. */
static void find_mount(struct mount *mount, const char *root, const char *path, double mount_id)
{
    enum { ID = 0, MOUNT_POINT = 4, OPTIONS = 5 };
    KT_SCOPED_MEMORY char *table = host_read(root, "/proc/self/mountinfo");
    char *rest = table;
    size_t longest = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *tail = strstr(line, " - "), *fields[OPTIONS + 1];
        if (!tail)
            continue;
        *tail = '\0';
        tail += 3;
        for (size_t i = 0; i < KT_LENGTH(fields); i++)
            fields[i] = strsep(&line, " ");
        const char *type = strsep(&tail, " ");
        strsep(&tail, " "); /* the source, which may name a server */
        if (!fields[OPTIONS] || !tail)
            continue;
        unescape(fields[MOUNT_POINT]);
        size_t length = strlen(fields[MOUNT_POINT]);
        if (isnan(mount_id) ? length < longest || !lies_under(path, fields[MOUNT_POINT])
                            : strtod(fields[ID], NULL) != mount_id)
            continue;
        longest = length;
        free(mount->type);
        mount->type = kt_copy(type);
        kt_strings_free(&mount->options);
        kt_strings_split(&mount->options, fields[OPTIONS], ",");
        kt_strings_split(&mount->options, tail, ",");
    }
}

/* Inside a chroot, the mount that holds the root is not in the table. */
static void describe_unlisted(struct mount *mount, const struct statfs *status)
{
    static const struct {
        uint32_t number;
        const char *name;
    } types[] =
        {
            {0xef53, "ext4"},      {0x58465342, "xfs"},  {0x9123683e, "btrfs"},
            {0x2fc12fc1, "zfs"},   {0xf2f52010, "f2fs"}, {0x01021994, "tmpfs"},
            {0x858458f6, "ramfs"}, {0x6969, "nfs"},      {0x794c7630, "overlay"},
            {0x65735546, "fuse"},  {0x01021997, "9p"},
        },
      flags[] = {
          {ST_NOSUID, "nosuid"},    {ST_NODEV, "nodev"},     {ST_NOEXEC, "noexec"},
          {ST_SYNCHRONOUS, "sync"}, {ST_NOATIME, "noatime"}, {ST_RELATIME, "relatime"},
      };
    for (size_t i = 0; i < KT_LENGTH(types) && !mount->type; i++)
        if (types[i].number == (uint32_t)status->f_type)
            mount->type = kt_copy(types[i].name);
    if (!mount->type)
        mount->type = kt_format("0x%x", (unsigned)status->f_type);
    kt_strings_add(&mount->options, status->f_flags & ST_RDONLY ? "ro" : "rw");
    for (size_t i = 0; i < KT_LENGTH(flags); i++)
        if ((uint32_t)status->f_flags & flags[i].number)
            kt_strings_add(&mount->options, flags[i].name);
}

/* Returns the free bytes, or NaN. */
static double examine_live(struct mount *mount, const char *path)
{
    KT_SCOPED(kt_close) int descriptor = open(path, O_PATH | O_CLOEXEC);
    struct statfs status;
    if (descriptor < 0 || fstatfs(descriptor, &status) < 0)
        return NAN;
    KT_SCOPED_MEMORY char *details = kt_read_setting("/proc/self/fdinfo/%d", descriptor);
    find_mount(mount, "", path, host_field_number(details, "mnt_id"));
    if (!mount->type)
        describe_unlisted(mount, &status);
    return (double)status.f_bavail * (double)status.f_bsize;
}

/* A live system is an overlay whose upper layer is in memory. */
static bool is_in_memory(const char *path, bool follow_overlay)
{
    struct mount mount = {0};
    examine_live(&mount, path);
    bool in_memory =
        mount.type && fnmatch("@(tmp|devtmp|ram|root)fs", mount.type, FNM_EXTMATCH) == 0;
    for (size_t i = 0; i < mount.options.count && follow_overlay; i++)
        if (kt_starts_with(mount.options.items[i], "upperdir="))
            in_memory |= is_in_memory(strchr(mount.options.items[i], '=') + 1, false);
    kt_strings_free(&mount.options);
    free(mount.type);
    return in_memory;
}

int host_check_survives_reboot(const char *directory, struct kt_error *error)
{
    bool in_memory = is_in_memory(directory, true);
    if (!in_memory && !lies_under(directory, "/tmp"))
        return 0;
    return kt_fail(
        error, "a reboot would empty %s, which is %s; move it to your home directory or /var/lib",
        directory, in_memory ? "in memory" : "under /tmp");
}

void host_add_scratch(struct kt_json *record, const char *root, const char *directory,
                      const struct host_names *names, bool anonymous)
{
    char *resolved = *root ? NULL : realpath(directory, NULL);
    const char *path = resolved ? resolved : directory;
    struct mount mount = {0};
    double free_bytes = NAN;
    if (*root)
        find_mount(&mount, root, path, NAN);
    else
        free_bytes = examine_live(&mount, path);

    KT_SCOPED(kt_strings_free) struct kt_strings shown = {0};
    for (size_t i = 0; i < mount.options.count; i++) {
        const char *option = mount.options.items[i];
        KT_SCOPED_MEMORY char *hidden =
            strchr(option, '=') ? host_names_hide_setting(names, option) : kt_copy(option);
        if (!kt_strings_contain(&shown, hidden) && !(anonymous && strchr(option, '/')))
            kt_strings_add(&shown, hidden);
    }
    struct kt_json *scratch = kt_json_put_object(record, "scratch");
    host_put_owned(scratch, "path", anonymous ? NULL : host_names_hide(names, path));
    host_put_owned(scratch, "file_system", mount.type);
    kt_json_put_strings(scratch, "mount_options", &shown);
    kt_json_put_number(scratch, "free_bytes", free_bytes);
    kt_strings_free(&mount.options);
    free(resolved);
}
