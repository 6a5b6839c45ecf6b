/* Where a side runs: this machine, or a QEMU guest. Each side has a machine object of its own, and
 * uses it only between taking the turn and giving it up.
 *
 * A call that fails because the machine itself is gone also sets `lost`. It is then good only for
 * `end`, `free` and guest_shut_down. */
#ifndef HARNESS_MACHINE_MACHINE_H
#define HARNESS_MACHINE_MACHINE_H

#include "change.h"
#include "harness/base/warning.h"
#include "harness/host/host.h"
#include "harness/process/child.h"

/* What a task did next. The caller frees the text. */
struct machine_event {
    enum child_event kind;
    char *text; /* the line; or the end of its standard error, once it has ended */
    int wait_status;
};

struct machine {
    const struct machine_calls *calls;
    bool lost;
};

struct machine_calls {
    /* The system record, or NULL. */
    struct kt_json *(*describe)(struct machine *machine, const struct host_request *request,
                                struct kt_error *error);
    /* Starts a program under the changes, which may be NULL. Returns its task's number, or -1. */
    int (*spawn)(struct machine *machine, const struct kt_strings *arguments,
                 const struct changes *changes, struct kt_error *error);
    /* Sends the request unless it is NULL, and waits. Returns -1 only for a lost machine. */
    int (*await)(struct machine *machine, int task, const char *request, struct watchdog *watchdog,
                 struct machine_event *event, struct kt_error *error);
    /* Ends the task if it still runs, and forgets it. */
    void (*end)(struct machine *machine, int task);
    /* As child_run, without the output. */
    int (*run)(struct machine *machine, const struct kt_strings *arguments, uint64_t limit_ns,
               struct kt_error *error);
    /* The answer to a request of sampling/sampler.h; NULL only for a lost machine. */
    struct kt_json *(*sample)(struct machine *machine, const struct kt_json *request,
                              struct kt_error *error);
    /* As sysctl_set_only. */
    int (*tune)(struct machine *machine, const struct kt_strings *assignments,
                struct kt_strings *changed, struct kt_error *error);
    void (*free)(struct machine *machine);
};

KT_ALLOCATES struct machine *machine_local(void);

/* For a child_request whose context is a struct changes. */
int machine_apply_changes(const void *changes, struct kt_error *error);

#endif
