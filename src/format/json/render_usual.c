/* Tight loops for the records that most runs consist of. */
#include "format/json/grammar.h"
#include "format/json/render.h"

/* A line that gets plain cells of one row. */
static size_t splice_usual(const struct rendering *rendering, size_t index)
{
    const struct record *records = rendering->batch->records;
    const struct member *members = rendering->added;
    const struct row *const *rows = members->source.rows;
    const char *data = rendering->batch->data;
    const size_t count = rendering->batch->count, member_count = rendering->added_count,
                 slot = members->source.slot, overhead = rendering->labels_length + 4 * member_count;
    struct buffer *out = rendering->out;
    char *at = out->data + out->length, *limit = out->data + out->capacity;
    for (; index < count; index++) {
        struct record record = records[index];
        if (UNLIKELY(record.fate != FATE_MAIN))
            break;
        row_prefetch(rows[MIN(index + ROWS_AHEAD, count - 1)]);
        const struct row *row = rows[index];
        const char *start = data + record.start, *tail = start + record.length;
        if (UNLIKELY(!record.ending || tail[-1] == '{' || is_blank(tail[-1]) || (row->flags & ROW_SPECIAL) ||
                     (size_t)(limit - at) <=
                         record.size + overhead + row_span(row, slot, member_count).length))
            break;
        for (size_t done = 0; done < record.length; done += PADDING)
            memcpy(at + done, start + done, PADDING);
        at += record.length;
        for (size_t i = 0; i < member_count; i++)
            at = json_put_plain(copy_padded(at, members[i].label.data, members[i].label.length),
                                row_cell(row, slot + i));
        at = copy_padded(at, tail, record.size - record.length);
    }
    out->length = (size_t)(at - out->data);
    return index;
}

/* A record of another format, all of whose cells are plain. */
static size_t convert_usual(const struct rendering *rendering, size_t index)
{
    const struct record *records = rendering->batch->records;
    const struct member *members = rendering->added, *last = members + rendering->added_count;
    const size_t count = rendering->batch->count;
    const bool is_element = rendering->self->framing == FRAMING_ARRAY;
    struct buffer *out = rendering->out;
    char *at = out->data + out->length, *limit = out->data + out->capacity;
    for (; index < count && records[index].fate == FATE_MAIN; index++) {
        memcpy(at, ",\n", 2);
        char *brace = at += is_element ? 2 : 0;
        for (const struct member *member = members; member < last; member++) {
            struct cell cell = member_cell(member, index);
            struct text label = member->label;
            if (UNLIKELY(limit - at <= (ptrdiff_t)(label.length + cell.length + 8) ||
                         !json_is_plain(cell_text(cell))))
                return index;
            at = json_put_plain(copy_padded(at, label.data, label.length), cell);
        }
        *brace = '{'; /* over the first label's comma */
        memcpy(at, "}\n", 2);
        at += is_element ? 1 : 2;
        out->length = (size_t)(at - out->data);
    }
    return index;
}

bool json_has_usual(const struct rendering *rendering)
{
    const struct member *members = rendering->added;
    const struct json_writer *self = rendering->self;
    bool usual = rendering->added_count && self->writer.fate == FATE_MAIN;
    if (self->source)
        usual =
            usual && self->framing != FRAMING_ARRAY && !rendering->may_clash && !rendering->replacing_count;
    for (size_t i = 0; usual && i < rendering->added_count; i++) {
        const struct batch_column *source = &members[i].source;
        bool follows =
            source->rows && source->rows == members->source.rows && source->slot == members->source.slot + i;
        usual = !members[i].is_unnamed && (follows || !self->source);
    }
    return usual;
}

size_t json_write_usual(const struct rendering *rendering, size_t index)
{
    return rendering->self->source ? splice_usual(rendering, index) : convert_usual(rendering, index);
}
