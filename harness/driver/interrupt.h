/* Signals while the harness measures. They are held back and read, so that it can stop its
 * workloads and save what it has before it dies. */
#ifndef HARNESS_DRIVER_INTERRUPT_H
#define HARNESS_DRIVER_INTERRUPT_H

#include <ktoll/error.h>

int interrupt_hold(struct kt_error *error);
/* Readable when a signal has come or a child has ended; -1 unless signals are held. */
int interrupt_descriptor(void);
/* The first signal that asked the harness to stop, or 0. */
int interrupt_signal(void);
/* In a new child: signals as they were before. */
void interrupt_restore(void);
/* Ends the holding. If a signal came, the process dies of it here. */
void interrupt_release(void);

#endif
