/* The kernel's configuration, cut down to one string of the options that are set. */
#include "gunzip.h"
#include "host.h"
#include "parts.h"
#include "tree.h"

#include <fnmatch.h>
#include <ktoll/file.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { MAX_FILE_BYTES = 2 << 20 }; /* a distribution's takes 300 KiB */

/* Other strings hold command lines, host names and paths of keys. */
#define SAFE_STRINGS                                                                               \
    "@(LSM|DEFAULT_@(TCP_CONG|NET_SCH|IOSCHED|SECURITY)|ZSWAP_*_DEFAULT|ZRAM_DEF_COMP)=*"
#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static void add_option(struct kt_text *options, const char *option)
{
    int name_length = (int)strspn(option, NAME_BYTES);
    if (!name_length || option[name_length] != '=')
        return;
    const char *value = option + name_length + 1;
    bool quoted = *value == '"';
    int length = (int)strspn(value + quoted, NAME_BYTES ",-");
    if (!length || strcmp(value + quoted + length, quoted ? "\"" : "") != 0 ||
        strcmp(value, "n") == 0 || (quoted && fnmatch(SAFE_STRINGS, option, FNM_EXTMATCH) != 0))
        return;
    kt_text_printf(options, "%s%.*s", options->length ? " " : "", name_length, option);
    if (strcmp(value, "y") != 0)
        kt_text_printf(options, "=%.*s", length, value + quoted);
}

static double modified_seconds(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (double)status.st_mtime : NAN;
}

/* Unless the record has one. A file that changed after `latest_seconds` is of a later kernel. */
static void add_file(struct kt_json *kernel, char *owned_path, double latest_seconds)
{
    KT_SCOPED_MEMORY char *path = owned_path;
    KT_SCOPED(kt_text_free) struct kt_text file = {0}, options = {0};
    struct kt_error ignored;
    if (kt_json_string(kernel, "config", NULL) || !(modified_seconds(path) <= latest_seconds) ||
        kt_read_file(path, MAX_FILE_BYTES, &file, &ignored) < 0)
        return;
    KT_SCOPED_MEMORY char *unpacked = host_gunzip(file.data, file.length, MAX_FILE_BYTES);
    for (char *rest = unpacked ? unpacked : file.data, *line; (line = strsep(&rest, "\r\n"));)
        if (kt_starts_with(line, "CONFIG_"))
            add_option(&options, line + strlen("CONFIG_"));
    kt_json_put_string(kernel, "config", options.data);
}

void host_add_config(struct kt_json *kernel, const char *root, const char *release)
{
    double boot_seconds =
        *root ? INFINITY : (double)time(NULL) - host_read_number("", "/proc/uptime");
    kt_json_put_null(kernel, "config");
    add_file(kernel, kt_format("%s/proc/config.gz", root), INFINITY);
    if (!release)
        return;
    add_file(kernel, kt_format("%s/boot/config-%s", root, release), boot_seconds);
    add_file(kernel, kt_format("%s/lib/modules/%s/config", root, release), boot_seconds);
    add_file(kernel, kt_format("%s/lib/modules/%s/build/.config", root, release), boot_seconds);
}

void host_add_image_config(struct kt_json *record, const char *image)
{
    struct kt_json *kernel = kt_json_get(record, "kernel");
    char *directory = kernel && kernel->type == KT_JSON_OBJECT ? realpath(image, NULL) : NULL;
    if (!directory)
        return;
    char *name = strrchr(directory, '/');
    *name++ = '\0';
    if (fnmatch("*.@(efi|gz)", name, FNM_EXTMATCH) == 0)
        *strrchr(name, '.') = '\0';
    const char *release = name + strcspn(name, "-");
    add_file(kernel, kt_format("%s/config%s", directory, release), INFINITY);
    if (!*release) {
        bool in_tree = fnmatch("*/arch/*/boot", directory, 0) == 0;
        add_file(kernel, kt_format("%s%s/.config", directory, in_tree ? "/../../.." : ""),
                 modified_seconds(image));
    }
    free(directory);
}
