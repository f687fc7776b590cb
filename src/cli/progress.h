/* The progress bar: one line of standard error, drawn over itself. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it never shows. The atomic members are shared with the signal handler. */
struct progress {
    atomic_bool running;
    atomic_uint drawn; /* the columns on the screen */
    double due;        /* when it may next be drawn */
};

void progress_start(struct progress *progress);
/* Takes what the observer is told, and draws it if it is time. */
void progress_update(struct progress *progress, const char *name, uint64_t done, uint64_t total,
                     uint64_t records);
/* Leaves the line empty for other output; the bar comes back later. */
void progress_clear(struct progress *progress);
/* Clears it for good. Safe in a signal handler. */
void progress_stop(struct progress *progress);
