/* The sampler over a stand-in for the kernel, whose ring is a file. tests/guests/explain.sh has the
 * real one: no suite samples the machine that it runs on. */
#include "harness/machine/sampling/sampler.h"
#include "tests/support/system_tree.h"
#include "tests/support/test.h"

#include <ktoll/clock.h>
#include <ktoll/cpus.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define TEXT 0xffffffff81000000
#define MODULE 0xffffffffc0200000
enum { CHILD = 4000001, GRANDCHILD, STRANGER, KERNEL_THREAD, DATA_BYTES = 4096 };

static const char kallsyms[] = "0000000000021000 A cpu_number\n"
                               "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 T _text\n"
                               "ffffffff81000000 T first\n"
                               "ffffffff81000100 t __pfx_lookup.isra.0\n"
                               "ffffffff81000110 t lookup.isra.0\n"
                               "ffffffff81000200 t __do_sys_getppid\n"
                               "ffffffff81000200 T __ia32_sys_getppid\n"
                               "ffffffff81000200 T __x64_sys_getppid\n"
                               "ffffffff81000300 t lookup.constprop.0.cold\n"
                               "ffffffff81000400 W long_one\n"
                               "ffffffff81003000 T last\n"
                               "ffffffff81004000 D some_data\n"
                               "ffffffffc0204000 t other_one\t[other]\n"
                               "ffffffffc0200000 t module_one\t[mine]\n"
                               "ffffffffc0200080 t $x\t[mine]\n"
                               "ffffffffc0201000 t bpf_prog_0123_sd_devices\t[bpf]\n";

static struct {
    int whole_cpu_errno, own_tasks_errno;
    bool has_counters, enabled;
    struct perf_event_attr timer;
    struct perf_event_mmap_page *page;
    uint64_t last_id;
} fake;

static int fake_open(struct perf_event_attr *attributes, pid_t process, int cpu)
{
    (void)cpu;
    errno = attributes->type == PERF_TYPE_HARDWARE ? (fake.has_counters ? 0 : ENOENT)
            : process < 0                          ? fake.whole_cpu_errno
                                                   : fake.own_tasks_errno;
    if (errno)
        return -1;
    int file = memfd_create("ring", MFD_CLOEXEC);
    ck_assert_int_eq(ftruncate(file, 1 << 20), 0);
    if (attributes->type == PERF_TYPE_SOFTWARE) {
        fake.timer = *attributes;
        fake.page = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        *fake.page = (struct perf_event_mmap_page){.data_offset = 4096, .data_size = DATA_BYTES};
    }
    return file;
}

static int fake_control(int event, unsigned long request, unsigned long argument)
{
    (void)event;
    if (request == PERF_EVENT_IOC_ID)
        *(uint64_t *)argument = ++fake.last_id; /* NOLINT(performance-no-int-to-ptr) */
    if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
        fake.enabled = request == PERF_EVENT_IOC_ENABLE;
    return 0;
}

static struct recorder_kernel kernel = {.open = fake_open, .control = fake_control};
static struct sampler sampler = {.kernel = &kernel};

static void begin(void)
{
    struct kt_cpus cpus;
    struct kt_error error;
    assert_ok(kt_cpus_allowed(&cpus, &error), error);
    assert_ok(kt_cpus_confine(cpus.ids, 1, &error), error);
    free(cpus.ids);
    kernel.root = test_path("root");
    test_system_set("proc/kallsyms", kallsyms);
    test_system_set("proc/sys/kernel/perf_event_paranoid", "2\n");
    test_system_set("proc/4000003/stat", "4000003 (a) b) R 1 5 5 0 -1 4194560 0\n");
    test_system_set("proc/4000004/stat", "4000004 (ksoftirqd/0) S 2 0 0 0 -1 69238848 0\n");
}

static const struct kt_json *ask(const char *request)
{
    struct kt_text text = {0};
    struct kt_json *answer = sampler_answer(&sampler, test_json(request));
    kt_json_write(&text, answer, KT_JSON_ONE_LINE);
    const struct kt_json *kept = test_json(text.data);
    kt_json_free(answer);
    kt_text_free(&text);
    return kept;
}

static const struct kt_json *open_sampler(void)
{
    return ask("{\"do\": \"open\", \"period_ns\": 200000}");
}

static const struct kt_json *close_sampler(void)
{
    return ask("{\"do\": \"close\", \"windows\": [300, 400, 100, 200]}");
}

static void emit(uint32_t type, uint16_t misc, const uint64_t *words, size_t count)
{
    struct perf_event_header header = {.type = type, .misc = misc, .size = 8 + 8 * count};
    char record[40] = {0};
    memcpy(record, &header, sizeof header);
    memcpy(record + sizeof header, words, 8 * count);
    uint64_t head = fake.page->data_head;
    while (head - __atomic_load_n(&fake.page->data_tail, __ATOMIC_ACQUIRE) > DATA_BYTES / 2)
        kt_sleep_ns(KT_MILLISECOND);
    for (size_t i = 0; i < header.size; i++)
        ((char *)fake.page)[4096 + (head + i) % DATA_BYTES] = record[i];
    __atomic_store_n(&fake.page->data_head, head + header.size, __ATOMIC_RELEASE);
}

static void hit_of(uint64_t id, uint64_t time_ns, uint32_t process, uint64_t address)
{
    emit(PERF_RECORD_SAMPLE, address >= TEXT ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
         (uint64_t[]){address, process * 0x100000001U, time_ns, id}, 4);
}

static void hit(uint64_t time_ns, uint32_t process, uint64_t address)
{
    hit_of(99, time_ns, process, address);
}

static void birth(uint64_t time_ns, uint64_t process, uint64_t parent)
{
    emit(PERF_RECORD_FORK, 0, (uint64_t[]){process | parent << 32, process | parent << 32, time_ns},
         3);
}

static void assert_json(const struct kt_json *value, const char *expected)
{
    struct kt_text text = {0};
    kt_json_write(&text, value, KT_JSON_ONE_LINE);
    ck_assert_msg(kt_json_equal(value, test_json(expected)), "%s, not %s", text.data, expected);
    kt_text_free(&text);
}

static const struct {
    uint64_t address;
    const char *name;
} places[] = {
    {TEXT - 1, NULL},
    {TEXT, "first"},
    {TEXT + 0x108, "lookup"},
    {TEXT + 0x1ff, "lookup"},
    {TEXT + 0x200, "__x64_sys_getppid"},
    {TEXT + 0x310, "lookup"},
    {TEXT + 0x2fff, "long_one"},
    {TEXT + 0x3fff, "last"},
    {TEXT + 0x4000, NULL},
    {MODULE + 0x90, "module_one"},
    {MODULE + 0x1010, NULL},
    {MODULE + 0x3000, NULL},
    {MODULE + 0x4fff, "other_one"},
    {MODULE + 0x5000, NULL},
};

TEST(a_function_is_found_by_its_plain_name_and_only_within_its_range)
{
    begin();
    symbols_refresh(&sampler.symbols, kernel.root);
    for (size_t i = 0; i < KT_LENGTH(places); i++)
        ck_assert_pstr_eq(symbols_resolve(&sampler.symbols, places[i].address), places[i].name);
    assert_json(ask("{\"do\": \"lacks\", \"names\": [\"lookup\", \"__do_sys_getppid\", \"gone\", "
                    "\"some_data\", \"(generated code)\"]}"),
                "{\"names\": [\"gone\", \"some_data\"]}");
}

TEST(symbols_are_read_again_only_when_other_modules_are_loaded)
{
    begin();
    test_system_set("proc/modules", "mine 4096 0 - Live 0xffffffffc0200000\n");
    symbols_refresh(&sampler.symbols, kernel.root);
    test_system_set("proc/kallsyms", "ffffffffc0200000 t newcomer\t[new]\n");
    test_system_set("proc/modules", "mine 4096 3 - Live 0xffffffffc0200000\n");
    symbols_refresh(&sampler.symbols, kernel.root);
    ck_assert_str_eq(symbols_resolve(&sampler.symbols, MODULE), "module_one");
    test_system_set("proc/modules", "new 4096 0 - Live 0xffffffffc0200000\n");
    symbols_refresh(&sampler.symbols, kernel.root);
    ck_assert_str_eq(symbols_resolve(&sampler.symbols, MODULE), "newcomer");
}

TEST(only_the_timed_work_of_descendants_and_kernel_threads_counts)
{
    begin();
    assert_json(open_sampler(), "{\"open\": true}");
    ck_assert(!fake.timer.inherit && fake.timer.disabled);
    ask("{\"do\": \"resume\"}");
    ck_assert(fake.enabled);
    /* Rings are read one after another, so a hit can come before the birth of its process. */
    hit(150, GRANDCHILD, TEXT + 0x200);
    birth(10, CHILD, getpid());
    birth(120, GRANDCHILD, CHILD);
    for (uint64_t time_ns = 1; time_ns < 500; time_ns += 2)
        hit(time_ns, CHILD, TEXT + 0x110);
    hit(150, CHILD, 0x401000);
    hit(150, CHILD, MODULE + 0x1010);
    hit(150, KERNEL_THREAD, TEXT);
    hit(150, UINT32_MAX, TEXT);
    hit(150, STRANGER, TEXT + 0x3000);
    hit(150, getpid(), TEXT + 0x3000);
    birth(310, GRANDCHILD, STRANGER);
    hit(320, GRANDCHILD, TEXT + 0x3000);
    ask("{\"do\": \"pause\"}");
    ck_assert(!fake.enabled);
    assert_json(
        close_sampler(),
        "{\"period_ns\": 200000, \"user_hits\": 1, \"kernel_hits\": 104, \"functions\": "
        "{\"lookup\": 100, \"__x64_sys_getppid\": 1, \"first\": 2, \"(generated code)\": 1}}");
}

TEST(counters_are_given_unless_they_were_throttled)
{
    begin();
    fake.has_counters = true;
    open_sampler();
    birth(10, CHILD, getpid());
    for (uint64_t id = 1; id <= 3; id++)
        for (uint64_t time_ns = 50; time_ns < 500; time_ns += 100)
            hit_of(id, time_ns, CHILD, TEXT);
    emit(PERF_RECORD_THROTTLE, 0, (uint64_t[]){150, 3, 3}, 3);
    assert_json(close_sampler(),
                "{\"period_ns\": 200000, \"user_hits\": 0, \"kernel_hits\": 0, "
                "\"cycles\": 2680000, \"instructions\": 3640000, \"functions\": {}}");
}

TEST_EACH(a_recording_with_a_hole_gives_nothing, 2)
{
    begin();
    open_sampler();
    hit(150, KERNEL_THREAD, TEXT);
    emit(row ? PERF_RECORD_LOST : PERF_RECORD_THROTTLE, 0, (uint64_t[]){150, 99, 99}, 3);
    assert_json(close_sampler(), "{}");
}

TEST(the_period_grows_for_long_work_and_for_a_low_limit_on_the_rate)
{
    begin();
    ask("{\"do\": \"open\", \"period_ns\": 200000, \"seconds\": 3600}");
    ck_assert_uint_gt(fake.timer.sample_period, 6 * KT_MILLISECOND);
    close_sampler();
    test_system_set("proc/sys/kernel/perf_event_max_sample_rate", "2000\n");
    open_sampler();
    ck_assert_double_eq(kt_json_number(close_sampler(), "period_ns", 0), 2e6);
}

static const struct {
    int whole_cpu_errno, own_tasks_errno;
    const char *paranoid, *restriction;
    bool opens;
    const char *cause, *remedy;
} limits[] = {
    {EACCES, EACCES, "2", "0", false, "perf_event_paranoid is 2", "CAP_PERFMON"},
    {EPERM, EPERM, "2", "0", false, "Operation not permitted", "container"},
    {ENOSYS, ENOSYS, "", "0", false, "CONFIG_PERF_EVENTS", "--kernel"},
    {EACCES, 0, "1", "0", true, "misses kernel threads", "perf_event_paranoid to 0"},
    {0, 0, "0", "1", true, "kptr_restrict is 1", "CAP_SYSLOG"},
    {0, 0, "2", "2", true, "kptr_restrict is 2", "Set it to 1"},
};

TEST_EACH(what_is_forbidden_is_named_with_its_remedy_and_the_rest_is_given, KT_LENGTH(limits))
{
    bool hidden = strcmp(limits[row].restriction, "0") != 0;
    begin();
    fake.whole_cpu_errno = limits[row].whole_cpu_errno;
    fake.own_tasks_errno = limits[row].own_tasks_errno;
    test_system_set("proc/sys/kernel/perf_event_paranoid", limits[row].paranoid);
    test_system_set("proc/sys/kernel/kptr_restrict", limits[row].restriction);
    if (hidden)
        test_system_set("proc/kallsyms", "0000000000000000 T first\n0000000000000000 T last\n");
    const struct kt_json *answer = open_sampler();
    assert_contains(kt_json_string(answer, "limit", ""), limits[row].cause);
    assert_contains(kt_json_string(answer, "limit", ""), limits[row].remedy);
    ck_assert_int_eq(kt_json_boolean(answer, "open", false), limits[row].opens);
    if (!limits[row].opens)
        return;
    ck_assert_int_eq(fake.timer.inherit, fake.whole_cpu_errno != 0);
    birth(10, CHILD, getpid());
    hit(150, CHILD, TEXT);
    answer = close_sampler();
    ck_assert_double_eq(kt_json_number(answer, "kernel_hits", 0), 1);
    assert_json(kt_json_get(answer, "functions"), hidden ? "{}" : "{\"first\": 1}");
    assert_json(ask("{\"do\": \"lacks\", \"names\": [\"first\"]}"), "{\"names\": []}");
}
