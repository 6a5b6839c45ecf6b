/* Signals while the harness measures. They are held back and read, so that it can stop its
 * children and save what it has before it dies. */
#ifndef HARNESS_PROCESS_SIGNALS_H
#define HARNESS_PROCESS_SIGNALS_H

#include <ktoll/error.h>

int signals_hold(struct kt_error *error);
/* Readable when a signal has come or a child has ended; -1 unless signals are held. */
int signals_descriptor(void);
/* The first signal that asked the harness to stop, or 0. After Ctrl-Z, this is where the harness
 * and its children are suspended. */
int signals_interruption(void);
/* How often that has happened. */
unsigned signals_suspensions(void);
/* In a new child: signals as they were before. */
void signals_restore(void);
/* Ends the holding. If a signal came, the process dies of it here. */
void signals_release(void);

#endif
