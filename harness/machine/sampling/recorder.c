/* Whole CPUs come first: an event that follows tasks is copied at each fork and restarted at each
 * switch, which slows just what many tests time, and it misses tasks that live less than a period.
 */
#include "recorder.h"

#include "harness/host/tree.h"
#include <ktoll/cpus.h>
#include <ktoll/file.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* An ordinary user may lock 512 KiB for each CPU, and each side has rings of its own. */
enum { RING_BYTES = 128 << 10, MAX_HITS = 8 << 20, EVERY_TASK = -1, OWN_TASKS = 0 };

/* Counters are sampled too, since only a hit says when, and for whom, they counted. */
static const struct {
    uint64_t config;
    double period_factor; /* on the timer's nanoseconds; usual rates then give half as many hits */
} sources[HIT_SOURCES] = {
    [HIT_TIMER] = {.config = PERF_COUNT_SW_CPU_CLOCK, .period_factor = 1},
    [HIT_CYCLES] = {.config = PERF_COUNT_HW_CPU_CYCLES, .period_factor = 6.7},
    [HIT_INSTRUCTIONS] = {.config = PERF_COUNT_HW_INSTRUCTIONS, .period_factor = 9.1},
    [HIT_BRANCH_MISSES] = {.config = PERF_COUNT_HW_BRANCH_MISSES, .period_factor = 0.023},
};

struct ring {
    int events[HIT_SOURCES]; /* the timer's owns the ring */
    uint64_t ids[HIT_SOURCES];
    struct perf_event_mmap_page *page;
};

struct recorder {
    const struct recorder_kernel *kernel;
    struct ring *rings; /* one for each CPU */
    size_t ring_count, map_bytes;
    int stop; /* readable when the thread is to end */
    pthread_t thread;
    struct recording recording; /* the thread's, while it runs */
};

/* The layouts that open_event asks for. */
union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t address;
        uint32_t process, thread;
        uint64_t time_ns, id;
    } sample;
    struct {
        struct perf_event_header header;
        uint32_t process, parent, thread, parent_thread;
        uint64_t time_ns;
    } fork;
    struct {
        struct perf_event_header header;
        uint64_t time_ns, id;
    } throttle;
};

static int linux_open(struct perf_event_attr *attributes, pid_t process, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attributes, process, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int linux_control(int event, unsigned long request, unsigned long argument)
{
    return ioctl(event, request, argument);
}

const struct recorder_kernel recorder_linux = {
    .root = "", .open = linux_open, .control = linux_control};

static enum hit_source source_of(const struct ring *ring, uint64_t id)
{
    enum hit_source source = HIT_SOURCES - 1;
    while (source != HIT_TIMER && ring->ids[source] != id)
        source--;
    return source;
}

static void take(struct recording *recording, const struct ring *ring, const union record *record)
{
    uint32_t type = record->header.type;
    bool in_kernel =
        (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    if (type == PERF_RECORD_LOST || recording->hit_count == MAX_HITS)
        recording->periods[HIT_TIMER] = 0;
    else if (type == PERF_RECORD_THROTTLE)
        recording->periods[source_of(ring, record->throttle.id)] = 0;
    else if (type == PERF_RECORD_SAMPLE)
        *KT_APPEND(recording->hits, recording->hit_count) =
            (struct hit){.time_ns = record->sample.time_ns,
                         .address = in_kernel ? record->sample.address : 0,
                         .process = record->sample.process,
                         .source = source_of(ring, record->sample.id)};
    else if (type == PERF_RECORD_FORK && record->fork.process == record->fork.thread)
        *KT_APPEND(recording->hits, recording->hit_count) =
            (struct hit){.time_ns = record->fork.time_ns,
                         .process = record->fork.process,
                         .parent = record->fork.parent,
                         .kind = HIT_BIRTH};
}

static void drain(struct recording *recording, const struct ring *ring)
{
    struct perf_event_mmap_page *page = ring->page;
    const char *data = (const char *)page + page->data_offset;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    /* The kernel tells of a loss only with the next record that fits, and there may be none. */
    if (head - page->data_tail + 2 * sizeof(union record) > page->data_size)
        recording->periods[HIT_TIMER] = 0;
    union record record;
    for (uint64_t at = page->data_tail; at < head; at += record.header.size) {
        size_t size_bytes = head - at < sizeof record ? head - at : sizeof record;
        size_t offset = at % page->data_size, room_bytes = page->data_size - offset;
        size_t first_bytes = size_bytes < room_bytes ? size_bytes : room_bytes;
        memset(&record, 0, sizeof record);
        memcpy(&record, data + offset, first_bytes);
        memcpy((char *)&record + first_bytes, data, size_bytes - first_bytes);
        take(recording, ring, &record);
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

static void *keep_draining(void *argument)
{
    struct recorder *recorder = argument;
    size_t count = recorder->ring_count;
    KT_SCOPED_MEMORY struct pollfd *watched = kt_allocate(count + 1, sizeof *watched);
    for (size_t i = 0; i <= count; i++)
        watched[i] =
            (struct pollfd){.fd = i < count ? recorder->rings[i].events[HIT_TIMER] : recorder->stop,
                            .events = POLLIN};
    while (!watched[count].revents) {
        poll(watched, count + 1, -1);
        for (size_t i = 0; i < count; i++)
            drain(&recorder->recording, &recorder->rings[i]);
    }
    return NULL;
}

static int open_event(struct recorder *recorder, struct ring *ring, enum hit_source source,
                      pid_t scope, unsigned cpu)
{
    const struct recorder_kernel *kernel = recorder->kernel;
    struct perf_event_attr attributes = {
        .type = source == HIT_TIMER ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
        .size = sizeof attributes,
        .config = sources[source].config,
        .sample_period = recorder->recording.periods[source],
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
        .disabled = 1,
        .inherit = scope == OWN_TASKS,
        .pinned = source != HIT_TIMER, /* it counts all of the time, or fails for good */
        .exclude_idle = source == HIT_TIMER,
        .task = source == HIT_TIMER,
        .watermark = 1,
        .wakeup_watermark = RING_BYTES / 4,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC};
    int event = ring->events[source] = kernel->open(&attributes, scope, (int)cpu);
    if (event < 0 || source == HIT_TIMER)
        return event < 0 ? -1 : 0;
    if (kernel->control(event, PERF_EVENT_IOC_ID, (unsigned long)&ring->ids[source]) < 0)
        return -1;
    return kernel->control(event, PERF_EVENT_IOC_SET_OUTPUT,
                           (unsigned long)ring->events[HIT_TIMER]);
}

static int add_ring(struct recorder *recorder, pid_t *scope, unsigned cpu, struct kt_error *error)
{
    struct ring *ring = KT_APPEND(recorder->rings, recorder->ring_count);
    memset(ring->events, -1, sizeof ring->events);
    int result = open_event(recorder, ring, HIT_TIMER, *scope, cpu);
    if (result < 0 && errno == EACCES && recorder->ring_count == 1)
        result = open_event(recorder, ring, HIT_TIMER, *scope = OWN_TASKS, cpu);
    if (result < 0)
        return kt_fail_errno(error, "perf_event_open");
    void *map = mmap(NULL, recorder->map_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                     ring->events[HIT_TIMER], 0);
    if (map == MAP_FAILED)
        return kt_fail_errno(error, "lock memory for samples (kernel.perf_event_mlock_kb)");
    ring->page = map;
    for (enum hit_source source = HIT_TIMER + 1; source < HIT_SOURCES; source++)
        if (recorder->recording.periods[source] &&
            open_event(recorder, ring, source, *scope, cpu) < 0)
            recorder->recording.periods[source] = 0;
    return 0;
}

static void free_recorder(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->ring_count; i++) {
        for (int source = 0; source < HIT_SOURCES; source++)
            kt_close(&recorder->rings[i].events[source]);
        if (recorder->rings[i].page)
            munmap(recorder->rings[i].page, recorder->map_bytes);
    }
    kt_close(&recorder->stop);
    free(recorder->rings);
    free(recorder);
}

static int start_thread(struct recorder *recorder, struct kt_error *error)
{
    sigset_t all, before;
    if ((recorder->stop = eventfd(0, EFD_CLOEXEC)) < 0)
        return kt_fail_errno(error, "eventfd");
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(&recorder->thread, NULL, keep_draining, recorder);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code ? kt_fail_to_start(error, code, "start a thread") : 0;
}

struct recorder *recorder_open(const struct recorder_kernel *kernel, uint64_t period_ns,
                               bool *own_tasks_only, struct kt_error *error)
{
    struct recorder *recorder = kt_allocate(1, sizeof *recorder);
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    *recorder = (struct recorder){.kernel = kernel,
                                  .map_bytes = page_bytes +
                                               (page_bytes > RING_BYTES ? page_bytes : RING_BYTES),
                                  .stop = -1};
    /* Well below the rate at which the kernel throttles an event, which would lose hits. */
    double most_hertz =
        host_read_number(kernel->root, "/proc/sys/kernel/perf_event_max_sample_rate");
    double timer_ns = fmax((double)period_ns, most_hertz >= 1 ? 4e9 / most_hertz : 0);
    for (int source = 0; source < HIT_SOURCES; source++)
        recorder->recording.periods[source] = (uint64_t)(timer_ns * sources[source].period_factor);
    struct kt_cpus cpus = {0};
    pid_t scope = EVERY_TASK;
    int result = kt_cpus_allowed(&cpus, error);
    for (size_t i = 0; result == 0 && i < cpus.count; i++)
        result = add_ring(recorder, &scope, cpus.ids[i], error);
    free(cpus.ids);
    *own_tasks_only = scope == OWN_TASKS;
    if (result == 0 && start_thread(recorder, error) == 0)
        return recorder;
    free_recorder(recorder);
    return NULL;
}

void recorder_switch(struct recorder *recorder, bool on)
{
    for (size_t i = 0; i < recorder->ring_count; i++) {
        for (int source = 0; source < HIT_SOURCES; source++) {
            int *event = &recorder->rings[i].events[source];
            uint64_t count;
            /* A pinned counter that lost its place reads as empty. */
            if (*event >= 0 && !on && source != HIT_TIMER &&
                read(*event, &count, sizeof count) <= 0)
                kt_close(event);
            if (*event >= 0)
                recorder->kernel->control(*event,
                                          on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
        }
    }
}

struct recording recorder_close(struct recorder *recorder)
{
    recorder_switch(recorder, false);
    eventfd_write(recorder->stop, 1);
    pthread_join(recorder->thread, NULL);
    struct recording recording = recorder->recording;
    for (size_t i = 0; i < recorder->ring_count; i++)
        for (int source = 0; source < HIT_SOURCES; source++)
            if (recorder->rings[i].events[source] < 0)
                recording.periods[source] = 0;
    free_recorder(recorder);
    return recording;
}
