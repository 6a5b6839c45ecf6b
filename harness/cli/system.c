/* ktoll system: the system record, for people or as JSON. */
#include "harness/boots/advice.h"
#include "harness/host/host.h"
#include "harness/host/mitigations.h"

#include "harness/base/terminal.h"
#include <ktoll/command.h>
#include <ktoll/version.h>
#include <string.h>
#include <sys/stat.h>

enum { SHOW_RECORD, SHOW_MITIGATIONS, SHOW_SWITCHABLE, SHOW_NEXT };

struct settings {
    unsigned show;
    bool json, anonymous;
    char *directory, *root;
};

static const struct kt_option options[] = {
    {"show", KT_CHOICE(struct settings, show, "record|mitigations|switchable|next"),
     .preset = "record",
     .help = "or only the active mitigations, the changes that ab can switch on without a reboot, "
             "or the experiment that suits this machine"},
    {"json", KT_FLAG(struct settings, json), .help = "print the record as results store it"},
    {"anonymous", KT_FLAG(struct settings, anonymous),
     .help = "drop paths, and boot flags unrelated to performance"},
    {"dir", KT_TEXT(struct settings, directory), .value_name = "DIR",
     .help = "describe the file system of this scratch directory"},
    {"root", KT_TEXT(struct settings, root), .value_name = "DIR",
     .help = "describe the machine whose proc, sys and etc were copied here"},
    {0},
};

/* Each row joins those of its facts that are known. "{part.key}" stands for a value. */
static const struct {
    const char *heading, *facts[6];
} rows[] = {
    {"CPU", {"{cpu.model}", "{architecture}", "{cpu.signature}", "microcode {cpu.microcode}"}},
    {"Topology",
     {"CPUs {cpu.online}", "cores {cpu.cores}", "packages {cpu.packages}",
      "NUMA nodes {cpu.numa_nodes}", "SMT {cpu.smt}"}},
    {"Frequency",
     {"governor {cpu.governor}", "driver {cpu.frequency_driver}", "up to {cpu.max_mhz} MHz",
      "boost {cpu.boost}"}},
    {"Limits", {"CPUs {cpu.allowed}", "quota {cpu.quota} CPUs", "memory {memory.limit_bytes}"}},
    {"Memory",
     {"{memory.total_bytes}", "swap {memory.swap_bytes}", "pages of {memory.page_bytes}",
      "huge pages {memory.huge_pages}"}},
    {"Platform", {"hypervisor {virtualization}", "container {container}", "emulation {emulated}"}},
    {"Kernel", {"{kernel.release}", "{kernel.version}"}},
    {"Distribution", {"{distribution}"}},
    {"Boot flags", {"{kernel.boot_flags}"}},
    {"Identity", {"host {host_id}", "boot {boot_id}"}},
    {"This task",
     {"SSBD {task.ssbd}", "STIBP {task.stibp}", "seccomp filters {task.seccomp_filters}"}},
    {"Features", {"FSGSBASE {fsgsbase}", "page-table isolation {page_table_isolation}"}},
    {"Clock",
     {"{clock.source}", "{clock.cost_ns} ns a reading", "smallest step {clock.resolution_ns} ns"}},
    {"Scratch",
     {"{scratch.path}", "{scratch.file_system}", "{scratch.free_bytes} free",
      "mounted {scratch.mount_options}"}},
    {"Build",
     {"ktoll {build.version}", "{build.compiler}", "{build.libc}", "LZ4 {build.lz4}",
      "{build.link}"}},
};

static void add_size(struct kt_text *text, double size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; size_bytes >= 1024 && unit + 1 < KT_LENGTH(units); unit++)
        size_bytes /= 1024;
    kt_text_printf(text, "%.*g %s", size_bytes < 999 ? 3 : 4, size_bytes, units[unit]);
}

static void add_value(struct kt_text *text, const struct kt_json *value)
{
    if (value->type == KT_JSON_BOOLEAN)
        kt_text_add(text, value->boolean ? "on" : "off");
    else if (value->type == KT_JSON_NUMBER && strstr(value->key, "_bytes"))
        add_size(text, value->number);
    else if (value->type == KT_JSON_NUMBER)
        kt_text_printf(text, "%g", value->number);
    else if (value->type == KT_JSON_STRING)
        kt_text_add(text, value->string);
    KT_JSON_EACH (word, value)
        kt_text_printf(text, "%s%s", kt_json_string(word, NULL, ""), word->next ? " " : "");
}

static void add_fact(struct kt_text *row, const struct kt_json *record, const char *fact)
{
    const char *open = strchr(fact, '{'), *close = strchr(fact, '}');
    KT_SCOPED_MEMORY char *path = kt_copy_bytes(open + 1, (size_t)(close - open - 1));
    const struct kt_json *value = record;
    for (char *rest = path; rest;)
        value = kt_json_get(value, strsep(&rest, "."));
    if (!value || value->type == KT_JSON_NULL || (value->type == KT_JSON_ARRAY && !value->count))
        return;
    kt_text_printf(row, "%s%.*s", row->length ? ", " : "", (int)(open - fact), fact);
    add_value(row, value);
    kt_text_add(row, close + 1);
}

static void print_facts(const struct kt_json *record)
{
    struct kt_table table = {.alignment = "ll"};
    for (size_t i = 0; i < KT_LENGTH(rows); i++) {
        KT_SCOPED(kt_text_free) struct kt_text row = {0};
        for (const char *const *fact = rows[i].facts; *fact; fact++)
            add_fact(&row, record, *fact);
        if (row.length) {
            kt_table_add(&table, KT_BOLD, "%s", rows[i].heading);
            kt_table_add(&table, KT_PLAIN, "%s", row.data);
        }
    }
    kt_table_print(&table, stdout);
}

static void print_vulnerabilities(const struct kt_json *states)
{
    if (!kt_json_first(states))
        return;
    struct kt_table table = {.alignment = "ll"};
    kt_table_headings(&table, "Vulnerability|State");
    KT_JSON_EACH (entry, states) {
        const char *state = kt_json_string(entry, NULL, "unreadable");
        enum kt_color color = strstr(state, "Vulnerable") ? KT_YELLOW : KT_PLAIN;
        kt_table_add(&table, KT_PLAIN, "%s", entry->key);
        kt_table_add(&table, strcmp(state, "Not affected") == 0 ? KT_DIM : color, "%s", state);
    }
    putchar('\n');
    kt_table_print(&table, stdout);
}

static void print_mitigations(const struct kt_json *record)
{
    struct kt_table table = {.alignment = "lll"};
    for (unsigned i = 0; i < HOST_MECHANISMS; i++) {
        struct host_mechanism found = host_mechanism(record, i);
        if (!found.flags.count)
            continue;
        struct host_evidence off = host_mitigation_evidence(
            found.flags.items[0], (struct host_boot){.flags = &found.flags, .record = record});
        KT_SCOPED_MEMORY char *against = kt_strings_join(&found.vulnerabilities, ", ");
        KT_SCOPED_MEMORY char *flags = kt_strings_join(&found.flags, " ");
        if (!table.cell_count)
            kt_table_headings(&table, "Active mitigation|Against|Boot flags that turn it off");
        kt_table_add(&table, KT_PLAIN, "%s%s", found.title,
                     off.holds == HOST_UNREPORTED               ? " (perhaps)"
                     : strstr(off.report, "disabled via prctl") ? " (on request)"
                                                                : "");
        kt_table_add(&table, KT_PLAIN, "%s", against);
        kt_table_add(&table, KT_PLAIN, "%s", flags);
        kt_strings_free(&found.flags);
        kt_strings_free(&found.vulnerabilities);
        kt_strings_free(&found.overlaps);
    }
    if (table.cell_count)
        kt_table_print(&table, stdout);
    else
        puts("The kernel reports no active mitigation that ktoll knows.");
}

static void print_switchable(const struct kt_json *record)
{
    KT_SCOPED(kt_strings_free) struct kt_strings changes = {0};
    advice_switchable(record, &changes);
    for (size_t i = 0; i < changes.count; i++)
        puts(changes.items[i]);
}

static void print_next(const struct kt_json *record, bool is_this_machine)
{
    struct advice advice = advice_next(record, is_this_machine && advice_has_guests());
    KT_SCOPED(kt_text_free) struct kt_text program = {0};
    kt_text_add_shell_word(&program, program_invocation_name);
    kt_print_wrapped(stdout, "", "%s:", advice.purpose);
    printf("  %s %s\n", program.data, advice.arguments);
}

static int check_directory(const char *option, const char *path, struct kt_error *error)
{
    struct stat status;
    if (!path)
        return 0;
    if (stat(path, &status) < 0)
        return kt_usage(error, "--%s %s: %s", option, path, strerror(errno));
    return S_ISDIR(status.st_mode) ? 0 : kt_usage(error, "--%s %s: not a directory", option, path);
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (settings->json && settings->show != SHOW_RECORD)
        return kt_usage(call->error, "--json prints the whole record, so it excludes --show");
    if (check_directory("root", settings->root, call->error) < 0 ||
        (!settings->root && check_directory("dir", settings->directory, call->error) < 0))
        return -1;

    KT_SCOPED_JSON struct kt_json *record = host_record(&(struct host_request){
        .root = settings->root, .scratch = settings->directory, .anonymous = settings->anonymous});
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    KT_SCOPED(kt_warnings_free) struct kt_warnings found = {0};
    host_warnings(record, &found);
    kt_warnings_texts(&found, &warnings);
    kt_json_put(record, "build", kt_build_record());
    kt_json_put_strings(record, "warnings", &warnings);

    if (settings->json) {
        kt_json_print(stdout, record, KT_JSON_INDENTED);
    } else if (settings->show == SHOW_MITIGATIONS) {
        print_mitigations(record);
    } else if (settings->show == SHOW_SWITCHABLE) {
        print_switchable(record);
    } else if (settings->show == SHOW_NEXT) {
        print_next(record, !settings->root);
    } else {
        print_facts(record);
        print_vulnerabilities(kt_json_get(record, "vulnerabilities"));
        puts(warnings.count ? "\nWhat will add noise:" : "\nFound nothing that will add noise.");
        for (size_t i = 0; i < warnings.count; i++)
            kt_print_wrapped(stdout, "- ", "%s", warnings.items[i]);
    }
    return 0;
}

KT_COMMAND(system_command) = {
    .name = "system",
    .summary = "describe the machine, its mitigations and what will add noise",
    .description = "Every result stores this record. It holds no host or user name: machines are "
                   "told apart by a hash of the machine id and the host name, or of KTOLL_HOST if "
                   "that is set, as it should be in containers that get a new name at every start.",
    .examples = "ktoll system\nktoll system --json --anonymous\nktoll system --dir /mnt/nvme",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
