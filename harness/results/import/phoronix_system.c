/* Turns Phoronix's descriptions of a system into the keys of ktoll's own system record. */
#include "phoronix.h"

#include <ctype.h>
#include <string.h>

/* Members of an object are found by linear search. */
enum { MAX_MEMBERS = 100 };

struct kt_json *phoronix_system(struct import *import, const char *label, const char *started,
                                size_t line)
{
    struct result_run *run = import_run(import, label, line);

    if (!run)
        return NULL;
    if (!run->started && *started)
        run->started = kt_copy(started);
    if (!run->system)
        run->system = loader_keep(import->loader, kt_json_new(KT_JSON_OBJECT));
    return kt_json_get(run->system, NULL);
}

static struct kt_json *group(struct kt_json *system, const char *name)
{
    struct kt_json *found = kt_json_get(system, name);

    return found ? found : kt_json_put_object(system, name);
}

static void put(struct kt_json *object, const char *key, const char *value)
{
    if (*key && *value && object->count < MAX_MEMBERS && strlen(key) <= RESULT_MAX_NAME_BYTES)
        kt_json_put_string(object, key, value);
}

/* Cuts "text (inside)" in two, and returns the inside or "". */
static const char *split_brackets(char *text)
{
    char *opening = strrchr(text, '(');
    size_t length = strlen(text);

    if (!opening || opening == text || opening[-1] != ' ' || text[length - 1] != ')')
        return "";
    opening[-1] = text[length - 1] = '\0';
    return opening + 1;
}

static void describe_processor(struct kt_json *cpu, char *value)
{
    const char *counts = strstr(value, " Core") ? split_brackets(value) : "";
    const char *slash = strchr(counts, '/');
    long cores = strtol(counts, NULL, 10);
    long threads = slash ? strtol(slash + 1, NULL, 10) : cores;

    put(cpu, "model", value);
    if (cores > 0 && threads > 0) {
        kt_json_put_number(cpu, "cores", (double)cores);
        kt_json_put_number(cpu, "online", (double)threads);
    }
}

void phoronix_add_part(struct kt_json *system, const char *key, char *value)
{
    if (strcmp(key, "Processor") == 0) {
        describe_processor(group(system, "cpu"), value);
    } else if (strcmp(key, "Kernel") == 0) {
        put(system, "architecture", split_brackets(value));
        put(group(system, "kernel"), "release", value);
    } else if (strcmp(key, "OS") == 0) {
        put(system, "distribution", value);
    } else if (strcmp(key, "File-System") == 0) {
        put(group(system, "scratch"), "file_system", value);
    } else {
        put(group(system, "described"), key, value);
    }
}

/* Values hold commas too, so only ", Key: " ends one. */
static char *next_part(char *at)
{
    for (; *at; at++) {
        if (at[0] != ',' || at[1] != ' ' || !isupper((unsigned char)at[2]))
            continue;

        char *end = at + 2;

        while (isalnum((unsigned char)*end) || *end == ' ' || *end == '-')
            end++;
        if (end[0] == ':' && end[1] == ' ') {
            *at = '\0';
            return at + 2;
        }
    }
    return NULL;
}

void phoronix_describe(struct kt_json *system, const char *prose)
{
    KT_SCOPED_MEMORY char *copy = kt_copy(prose);

    for (char *part = copy, *next; part; part = next) {
        next = next_part(part);

        char *key = strsep(&part, ":");

        if (part)
            phoronix_add_part(system, kt_trim(key), kt_trim(part));
    }
}

/* "mds: Not affected + meltdown: Mitigation of PTI". The kernel itself says "Mitigation: PTI". */
static void add_vulnerabilities(struct kt_json *system, const char *list)
{
    static const char reworded[] = "Mitigation of ";
    KT_SCOPED_MEMORY char *copy = kt_copy(list);
    size_t count = 0;

    for (char *item = copy, *next; item && count < MAX_MEMBERS; item = next, count++) {
        next = strstr(item, " + ");
        /* A state may hold " + " too: an item starts with a lower-case name and a colon. */
        while (next && next[3 + strspn(next + 3, "abcdefghijklmnopqrstuvwxyz0123456789_")] != ':')
            next = strstr(next + 1, " + ");
        if (next) {
            *next = '\0';
            next += 3;
        }

        char *name = strsep(&item, ":");

        if (!item)
            continue;

        const char *state = kt_trim(item);
        KT_SCOPED_MEMORY char *worded = kt_starts_with(state, reworded)
                                            ? kt_format("Mitigation: %s", state + strlen(reworded))
                                            : kt_copy(state);

        put(group(system, "vulnerabilities"), kt_trim(name), worded);
    }
}

void phoronix_add_details(struct kt_json *system, const struct kt_json *details)
{
    static const char huge_pages[] = "Transparent Huge Pages: ";

    KT_JSON_EACH (detail, details) {
        const char *value = kt_json_string(detail, NULL, "");
        KT_SCOPED(kt_strings_free) struct kt_strings words = {0};

        if (!detail->key || !*value)
            continue;
        if (strcmp(detail->key, "cpu-scaling-governor") == 0) {
            put(group(system, "cpu"), "governor", value);
        } else if (strcmp(detail->key, "cpu-microcode") == 0) {
            put(group(system, "cpu"), "microcode", value);
        } else if (strcmp(detail->key, "security") == 0) {
            add_vulnerabilities(system, value);
        } else if (strcmp(detail->key, "kernel-parameters") == 0) {
            kt_strings_split(&words, value, " ");
            kt_json_put_strings(group(system, "kernel"), "boot_flags", &words);
        } else if (kt_starts_with(value, huge_pages)) {
            put(group(system, "memory"), "huge_pages", value + strlen(huge_pages));
        } else {
            put(group(system, "described"), detail->key, value);
        }
    }
}
