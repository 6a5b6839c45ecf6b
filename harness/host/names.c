#include "names.h"
#include "host.h"
#include "tree.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <ktoll/random.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A shorter name is hidden only as a whole word, or "al" would be cut out of "local". */
enum { DISTINCTIVE_LENGTH = 6 };

static char *host_name(const char *root)
{
    struct utsname system;
    if (!*root && uname(&system) == 0)
        return kt_copy(system.nodename);
    return host_read(root, "/proc/sys/kernel/hostname");
}

static void add_name(struct kt_strings *list, const char *name)
{
    static const char *const nobody[] = {"", "/", "root", "localhost", "(none)"};
    if (!name || kt_strings_contain(list, name))
        return;
    for (size_t i = 0; i < KT_LENGTH(nobody); i++)
        if (strcmp(name, nobody[i]) == 0)
            return;
    kt_strings_add(list, name);
}

/* Installers name volume groups after the host, and the device mapper doubles their hyphens. */
static void add_host(struct kt_strings *hosts, char *name)
{
    if (!name)
        return;
    add_name(hosts, name);
    name[strcspn(name, ".")] = '\0';
    add_name(hosts, name);
    KT_SCOPED(kt_text_free) struct kt_text doubled = {0};
    for (const char *letter = name; *letter; letter++)
        kt_text_add_bytes(&doubled, *letter == '-' ? "--" : letter, *letter == '-' ? 2 : 1);
    add_name(hosts, doubled.data);
    free(name);
}

/* getpwuid would load modules, which a static program cannot. */
static void add_account(struct host_names *names, const char *root)
{
    KT_SCOPED_MEMORY char *accounts = host_read(root, "/etc/passwd");
    char *rest = accounts;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *fields[6] = {0};
        for (size_t i = 0; i < KT_LENGTH(fields); i++)
            fields[i] = strsep(&line, ":");
        if (fields[5] && *fields[2] && strtoul(fields[2], NULL, 10) == getuid()) {
            add_name(&names->users, fields[0]);
            add_name(&names->homes, fields[5]);
        }
    }
}

struct host_names host_names_find(const char *root)
{
    static const char *const variables[] = {"USER", "LOGNAME", "SUDO_USER", "DOAS_USER"};
    struct host_names names = {0};
    add_host(&names.hosts, host_name(root));
    add_host(&names.hosts, host_read(root, "/etc/hostname"));
    for (size_t i = 0; i < KT_LENGTH(variables); i++)
        add_name(&names.users, getenv(variables[i]));
    add_name(&names.homes, getenv("HOME"));
    add_account(&names, root);
    return names;
}

void host_names_free(struct host_names *names)
{
    kt_strings_free(&names->hosts);
    kt_strings_free(&names->users);
    kt_strings_free(&names->homes);
}

/* The length of the longest name that stands at this place, or 0. */
static size_t name_at(const struct kt_strings *list, const char *place, bool starts_word)
{
    size_t longest = 0;
    for (size_t i = 0; i < list->count; i++) {
        size_t length = strlen(list->items[i]);
        if (length <= longest || !kt_starts_with(place, list->items[i]))
            continue;
        bool is_word = starts_word && !isalnum((unsigned char)place[length]);
        if (is_word || (length >= DISTINCTIVE_LENGTH && *place != '/'))
            longest = length;
    }
    return longest;
}

/* Whatever follows /home/ is somebody's name, if not this user's. */
static size_t account_at(const char *text, const char *place)
{
    static const char *const parents[] = {"/home/", "/Users/", "/media/"};
    for (size_t i = 0; i < KT_LENGTH(parents); i++) {
        size_t length = strlen(parents[i]);
        if ((size_t)(place - text) >= length && kt_starts_with(place - length, parents[i]))
            return strcspn(place, "/ \t\n:,'\"");
    }
    return 0;
}

char *host_names_hide(const struct host_names *names, const char *text)
{
    if (!text)
        return NULL;
    struct kt_text hidden = {0};
    for (const char *place = text; *place;) {
        bool starts_word = place == text || !isalnum((unsigned char)place[-1]);
        const struct {
            size_t length;
            const char *replacement;
        } matches[] = {
            {name_at(&names->homes, place, starts_word), "~"},
            {account_at(text, place), "<user>"},
            {name_at(&names->hosts, place, starts_word), "<host>"},
            {name_at(&names->users, place, starts_word), "<user>"},
        };
        size_t best = 0;
        for (size_t i = 1; i < KT_LENGTH(matches); i++)
            if (matches[i].length > matches[best].length)
                best = i;
        if (matches[best].length) {
            kt_text_add(&hidden, matches[best].replacement);
            place += matches[best].length;
        } else {
            kt_text_add_bytes(&hidden, place++, 1);
        }
    }
    return kt_text_take(&hidden);
}

#define SECRET_KEYS "*@(pass|pwd|psk|key|token|secret|cred|auth|cookie|setenv)*"
#define HARMLESS_KEYS "@(*bypass_disable|*passthrough|*nopauth|rcu*bypass*)"
/* Their values name machines, people or disks. */
#define PRIVATE_KEYS                                                                               \
    "@(ip|ds|unc|user|*name|*addr|*domain|*server*|nfsroot*|netroot|BOOTIF|*iscsi*|*luks*|"        \
    "netconsole|*machine_id|lowerdir*|upperdir|workdir|rd.lvm.*|cryptdevice)"

static bool key_matches(const char *pattern, const char *setting)
{
    KT_SCOPED_MEMORY char *key = kt_copy_bytes(setting, strcspn(setting, "="));
    return fnmatch(pattern, key, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

bool host_is_secret(const char *setting)
{
    bool secret = fnmatch("*=*:*@*", setting, 0) == 0;
    /* One flag may wrap another, as in init_args=token=x. */
    for (const char *rest = setting; !secret && strchr(rest, '='); rest = strchr(rest, '=') + 1)
        secret = key_matches(SECRET_KEYS, rest) && !key_matches(HARMLESS_KEYS, rest);
    return secret;
}

char *host_names_hide_setting(const struct host_names *names, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return host_names_hide(names, setting);
    bool is_private = host_is_secret(setting) || key_matches(PRIVATE_KEYS, setting) ||
                      strstr(equals, ":/") || strchr(equals, '@') || strstr(equals, "=nfs:");
    KT_SCOPED_MEMORY char *value = host_names_hide(names, equals + 1);
    return kt_format("%.*s=%s", (int)(equals - setting), setting, is_private ? "<hidden>" : value);
}

char *host_without_names(const char *text)
{
    KT_SCOPED(host_names_free) struct host_names names = host_names_find("");
    return host_names_hide(&names, text ? text : "");
}

/* Adding the earlier state back in keeps a step from being undone. */
static uint64_t absorb(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash += kt_mix(hash ^ (unsigned char)*text);
    return kt_mix(hash);
}

/* Clones of one image share a machine id, and unrelated machines may share a name, so both count.
 * The hardware's serial numbers would be better, but only root may read them. */
char *host_identity(const char *root)
{
    uint64_t hash = absorb(0, "ktoll host 1");
    const char *chosen = getenv("KTOLL_HOST");
    if (chosen && *chosen)
        return kt_format("%016" PRIx64, absorb(hash, chosen));

    KT_SCOPED_MEMORY char *machine_id = host_read(root, "/etc/machine-id");
    if (!machine_id)
        machine_id = host_read(root, "/var/lib/dbus/machine-id");
    KT_SCOPED_MEMORY char *name = host_name(root);
    return kt_format("%016" PRIx64, absorb(absorb(hash, machine_id), name));
}
