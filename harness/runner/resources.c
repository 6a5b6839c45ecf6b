#include "resources.h"

#include "control.h"
#include <ktoll/file.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void add_rusage(struct kt_resources *sum, int who)
{
    struct rusage usage;
    if (getrusage(who, &usage) < 0)
        return;
    sum->user_ns += (double)usage.ru_utime.tv_sec * 1e9 + (double)usage.ru_utime.tv_usec * 1e3;
    sum->system_ns += (double)usage.ru_stime.tv_sec * 1e9 + (double)usage.ru_stime.tv_usec * 1e3;
    sum->voluntary_switches += (double)usage.ru_nvcsw;
    sum->involuntary_switches += (double)usage.ru_nivcsw;
    sum->minor_faults += (double)usage.ru_minflt;
    sum->major_faults += (double)usage.ru_majflt;
}

/* The low bits of a process's CPU clock id choose what it counts. */
enum cpu_clock { ALL_TICKS, USER_TICKS, EXACT };

static double cpu_clock_ns(pid_t process, enum cpu_clock kind)
{
    struct timespec time;
    if (clock_gettime((clockid_t)(~(unsigned)process << 3 | kind), &time) < 0)
        return 0;
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double number_after(const char *text, const char *key)
{
    const char *found = text ? strstr(text, key) : NULL;
    return found ? strtod(found + strlen(key), NULL) : 0;
}

static void add_faults_and_reaped_children(struct kt_resources *sum, pid_t process)
{
    /* Positions in /proc/PID/stat, counted from the field after the program's name. */
    enum { MINOR = 7, REAPED_MINOR, MAJOR, REAPED_MAJOR, REAPED_USER = 13, REAPED_SYSTEM };
    struct kt_strings fields = {0};
    char *line = kt_read_setting("/proc/%d/stat", process);
    const char *name_end = line ? strrchr(line, ')') : NULL;
    kt_strings_split(&fields, name_end ? name_end + 1 : "", " ");
    if (fields.count > REAPED_SYSTEM) {
        char **field = fields.items;
        double tick_ns = 1e9 / (double)sysconf(_SC_CLK_TCK);
        sum->minor_faults += strtod(field[MINOR], NULL) + strtod(field[REAPED_MINOR], NULL);
        sum->major_faults += strtod(field[MAJOR], NULL) + strtod(field[REAPED_MAJOR], NULL);
        sum->user_ns += strtod(field[REAPED_USER], NULL) * tick_ns;
        sum->system_ns += strtod(field[REAPED_SYSTEM], NULL) * tick_ns;
    }
    kt_strings_free(&fields);
    free(line);
}

static void add_switches(struct kt_resources *sum, pid_t process)
{
    struct kt_strings threads = {0};
    struct kt_error ignored;
    char *directory = kt_format("/proc/%d/task", process);
    kt_list_directory(directory, &threads, &ignored);
    for (size_t i = 0; i < threads.count; i++) {
        char *status = kt_read_setting("%s/%s/status", directory, threads.items[i]);
        sum->voluntary_switches += number_after(status, "\nvoluntary_ctxt_switches:");
        sum->involuntary_switches += number_after(status, "\nnonvoluntary_ctxt_switches:");
        free(status);
    }
    kt_strings_free(&threads);
    free(directory);
}

static unsigned helper_entries(void)
{
    unsigned count = runner_control->process_count;
    return count < RUNNER_MAX_PROCESSES ? count : RUNNER_MAX_PROCESSES;
}

void kt_read_process(struct kt_reading *reading, int process)
{
    reading->helper_cpu_ns += cpu_clock_ns(process, EXACT);
    reading->helper_ticks_ns += cpu_clock_ns(process, ALL_TICKS);
    reading->helper_user_ticks_ns += cpu_clock_ns(process, USER_TICKS);
    add_faults_and_reaped_children(&reading->counted, process);
    add_switches(&reading->counted, process);
}

static void add_helpers(struct kt_reading *reading)
{
    for (unsigned i = 0; i < helper_entries(); i++) {
        pid_t process = runner_control->processes[i];
        if (process)
            kt_read_process(reading, process);
    }
}

struct kt_reading runner_read_resources(enum runner_moment moment)
{
    struct kt_reading reading = {0};
    /* Reading hundreds of helpers takes time of our own, which must stay outside the window. */
    if (moment == RUNNER_BEFORE)
        add_helpers(&reading);
    add_rusage(&reading.counted, RUSAGE_SELF);
    add_rusage(&reading.counted, RUSAGE_CHILDREN);
    if (moment == RUNNER_AFTER)
        add_helpers(&reading);
    return reading;
}

struct kt_resources kt_resources_between(const struct kt_reading *before,
                                         const struct kt_reading *after)
{
    const struct kt_resources *from = &before->counted, *to = &after->counted;
    double helper_ns = after->helper_cpu_ns - before->helper_cpu_ns;
    double ticks_ns = after->helper_ticks_ns - before->helper_ticks_ns;
    double user_ticks_ns = after->helper_user_ticks_ns - before->helper_user_ticks_ns;
    double user_share = ticks_ns != 0 ? fmin(1, fmax(0, user_ticks_ns / ticks_ns)) : 0.5;
    return (struct kt_resources){
        .user_ns = fmax(0, to->user_ns - from->user_ns + helper_ns * user_share),
        .system_ns = fmax(0, to->system_ns - from->system_ns + helper_ns * (1 - user_share)),
        .voluntary_switches = fmax(0, to->voluntary_switches - from->voluntary_switches),
        .involuntary_switches = fmax(0, to->involuntary_switches - from->involuntary_switches),
        .minor_faults = fmax(0, to->minor_faults - from->minor_faults),
        .major_faults = fmax(0, to->major_faults - from->major_faults)};
}

double runner_huge_faults(void)
{
    char *counters = kt_read_setting("/proc/vmstat");
    double count = number_after(counters, "\nthp_fault_alloc ");
    free(counters);
    return count;
}

static bool holds_huge_pages(pid_t process)
{
    char *sums = process ? kt_read_setting("/proc/%d/smaps_rollup", process) : NULL;
    bool holds =
        number_after(sums, "\nAnonHugePages:") + number_after(sums, "\nShmemPmdMapped:") > 0;
    free(sums);
    return holds;
}

bool runner_holds_huge_pages(void)
{
    /* A few helpers stand for all: walking hundreds of address spaces would take too long. */
    for (unsigned i = 0; i < helper_entries() && i < 4; i++)
        if (holds_huge_pages(runner_control->processes[i]))
            return true;
    return holds_huge_pages(getpid());
}
