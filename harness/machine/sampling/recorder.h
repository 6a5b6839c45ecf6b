/* Records, through perf_event_open, where the CPUs that this process may use are at work. */
#ifndef HARNESS_MACHINE_SAMPLING_RECORDER_H
#define HARNESS_MACHINE_SAMPLING_RECORDER_H

#include <ktoll/memory.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Tests stand in for the kernel. The calls set errno and return -1. */
struct recorder_kernel {
    const char *root;
    int (*open)(struct perf_event_attr *attributes, pid_t process, int cpu);
    int (*control)(int event, unsigned long request, unsigned long argument);
};

extern const struct recorder_kernel recorder_linux;

enum hit_source { HIT_TIMER, HIT_CYCLES, HIT_INSTRUCTIONS, HIT_BRANCH_MISSES, HIT_SOURCES };

enum hit_kind {
    HIT_PERIOD, /* of a source has passed */
    HIT_BIRTH,  /* of a process */
    HIT_EDGE,   /* of timed work; a recorder makes none */
};

struct hit {
    uint64_t time_ns;
    uint64_t address; /* 0 in user mode */
    uint32_t process;
    union {
        uint32_t parent;
        enum hit_source source;
    };
    enum hit_kind kind;
};

/* The caller frees the hits. */
struct recording {
    struct hit *hits; /* in no order */
    size_t hit_count;
    uint64_t periods[HIT_SOURCES]; /* in nanoseconds or events; 0 for one that did not count all */
};

/* Paused at first. It sees whole CPUs where that is allowed; else only this process and what it
 * starts from now on, and then sets `own_tasks_only`. The error's code is EACCES where neither is.
 */
struct recorder *recorder_open(const struct recorder_kernel *kernel, uint64_t period_ns,
                               bool *own_tasks_only, struct kt_error *error);
void recorder_switch(struct recorder *recorder, bool on);
/* Frees the recorder. */
struct recording recorder_close(struct recorder *recorder);

#endif
