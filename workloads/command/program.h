/* A user's program, with all that it starts. It gets a process group of its own, default signal
 * dispositions, no input and no terminal. The calling process must have no other children, and
 * only one thread. */
#ifndef WORKLOADS_COMMAND_PROGRAM_H
#define WORKLOADS_COMMAND_PROGRAM_H

#include "score.h"

#include <ktoll/runner.h>
#include <signal.h>

struct program_stream {
    int reader, writer;
    struct score score;
    size_t length;
    char text[65536]; /* the end of it */
};

struct program {
    /* Set these before a start. Standard output goes to /dev/null unless it is kept. */
    bool keeps_output;
    const regex_t *score_pattern; /* or NULL */
    uint64_t cpu_choice;          /* equal ones start on the same CPU, and are then free to move */

    pid_t leader;
    bool leader_ended, all_ended;
    int wait_status;
    uint64_t elapsed_ns;      /* from the leader's start to its end */
    struct kt_resources used; /* by the processes that have ended */
    double peak_bytes;        /* of the largest of them */
    int interruption;         /* one of program_open's signals, once it has come */

    uint64_t start_ns;
    int signals, nothing;
    struct program_stream streams[2]; /* standard output, then errors */
};

/* Once, on a zeroed struct. It holds back the signals, which may be NULL. Close it either way. */
int program_open(struct program *program, const sigset_t *signals, struct kt_error *error);
void program_close(struct program *program);

/* The first word is looked up on PATH. Call program_end before the next start. */
int program_start(struct program *program, const struct kt_strings *words, struct kt_error *error);
/* Reads output and reaps processes until anything happens. Returns whether the other descriptor,
 * which may be -1, is readable. */
bool program_watch(struct program *program, int other, int timeout_ms);
/* Ends whatever still runs: by SIGTERM, if there is a grace period, and then by SIGKILL. */
int program_end(struct program *program, uint64_t grace_ns, struct kt_error *error);

/* The rest are for after program_end. */
const struct score *program_score(const struct program *program);
/* Each returns -1. The first says "exited with code 3" or the like. The second puts the subject
 * before the error, and the end of the program's output after it. */
int program_fail_by_ending(const struct program *program, struct kt_error *error);
int program_explain(const struct program *program, const char *subject, struct kt_error *error);

void program_add_resources(struct kt_resources *sum, const struct kt_resources *more);

#endif
