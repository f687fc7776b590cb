#include "source/stage/sweeper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

enum { PATIENCE = 10000, GLANCE = 5 }; /* milliseconds */

static void *wait_and_sweep(void *argument)
{
    struct sweeper *sweeper = argument;
    while (sem_wait(&sweeper->wanted) != 0)
        continue;
    bool swept = true;
    pthread_mutex_lock(&sweeper->lock);
    for (struct chore *chore = sweeper->chores; chore; chore = chore->next)
        swept &= chore->run(chore);
    pthread_mutex_unlock(&sweeper->lock);
    sweeper->swept = swept;
    sweeper->ended = true;
    return NULL;
}

/* The thread must never be the one that takes the signal. */
static bool start(struct sweeper *sweeper, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&sweeper->wanted, 0, 0);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int cause = pthread_create(&sweeper->thread, NULL, wait_and_sweep, sweeper);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    sweeper->started = cause == 0;
    errno = cause;
    return cause == 0 || fail_system(error, "cannot start a thread");
}

bool sweeper_add(struct sweeper *sweeper, struct chore *chore, struct error *error)
{
    if (!sweeper)
        return true;
    pthread_mutex_lock(&sweeper->lock);
    bool ok = sweeper->started || start(sweeper, error);
    if (ok) {
        chore->next = sweeper->chores;
        sweeper->chores = chore;
    }
    pthread_mutex_unlock(&sweeper->lock);
    return ok;
}

void sweeper_drop(struct sweeper *sweeper, struct chore *chore)
{
    if (!sweeper)
        return;
    pthread_mutex_lock(&sweeper->lock);
    struct chore **link = &sweeper->chores;
    while (*link && *link != chore)
        link = &(*link)->next;
    if (*link)
        *link = chore->next;
    pthread_mutex_unlock(&sweeper->lock);
}

bool sweeper_sweep(struct sweeper *sweeper)
{
    if (!sweeper->started)
        return true;
    sem_post(&sweeper->wanted);
    for (int waited = 0; !sweeper->ended && waited < PATIENCE; waited += GLANCE)
        poll(NULL, 0, GLANCE);
    return sweeper->swept;
}

void sweeper_release(struct sweeper *sweeper)
{
    if (!sweeper->started)
        return;
    sem_post(&sweeper->wanted);
    pthread_join(sweeper->thread, NULL);
    sem_destroy(&sweeper->wanted);
}
