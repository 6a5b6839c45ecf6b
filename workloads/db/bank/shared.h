/* Locks that work between processes. They are never destroyed: unmapping them is enough, and is
 * safe even after their holder was killed. */
#ifndef DB_BANK_SHARED_H
#define DB_BANK_SHARED_H

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

static inline void bank_share_mutex(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

static inline void bank_sleep_on(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR) {
    }
}

#endif
