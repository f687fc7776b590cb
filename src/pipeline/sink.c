#include "pipeline/sink.h"

struct sink_state {
    struct parcel parcels[FATES_WITH_OUTPUTS];
};

static bool sink_apply(struct step *step, void *state, struct batch *batch, struct flow flow)
{
    struct sink *sink = (struct sink *)step;
    struct parcel *parcels = ((struct sink_state *)state)->parcels;
    size_t counts[FATES_WITH_OUTPUTS] = {0};
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++) {
        struct writer *writer = sink->writers[fate];
        if (!writer)
            continue;
        if (!writer->operations->render(writer, batch, &parcels[fate].bytes) ||
            (!writer->operations->deliver && !output_pack(writer->output, &parcels[fate], batch->error)))
            return false;
        counts[fate] = batch_count_fate(batch, fate);
    }

    if (!flow_take_turn(flow))
        return false;
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++) {
        struct writer *writer = sink->writers[fate];
        if (!writer)
            continue;
        if (writer->operations->deliver ? !writer->operations->deliver(writer, &parcels[fate], batch->error)
                                        : !output_deliver(writer->output, &parcels[fate], batch->error))
            return false;
        sink->written[fate] += counts[fate];
    }
    return true;
}

static void sink_stop(struct step *step, void *state)
{
    (void)step;
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++)
        parcel_release(&((struct sink_state *)state)->parcels[fate]);
}

void sink_init(struct sink *sink)
{
    static const struct step_operations operations = {sink_apply, sizeof(struct sink_state), sink_stop};
    *sink = (struct sink){.step = {&operations}};
}

bool sink_begin(struct sink *sink, struct error *error)
{
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++) {
        struct writer *writer = sink->writers[fate];
        if (writer && !writer->operations->begin(writer, error))
            return false;
    }
    return true;
}

bool sink_end(struct sink *sink, struct error *error)
{
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++) {
        struct writer *writer = sink->writers[fate];
        if (writer && writer->operations->end && !writer->operations->end(writer, error))
            return false;
    }
    return true;
}

void sink_release(struct sink *sink)
{
    for (enum fate fate = 0; fate < FATES_WITH_OUTPUTS; fate++)
        writer_close(sink->writers[fate]);
}
