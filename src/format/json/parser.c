/* From a chunk of JSON to records, and from records to cells. */
#include "format/json/grammar.h"
#include "format/json/json.h"
#include "format/json/text.h"

#include <inttypes.h>

struct parser {
    const struct json_reader *self;
    struct batch *batch;
    struct json_chunk *chunk;
    const char *at, *end;
    bool one_line;
    size_t room;       /* for records */
    size_t spans_size; /* of one record */
};

/* Ends the batch with the error that has just been set. */
static void fail_at(struct parser *parser, const char *at)
{
    struct batch *batch = parser->batch;
    struct text before = text_between(batch->data, at);
    error_place(batch->error, "%s, line %" PRIu64 ", column %zu", batch->stream->name,
                batch->first_line + parser->self->reader.chunker.kernels->count_lines(before),
                json_column_after(parser->chunk->column, before) + 1);
    batch->failed = true;
}

static const char *find_line_end(const struct parser *parser, const char *at)
{
    while (at < parser->end && !is_line_end(*at))
        at++;
    return at;
}

static void fail_grammar(struct parser *parser, const char *at, const char *fault)
{
    enum { SHOWN = 24 };
    struct batch *batch = parser->batch;
    const char *shown = at;
    while (shown < parser->end && !is_line_end(*shown) && (shown - at < SHOWN || is_continuation(*shown)))
        shown++;
    if (at == parser->end) {
        fail(batch->error, "invalid JSON: the file ends too soon");
        error_hint(batch->error, "it may have been cut short; get the whole file again");
    } else if (at == shown) {
        fail(batch->error, "invalid JSON: %s, at the line's end", fault);
        if (parser->one_line)
            error_hint(batch->error, "the first record is on one line, so each must be");
    } else {
        fail(batch->error, "invalid JSON: %s, at %s", fault, quoted(text_between(at, shown)).text);
        if (*at == END_MARK || text_marks_length(text_between(at, shown)))
            error_hint(batch->error, "that mark starts or ends a file, so files were joined here: remove it");
    }
    if (parser->one_line)
        batch_hint_bad_rows(batch);
    fail_at(parser, at);
}

static void fail_lesson(struct parser *parser, enum lesson lesson, struct culprit culprit)
{
    struct error *error = parser->batch->error;
    struct buffer path = {0};
    bool ok = key_write_path(culprit.key, &path, error);
    struct phrase name = quoted(buffer_text(&path));
    buffer_release(&path);
    if (ok && lesson == LESSON_TWICE) {
        fail(error, "the record has two values for %s", name.text);
        error_hint(error, "remove or rename one of the two keys");
        batch_hint_bad_rows(parser->batch);
    } else if (ok && lesson == LESSON_SURROGATE) {
        fail(error, "%s holds %s, a lone surrogate, which is no character", name.text,
             quoted((struct text){culprit.at, sizeof "\\uD800" - 1}).text);
        batch_hint_bad_rows(parser->batch);
    } else if (ok && lesson == LESSON_RIVAL) {
        fail(error, "%s is a key here, but was taken for one that earlier records spell otherwise",
             name.text);
        error_hint(error, "spell the key one way in all records");
    } else if (ok) {
        fail(error, "the key %s is new, and the columns are already settled", name.text);
        error_hint(error,
                   "put all the records in one file, which is searched for keys first; or keep them JSON");
    }
    fail_at(parser, culprit.at);
}

/* Makes room for one more record, and returns its zeroed spans. */
static inline struct span *prepare_record(struct parser *parser)
{
    struct batch *batch = parser->batch;
    if (UNLIKELY(batch->count == parser->room)) {
        struct record *records = batch_array(batch, parser->room *= 4, sizeof *records);
        if (!records)
            return NULL;
        batch->records = memcpy(records, batch->records, batch->count * sizeof *records);
    }
    char *spans = buffer_extend(&batch->fields, parser->spans_size, batch->error);
    for (size_t done = 0; spans && done < parser->spans_size; done += PADDING)
        memset(spans + done, 0, PADDING);
    return (struct span *)(void *)spans;
}

/* Adds the record from the parser's place to `end`, and the line end there if records are lines. */
static inline void add_record(struct parser *parser, const char *insertion, const char *end, enum fate fate)
{
    struct batch *batch = parser->batch;
    const char *start = parser->at;
    uint8_t ending = parser->one_line && end < parser->end
                         ? (uint8_t)chunker_end_length(&parser->self->reader.chunker, end)
                         : 0;
    parser->at = end + ending;
    batch->records[batch->count++] = (struct record){
        .start = (uint32_t)(start - batch->data),
        .length = (uint32_t)(insertion - start),
        .size = (uint32_t)(parser->at - start),
        .ending = ending,
        .fate = (uint8_t)fate,
    };
}

/* A closing brace on a line of its own stays there. */
static const char *find_insertion(const char *start, const char *brace)
{
    const char *space = json_space_before(start, brace);
    return text_has_line_end(text_between(space, brace)) ? space : brace;
}

static inline void add_object(struct parser *parser, const char *end, enum fate fate)
{
    if (parser->one_line)
        add_record(parser, end - 1, json_skip_blanks(end), fate);
    else
        add_record(parser, find_insertion(parser->at, end - 1), end, fate);
}

static inline bool may_end_at(const struct parser *parser, const char *at)
{
    return !parser->one_line || is_line_end(*(at = json_skip_blanks(at))) || at == parser->end;
}

/* Takes a record of no known shape through the grammar. */
static bool parse_unknown(struct parser *parser, const char *start, struct span *spans)
{
    struct batch *batch = parser->batch;
    const char *end = start;
    const char *fault = *start == '{' ? json_check(&end, parser->one_line) : "a record must be an object";
    if (!fault && !may_end_at(parser, end)) {
        fault = "text follows the record on its line";
        end = json_skip_blanks(end);
    }
    memset(spans, 0, parser->spans_size);
    if (fault) {
        if (parser->one_line && batch->takes_bad_rows)
            add_record(parser, parser->at, find_line_end(parser, end), FATE_BAD);
        else
            fail_grammar(parser, end, fault);
        return true;
    }

    struct culprit culprit;
    enum lesson lesson =
        shapes_learn(&parser->chunk->shapes, start, batch->count, spans, &culprit, batch->error);
    if (lesson == LESSON_NO_MEMORY)
        return false;
    if (!lesson) {
        add_object(parser, end, FATE_MAIN);
    } else if (batch->takes_bad_rows && (lesson == LESSON_TWICE || lesson == LESSON_SURROGATE)) {
        memset(spans, 0, parser->spans_size);
        add_object(parser, end, FATE_BAD);
    } else {
        fail_lesson(parser, lesson, culprit);
    }
    return true;
}

/* These three pass over what lies before a record, and say whether one should follow. */

static inline bool find_line(struct parser *parser)
{
    for (const char *at; (at = json_skip_blanks(parser->at)) < parser->end; parser->batch->skipped++) {
        if (LIKELY(!is_line_end(*at)))
            return true;
        parser->at = at + chunker_end_length(&parser->self->reader.chunker, at);
    }
    return false;
}

static bool find_object(struct parser *parser)
{
    return (parser->at = json_skip_space(parser->at)) < parser->end;
}

static bool find_element(struct parser *parser)
{
    bool opens = parser->chunk->first && !parser->batch->count;
    const char *at = json_skip_space(parser->at);
    if (at == parser->end && !parser->batch->last)
        return false;
    if (opens || *at == ',') {
        parser->at = json_skip_space(at + 1);
        if (*(at = parser->at) != ']')
            return true;
        if (!opens) {
            fail_grammar(parser, at, "a trailing comma is not allowed");
            return false;
        }
    }
    if (*at != ']')
        fail_grammar(parser, at, "expected ',' or ']'");
    else if ((at = json_skip_space(at + 1)) < parser->end)
        fail_grammar(parser, at, "text follows the array");
    return false;
}

bool json_parse(struct batch *batch, const struct watch *watch)
{
    enum { FIRST_ROOM = 1024 };
    const struct json_reader *self = (const struct json_reader *)batch->stream;
    const struct kernels *kernels = self->reader.chunker.kernels;
    const enum framing framing = self->framing;
    struct text bytes = buffer_text(&batch->bytes);
    struct parser parser = {
        .self = self,
        .batch = batch,
        .chunk = (struct json_chunk *)batch->layout,
        .at = bytes.data,
        .end = bytes.data + bytes.length,
        .one_line = framing == FRAMING_LINES,
        .room = framing == FRAMING_LINES ? batch->line_count + 1 : FIRST_ROOM,
        .spans_size = watch->keys.count * sizeof(struct span),
    };
    struct shapes *shapes = &parser.chunk->shapes;
    if (!(batch->records = batch_array(batch, parser.room, sizeof *batch->records)) ||
        !shapes_init(shapes, kernels, watch, bytes, &batch->arena, batch->error))
        return false;

    while (!batch->failed && (framing == FRAMING_LINES   ? find_line(&parser)
                              : framing == FRAMING_ARRAY ? find_element(&parser)
                                                         : find_object(&parser))) {
        struct span *spans = prepare_record(&parser);
        if (!spans)
            return false;
        const char *start = json_skip_blanks(parser.at);
        const char *end = shapes_vary(shapes, batch->count)
                              ? shapes_walk(shapes, start, batch->count, parser.one_line, spans)
                              : shapes_match(shapes, start, spans);
        if (LIKELY(end && may_end_at(&parser, end)))
            add_object(&parser, end, FATE_MAIN);
        else if (!parse_unknown(&parser, start, spans))
            return false;
    }
    return (parser.one_line || chunker_number_lines(kernels, batch)) &&
           chunker_finish_batch(kernels, batch,
                                batch->failed ? (size_t)(parser.at - bytes.data) : bytes.length);
}

static inline struct text watched_value(const struct batch *batch, size_t record, const struct key *key)
{
    size_t width = ((const struct json_reader *)batch->stream)->watch.keys.count;
    struct span span = BUFFER_ITEMS(&batch->fields, struct span)[record * width + key->number];
    return (struct text){batch->data + span.start, span.end - span.start};
}

bool json_find_column(struct batch *batch, size_t record, size_t column, struct text *value)
{
    const struct key *key = ((const struct json_reader *)batch->stream)->sources[column];
    *value = key ? watched_value(batch, record, key) : TEXT("");
    if (key || !batch->records[record].length)
        return true;
    return json_find_member(json_skip_blanks(batch->data + batch->records[record].start),
                            batch->stream->schema.columns[column].name, value, &batch->arena, batch->error);
}

bool json_locate(struct batch *batch, size_t column, struct cell *cells)
{
    const struct key *key = ((const struct json_reader *)batch->stream)->sources[column];
    const struct batch view = *batch; /* a copy, which writing cells cannot be thought to change */
    for (size_t i = 0; i < view.count; i++) {
        struct text value;
        if (LIKELY(key))
            value = watched_value(&view, i, key);
        else if (!json_find_column(batch, i, column, &value))
            return false;

        if (!value.length)
            cells[i] = cell_absent();
        else if (value.data[0] == '"' && json_is_plain((struct text){value.data + 1, value.length - 2}))
            cells[i] = cell_of((struct text){value.data + 1, value.length - 2}, CELL_TEXT);
        else if (!json_read_value(value, &cells[i], &batch->arena, batch->error))
            return false;
    }
    return true;
}
