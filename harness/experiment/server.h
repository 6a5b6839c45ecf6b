/* A user's server: a fresh one for each trial, kept by `ktoll-command serve`. A side's changes
 * apply to it, and the trial's own process is only the load. To the rest of an experiment, the
 * server is one more option of each test. */
#ifndef HARNESS_EXPERIMENT_SERVER_H
#define HARNESS_EXPERIMENT_SERVER_H

#include "catalogue.h"

struct job;
struct trial;

struct server {
    int task; /* -1 unless it runs */
    unsigned port;
    /* The keeper's first message, and its last: the usage since the request before that. */
    struct kt_json *ready, *usage;
};

/* Gives each test the option, and a metric for the server's CPU time. */
int server_join_catalogue(struct catalogue *catalogue, const char *command, struct kt_error *error);
/* Moves that option from those for the workload to job->server. */
void server_take_option(struct job *job);
/* Adds it to the "options" and "defining" of a description or a result. */
void server_record_option(const struct job *job, struct kt_json *record);

/* These fail as a trial's steps do. */
int server_start(struct trial *trial, struct kt_error *error);
int server_read_usage(struct trial *trial, struct kt_error *error);
/* Makes the trial's result that of the load and the server together. */
int server_complete_result(struct trial *trial, struct kt_error *error);
/* After a failure of the load: if the server has died, that becomes the error. */
void server_blame(struct trial *trial, struct kt_error *error);
void server_end(struct trial *trial);

#endif
