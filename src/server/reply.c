/* A reply on its way from a lane to its connection. */
#include "server/request.h"

/* The caller has the lock, and gives it up here. The request may then end at any moment. */
static void unlock_and_wake(struct request *request)
{
    const struct server *server = request->server;
    struct MHD_Connection *connection = request->reply.is_awaited ? request->connection : NULL;
    request->reply.is_awaited = false;
    pthread_mutex_unlock(&request->reply.lock);
    if (connection)
        http_resume(server, connection);
}

static bool wait_until_taken(struct reply *reply, struct error *error)
{
    pthread_mutex_lock(&reply->lock);
    while (reply->untaken.length && !reply->is_abandoned)
        pthread_cond_wait(&reply->drained, &reply->lock);
    bool is_wanted = !reply->is_abandoned;
    pthread_mutex_unlock(&reply->lock);
    if (is_wanted)
        return true;
    fail(error, "the client has gone");
    error->kind = ERROR_CLOSED;
    return false;
}

/* Lends the gathered bytes to the connection, in return for the buffer that it had. */
static bool hand_over(struct request *request, struct error *error)
{
    struct reply *reply = &request->reply;
    if (!wait_until_taken(reply, error))
        return false;
    struct buffer spent = {reply->lent.data, 0, reply->lent.capacity};
    reply->lent = reply->bytes;
    reply->bytes = spent;
    pthread_mutex_lock(&reply->lock);
    reply->untaken = buffer_text(&reply->lent);
    unlock_and_wake(request);
    return true;
}

bool reply_flush(struct request *request, struct error *error)
{
    struct reply *reply = &request->reply;
    if (reply->bytes.length < REPLY_GATHERED)
        return true;
    if (!request->has_chunks) {
        fail_usage(error, "the reply is long, and HTTP/1.0 could not show that it is whole");
        return error_hint(error, "use HTTP/1.1; in nginx, set proxy_http_version 1.1");
    }
    if (!reply->is_streamed)
        reply->is_streamed = true;
    return hand_over(request, error);
}

static bool write_output(void *context, struct text bytes, struct error *error)
{
    struct request *request = context;
    if (options_given(&request->options, OPTION_DRY_RUN))
        return true;
    struct buffer *gathered = &request->reply.bytes;
    while (bytes.length) {
        size_t size = MIN(bytes.length, REPLY_GATHERED - gathered->length);
        if (!buffer_append(gathered, bytes.data, size, error) || !reply_flush(request, error))
            return false;
        bytes = text_after(bytes, size);
    }
    return true;
}

struct outputs *reply_outputs(struct request *request, struct error *error)
{
    struct outputs *outputs = outputs_create(error);
    if (outputs)
        outputs_divert(outputs, (struct outlet){write_output, request});
    return outputs;
}

/* False if the reply is not whole. */
static bool end_stream(struct request *request, bool succeeded)
{
    struct reply *reply = &request->reply;
    struct error *error = &request->error, gone;
    bool is_whole = succeeded && hand_over(request, error);
    if (!is_whole && error->kind != ERROR_CLOSED) {
        reply_conceal(request, error);
        error_place(error, "a reply to %s was broken off", request->endpoint->operation);
        request->server->setup.log(error);
    }
    wait_until_taken(reply, &gone);
    buffer_release(&reply->lent);
    buffer_release(&reply->bytes);
    return is_whole;
}

void reply_end(struct request *request, bool succeeded)
{
    struct reply *reply = &request->reply;
    if (!reply->is_streamed && !succeeded)
        reply_fail(request);
    bool is_broken = reply->is_streamed && !end_stream(request, succeeded);
    pthread_mutex_lock(&reply->lock);
    reply->has_ended = true;
    reply->is_broken = is_broken;
    bool is_abandoned = reply->is_abandoned;
    unlock_and_wake(request);
    if (is_abandoned)
        request_destroy(request);
}

ssize_t reply_read(void *context, uint64_t position, char *into, size_t room)
{
    (void)position;
    struct request *request = context;
    struct reply *reply = &request->reply;
    pthread_mutex_lock(&reply->lock);
    size_t size = MIN(room, reply->untaken.length);
    ssize_t result = (ssize_t)size;
    if (size) {
        memcpy(into, reply->untaken.data, size);
        reply->untaken = text_after(reply->untaken, size);
        if (!reply->untaken.length)
            pthread_cond_signal(&reply->drained);
    } else if (reply->has_ended) {
        result = reply->is_broken ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
    } else {
        reply->is_awaited = true;
        http_suspend(request);
    }
    pthread_mutex_unlock(&reply->lock);
    return result;
}

bool reply_let_go(struct reply *reply)
{
    if (!reply->has_lane)
        return true;
    pthread_mutex_lock(&reply->lock);
    bool has_ended = reply->has_ended;
    reply->is_abandoned = true;
    pthread_cond_signal(&reply->drained);
    pthread_mutex_unlock(&reply->lock);
    return has_ended;
}
