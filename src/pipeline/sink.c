#include "pipeline/sink.h"

struct sink_state {
    struct parcel parcels[MOST_OUTPUTS];
};

static bool render(struct writer *writer, struct batch *batch, struct parcel *parcel, size_t *count)
{
    if (!writer->operations->render(writer, batch, &parcel->bytes) ||
        (!writer->renders_items && !output_pack(writer->output, parcel, batch->error)))
        return false;
    *count = batch_count_fate(batch, writer->fate);
    return true;
}

/* Writers know only fates, so the records that go elsewhere are shown to this one as dropped. */
static bool render_routed(struct writer *writer, size_t output, struct batch *batch, struct parcel *parcel,
                          size_t *count)
{
    struct record *own = batch->records, *shown = batch_array(batch, batch->count, sizeof *shown);
    if (!shown)
        return false;
    const uint64_t *routes = batch->routes,
                   wanted = output >= FIRST_ROUTE ? (uint64_t)1 << (output - FIRST_ROUTE) : 0;
    for (size_t i = 0, records = batch->count; i < records; i++) {
        bool is_taken = wanted ? routes[i] & wanted : !routes[i];
        shown[i] = own[i];
        shown[i].fate = is_taken ? own[i].fate : FATE_DROPPED;
    }
    batch->records = shown;
    bool ok = render(writer, batch, parcel, count);
    for (size_t i = 0; batch->takes_bad_rows && i < batch->count; i++) /* locating cells may find some */
        own[i].fate = shown[i].fate == FATE_BAD ? FATE_BAD : own[i].fate;
    batch->records = own;
    return ok;
}

/* A column is located once, and checked only in the records that are then bound for the main output. */
static bool locate_for_routes(const struct sink *sink, struct batch *batch)
{
    bool converts = false;
    for (size_t output = 0; output < MOST_OUTPUTS; output++) {
        const struct writer *writer = sink->writers[output];
        converts |= writer && writer->source && !format_stays(writer->source->format, writer->format);
    }
    const struct schema *schema = &batch->stream->schema;
    for (size_t column = 0; converts && column < schema->count; column++) {
        if (!schema->columns[column].hidden && !batch_cells(batch, column))
            return false;
    }
    return true;
}

static bool render_all(const struct sink *sink, size_t outputs, struct batch *batch, struct parcel *parcels,
                       size_t *counts)
{
    for (size_t output = 0; output < outputs; output++) {
        struct writer *writer = sink->writers[output];
        if (!writer)
            continue;
        parcels[output].bytes.length = 0;
        if (!(batch->routes && writer->fate == FATE_MAIN
                  ? render_routed(writer, output, batch, &parcels[output], &counts[output])
                  : render(writer, batch, &parcels[output], &counts[output])))
            return false;
    }
    return true;
}

static bool sink_apply(struct step *step, void *state, struct batch *batch, struct flow flow)
{
    struct sink *sink = (struct sink *)step;
    struct parcel *parcels = ((struct sink_state *)state)->parcels;
    const size_t outputs = batch->routes ? MOST_OUTPUTS : FIRST_ROUTE, records = batch->count;
    size_t counts[MOST_OUTPUTS] = {0};
    /* If one writer meets a fault, those before it have gone too far, and start again. */
    if ((batch->routes && !locate_for_routes(sink, batch)) ||
        !render_all(sink, outputs, batch, parcels, counts) ||
        (batch->count < records && !render_all(sink, outputs, batch, parcels, counts)))
        return false;

    if (!flow_take_turn(flow))
        return false;
    for (size_t output = 0; output < outputs; output++) {
        struct writer *writer = sink->writers[output];
        if (!writer)
            continue;
        if (writer->operations->deliver ? !writer->operations->deliver(writer, &parcels[output], batch->error)
                                        : !output_deliver(writer->output, &parcels[output], batch->error))
            return false;
        sink->written[output] += counts[output];
    }
    return true;
}

static void sink_stop(struct step *step, void *state)
{
    (void)step;
    for (size_t output = 0; output < MOST_OUTPUTS; output++)
        parcel_release(&((struct sink_state *)state)->parcels[output]);
}

void sink_init(struct sink *sink)
{
    static const struct step_operations operations = {sink_apply, sizeof(struct sink_state), sink_stop};
    *sink = (struct sink){.step = {&operations}};
}

bool sink_begin(struct sink *sink, struct error *error)
{
    for (size_t output = 0; output < MOST_OUTPUTS; output++) {
        struct writer *writer = sink->writers[output];
        if (writer && !writer->operations->begin(writer, error))
            return false;
    }
    return true;
}

bool sink_end(struct sink *sink, struct error *error)
{
    for (size_t output = 0; output < MOST_OUTPUTS; output++) {
        struct writer *writer = sink->writers[output];
        if (writer && writer->operations->end && !writer->operations->end(writer, error))
            return false;
    }
    return true;
}

void sink_release(struct sink *sink)
{
    for (size_t output = 0; output < MOST_OUTPUTS; output++)
        writer_close(sink->writers[output]);
}
