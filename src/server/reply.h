/*
 * A reply gathers in memory, so a failure within its first megabyte still gets a status and a message.
 * Beyond that it streams: the connection sends one megabyte while the lane gathers the next.
 */
#pragma once

#include "base/memory.h"
#include "io/output.h"

#include <pthread.h>
#include <sys/types.h>

struct holding;
struct request;

enum refusal {
    REFUSAL_NONE,
    REFUSAL_USAGE,
    REFUSAL_UNAUTHORIZED,
    REFUSAL_FORBIDDEN,
    REFUSAL_NOT_FOUND,
    REFUSAL_MISS,
    REFUSAL_METHOD,
    REFUSAL_MOVED,
    REFUSAL_TOO_LARGE,
    REFUSAL_ENCODING,
    REFUSAL_DATA,
    REFUSAL_REPEATED,
    REFUSAL_INTERNAL,
    REFUSAL_BUSY,
    REFUSAL_COUNT,
};

struct refusal_definition {
    unsigned status;
    const char *code;
};

extern const struct refusal_definition refusals[REFUSAL_COUNT];

enum { REPLY_GATHERED = 1 << 20 };

struct reply {
    enum refusal refusal;
    const char *type; /* NULL for JSON */
    uint64_t version; /* for ETag, or 0 */
    char allowed[40]; /* the methods that would have done */
    bool is_page;
    struct text constant; /* if it has data, it stands for the bytes */
    struct buffer bytes;
    bool is_streamed;   /* all of the above but the bytes is then settled */
    struct buffer lent; /* to the connection */
    bool has_lane;

    pthread_mutex_t lock;
    pthread_cond_t drained;
    struct text untaken; /* of what is lent */
    bool is_awaited;     /* the connection is suspended, and the lane is to resume it */
    bool has_ended, is_broken;
    bool is_abandoned; /* the connection is done with it, so the lane frees the request */
};

/* Makes the request's error its reply. */
void reply_fail(struct request *request);
/* Takes out of a hint the advice that only someone at the command line could follow. */
void hint_fit_client(char *hint);
/* That, and takes the server's own names and paths out of a message or a hint. */
void reply_conceal(const struct request *request, struct error *error);
/* The same for a named lookup's file, URL or query. Returns false, as `fail` does. */
bool reply_conceal_source(const struct request *request, const struct holding *holding, struct error *error);

/* For a lane: streams the bytes so far, if they are many. A client that has gone is ERROR_CLOSED. */
bool reply_flush(struct request *request, struct error *error);
/* Outputs whose standard output is the reply. */
struct outputs *reply_outputs(struct request *request, struct error *error);
/* The lane's last touch of the request. */
void reply_end(struct request *request, bool succeeded);

/* For the connection: libmicrohttpd's content reader, whose context is the request. */
ssize_t reply_read(void *context, uint64_t position, char *into, size_t room);
/* Its last touch. False if a lane is still at work, and now owns the request. */
bool reply_let_go(struct reply *reply);
