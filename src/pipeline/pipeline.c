#include "pipeline/pipeline.h"

/* A chunk's ticket is its place in the stream, and admits it to every turnstile. */
struct run {
    struct turnstile reading;
    struct turnstile finishing;
    _Atomic uint64_t tickets;
    atomic_bool failed;
    const struct pipeline *pipeline;
    struct worker *workers;
    bool exhausted;     /* under `reading` */
    unsigned started;   /* the first worker's */
    struct tally tally; /* these two under `finishing` */
    struct error *error;
};

enum turn { TURN_AHEAD, TURN_HELD, TURN_OVER };

struct worker {
    struct run *run;
    pthread_t thread;
    uint64_t ticket;
    enum turn turn;
    void **states; /* these two have one for each step */
    enum turn *orders;
    struct arena arena;
    struct batch batch;
    struct error error;
};

bool flow_pass(struct flow flow, struct batch *batch)
{
    struct worker *worker = flow.worker;
    struct step *step = worker->run->pipeline->steps[flow.step];
    return step->operations->apply(step, worker->states[flow.step], batch,
                                   (struct flow){worker, flow.step + 1});
}

bool flow_take_turn(struct flow flow)
{
    struct worker *worker = flow.worker;
    if (worker->turn == TURN_AHEAD) {
        turnstile_enter(&worker->run->finishing, worker->ticket);
        worker->turn = TURN_HELD;
    }
    return !atomic_load(&worker->run->failed);
}

static void enter_order(struct worker *worker, size_t step)
{
    if (worker->orders[step] == TURN_AHEAD)
        turnstile_enter(worker->run->pipeline->steps[step]->order, worker->ticket);
    worker->orders[step] = TURN_HELD;
}

/* A chunk that never reached the step must still let the next one by. */
static void pass_order(struct worker *worker, size_t step)
{
    struct turnstile *order = worker->run->pipeline->steps[step]->order;
    if (!order || worker->orders[step] == TURN_OVER)
        return;
    enter_order(worker, step);
    worker->orders[step] = TURN_OVER;
    turnstile_leave(order);
}

bool flow_enter_order(struct flow flow)
{
    enter_order(flow.worker, flow.step - 1);
    return !atomic_load(&flow.worker->run->failed);
}

void flow_leave_order(struct flow flow, const struct batch *batch)
{
    /* More batches may be derived from the same chunk. */
    if (!batch->parent)
        pass_order(flow.worker, flow.step - 1);
}

static void fail_run(struct run *run, const struct error *error)
{
    if (atomic_exchange(&run->failed, true))
        return;
    *run->error = *error;
    stream_cancel(run->pipeline->stream);
}

static void add_to_tally(struct run *run, const struct batch *batch)
{
    run->tally.records += batch->count - batch->comments;
    run->tally.skipped += batch->skipped;
    run->tally.padded += batch->padded;
    const struct observer *observer = run->pipeline->observer;
    if (observer && observer->progress)
        observer->progress(observer->context, batch->stream->name, batch->position, batch->stream->size,
                           run->tally.records);
}

static void end_turn(struct worker *worker, bool failed)
{
    struct run *run = worker->run;
    if (worker->turn == TURN_OVER) {
        if (failed)
            fail_run(run, &worker->error);
        return;
    }
    if (flow_take_turn((struct flow){worker, 0})) {
        if (failed)
            fail_run(run, &worker->error);
        else
            add_to_tally(run, &worker->batch);
    }
    worker->turn = TURN_OVER;
    turnstile_leave(&run->finishing);
}

void flow_end_turn(struct flow flow, const struct batch *batch)
{
    end_turn(flow.worker, batch->failed);
}

static enum supply read_chunk(struct worker *worker)
{
    struct run *run = worker->run;
    struct stream *stream = run->pipeline->stream;
    bool ready = batch_reset(&worker->batch) && observer_poll(run->pipeline->observer, &worker->error);
    worker->ticket = atomic_fetch_add(&run->tickets, 1);
    worker->turn = TURN_AHEAD;
    for (size_t step = 0; step < run->pipeline->step_count; step++)
        worker->orders[step] = TURN_AHEAD;

    turnstile_enter(&run->reading, worker->ticket);
    enum supply supply = SUPPLY_END;
    if (!run->exhausted && !atomic_load(&run->failed))
        supply = ready ? stream->operations->read(stream, &worker->batch) : SUPPLY_FAILED;
    run->exhausted = supply != SUPPLY_BATCH;
    turnstile_leave(&run->reading);
    return supply;
}

static bool prepare_worker(struct run *run, struct worker *worker)
{
    const struct pipeline *pipeline = run->pipeline;
    worker->run = run;
    worker->batch.width = pipeline->width;
    worker->batch.takes_bad_rows = pipeline->takes_bad_rows;
    worker->batch.error = &worker->error;
    if (!(worker->orders =
              arena_array(&worker->arena, pipeline->step_count, sizeof(enum turn), &worker->error)))
        return false;
    void **states = arena_array(&worker->arena, pipeline->step_count, sizeof *states, &worker->error);
    for (size_t i = 0; states && i < pipeline->step_count; i++) {
        states[i] =
            arena_array(&worker->arena, 1, pipeline->steps[i]->operations->state_size, &worker->error);
        if (!states[i])
            return false;
    }
    worker->states = states;
    return states != NULL;
}

static void *work(void *argument);

/* Others join in only when there is a second chunk, so a small file costs no threads. */
static void start_helpers(struct run *run)
{
    if (run->pipeline->threads == 1)
        return;
    if (run->pipeline->shares_cpus || run->pipeline->threads > threads_allowed())
        run->reading.is_slow = run->finishing.is_slow = true;
    for (; run->started < run->pipeline->threads; run->started++) {
        struct worker *worker = &run->workers[run->started];
        if (!prepare_worker(run, worker) || !thread_start(&worker->thread, work, worker))
            return;
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct batch *batch = &worker->batch;
    for (enum supply supply; (supply = read_chunk(worker)) != SUPPLY_END;) {
        if (worker == worker->run->workers && worker->ticket == 1)
            start_helpers(worker->run);
        bool ok = supply == SUPPLY_BATCH && batch_parse(batch) && flow_pass((struct flow){worker, 0}, batch);
        for (size_t step = 0; step < worker->run->pipeline->step_count; step++)
            pass_order(worker, step);
        end_turn(worker, !ok || batch->failed);
    }
    return NULL;
}

static void release_worker(const struct pipeline *pipeline, struct worker *worker)
{
    for (size_t i = 0; worker->states && i < pipeline->step_count; i++) {
        struct step *step = pipeline->steps[i];
        if (step->operations->stop)
            step->operations->stop(step, worker->states[i]);
    }
    batch_release(&worker->batch);
    arena_release(&worker->arena);
}

bool pipeline_run(const struct pipeline *pipeline, struct tally *tally, struct error *error)
{
    struct run run = {
        .reading = TURNSTILE_INITIALIZER,
        .finishing = TURNSTILE_INITIALIZER,
        .pipeline = pipeline,
        .workers = memory_allocate(pipeline->threads, sizeof *run.workers, error),
        .started = 1,
        .error = error,
    };
    run.reading.is_slow = pipeline->stream->is_served;
    if (!run.workers)
        return false;
    for (size_t i = 0; i < pipeline->step_count; i++) {
        if (pipeline->steps[i]->order)
            pipeline->steps[i]->order->turn = 0;
    }
    if (prepare_worker(&run, &run.workers[0]))
        work(&run.workers[0]);
    else
        fail_run(&run, &run.workers[0].error);

    for (unsigned i = 1; i < run.started; i++)
        pthread_join(run.workers[i].thread, NULL);
    for (unsigned i = 0; i < pipeline->threads; i++)
        release_worker(pipeline, &run.workers[i]);
    memory_free(run.workers);
    *tally = run.tally;
    return !atomic_load(&run.failed);
}
