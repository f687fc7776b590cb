/*
 * Lets a signal handler have staging folders removed. That takes calls which a handler may not make, so a
 * thread waits to make them. The interrupted thread may hold a lock that it needs, so the wait is bounded.
 */
#pragma once

#include "base/thread.h"

#include <semaphore.h>

struct chore {
    bool (*run)(struct chore *chore); /* on the sweeper's thread, while the owner may be doing anything */
    struct chore *next;
};

/* Start it as SWEEPER_INITIALIZER. It costs nothing until a chore is added. */
struct sweeper {
    pthread_mutex_t lock;
    struct chore *chores;
    pthread_t thread;
    sem_t wanted;
    atomic_bool started, ended, swept;
};

#define SWEEPER_INITIALIZER \
    { \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* These two take a NULL sweeper too. Once dropped, a chore is not running and will not run. */
bool sweeper_add(struct sweeper *sweeper, struct chore *chore, struct error *error);
void sweeper_drop(struct sweeper *sweeper, struct chore *chore);

/* Safe in a signal handler, for a process that is about to end. False if something may be left. */
bool sweeper_sweep(struct sweeper *sweeper);
/* When no chore is left. */
void sweeper_release(struct sweeper *sweeper);
