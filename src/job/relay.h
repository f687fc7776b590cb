/* An observer for several loads at once, which tells another one thing at a time. */
#pragma once

#include "pipeline/observer.h"

#include <pthread.h>

struct relay {
    struct observer observer;
    const struct observer *target;
    pthread_mutex_t lock;
};

/* After this, it must not move. */
void relay_init(struct relay *relay, const struct observer *target);
