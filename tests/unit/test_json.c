/* The JSON reader agrees with jansson on seeded lines: records of a few shapes, some of them damaged. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "format/format.h"

#include <jansson.h>

#include <cmocka.h>

enum { LINES = 20000, FLAGS = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES };

#define PICK(state, choices) (choices)[draw(state, COUNT_OF(choices))]

struct maker {
    uint64_t shape, value; /* two streams of chance, so that a shape recurs with other values */
    struct buffer line;
    struct error error;
};

static size_t draw(uint64_t *state, size_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (*state >> 33) % bound;
}

static void put(struct maker *maker, const char *text)
{
    assert_true(buffer_append_text(&maker->line, text_of(text), &maker->error));
}

static void put_token(struct maker *maker, const char *token)
{
    static const char *const spaces[] = {"", "", "", "", " ", "\t", "                    "};
    put(maker, PICK(&maker->shape, spaces));
    put(maker, token);
}

static void put_scalar(struct maker *maker)
{
    static const char *const words[] = {
        "0",    "-0",   "7",     "1234567890123456789", "-1.50", "2e3", "1.5E-7",
        "true", "null", "false", "0.000000001e+2"};
    static const char *const pieces[] = {
        "a",   "plain words",  "\\\"",    "\\\\",    "\\\\\\\\\\\\\\\"", "\\n",
        "\\/", "\\b\\f\\r\\t", "\\u00e9", "\\u0000", "\\uD83D\\ude00",   "{",
        "}",   "],:",          "u"};
    if (draw(&maker->value, 3) == 0) {
        put_token(maker, PICK(&maker->value, words));
        return;
    }
    put_token(maker, "\"");
    for (size_t left = draw(&maker->value, 12); left; left--)
        put(maker, PICK(&maker->value, pieces));
    put(maker, "\"");
}

static void put_value(struct maker *maker, unsigned depth)
{
    static const char *const keys[] = {"\"a\"", "\"\\u0062\"", "\"c\"", "\"a key of some \\\"length\\\"\"",
                                       "\"\""};
    size_t kind = depth > 3 ? 2 : draw(&maker->shape, 4);
    if (kind > 1) {
        put_scalar(maker);
        return;
    }
    put_token(maker, kind ? "[" : "{");
    for (size_t i = 0, count = draw(&maker->shape, 5), first = draw(&maker->shape, 5); i < count; i++) {
        put_token(maker, i ? "," : "");
        if (!kind) {
            put_token(maker, keys[(first + i) % COUNT_OF(keys)]);
            put_token(maker, ":");
        }
        put_value(maker, depth + 1);
    }
    put_token(maker, kind ? "]" : "}");
}

static void damage(struct maker *maker)
{
    static const char bytes[] = "\"\"\\\\{}[],,::0019.-+eEtnux \t\x01";
    struct buffer *line = &maker->line;
    size_t at = draw(&maker->value, line->length), how = draw(&maker->value, 3);
    if (how == 0) {
        memmove(line->data + at, line->data + at + 1, --line->length - at);
        return;
    }
    if (how == 1) {
        put(maker, " ");
        memmove(line->data + at + 1, line->data + at, line->length - at - 1);
    }
    line->data[at] = bytes[draw(&maker->value, sizeof bytes - 1)];
}

/* RFC 8259 leaves these to the reader, and the two readers choose differently. */
static bool is_disputed(const json_error_t *error)
{
    enum json_error_code code = json_error_code(error);
    return code == json_error_duplicate_key || code == json_error_numeric_overflow ||
           code == json_error_null_byte_in_key || strstr(error->text, "invalid Unicode");
}

/* Writes the lines, and returns what jansson makes of each: an object, or null. */
static json_t *make_lines(FILE *file, uint64_t seed)
{
    struct maker maker = {.value = seed};
    json_t *expected = json_array();
    while (json_array_size(expected) < LINES) {
        maker.line.length = 0;
        maker.shape = seed * 100 + draw(&maker.value, 64);
        put(&maker, "{\"a\":");
        put_value(&maker, 1);
        put(&maker, ",\"c\":");
        put_value(&maker, 1);
        put(&maker, "}");
        if (draw(&maker.value, 2))
            damage(&maker);
        json_error_t error;
        json_t *value = json_loadb(maker.line.data, maker.line.length, FLAGS, &error);
        if (!value && is_disputed(&error))
            continue;
        json_array_append(expected, json_is_object(value) ? value : json_null());
        json_decref(value);
        fprintf(file, "%.*s\n", (int)maker.line.length, maker.line.data);
    }
    buffer_release(&maker.line);
    assert_int_equal(fflush(file), 0);
    return expected;
}

static void expect_cell(struct cell cell, const json_t *expected)
{
    if (!expected || json_is_null(expected)) {
        assert_int_equal(cell.kind, CELL_NULL);
        return;
    }
    json_t *found = cell.kind == CELL_TEXT
                        ? json_stringn(cell.data, cell.length)
                        : json_loadb(cell.data, cell.length, FLAGS | JSON_DECODE_ANY, NULL);
    assert_true(json_equal(found, expected));
    json_decref(found);
}

static void expect_batch(struct batch *batch, const json_t *expected)
{
    const struct schema *schema = &batch->stream->schema;
    for (size_t i = 0; i < batch->count; i++) {
        const json_t *record = json_array_get(expected, batch_line(batch, i) - 1);
        assert_int_equal(batch->records[i].fate, json_is_object(record) ? FATE_MAIN : FATE_BAD);
        for (size_t column = 0; column < schema->count; column++) {
            const char *name = schema->columns[column].name.data;
            expect_cell(batch_cells(batch, column)[i],
                        strcmp(name, "a.b") == 0 ? json_object_get(json_object_get(record, "a"), "b")
                                                 : json_object_get(record, name));
        }
    }
}

static void expect_agreement(uint64_t seed)
{
    FILE *file = fdopen(memfd_create("lines", 0), "w");
    json_t *expected = make_lines(file, seed);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fileno(file));

    struct error error = {0};
    struct options options = {0};
    assert_true(options_set(&options, OPTION_FORMAT, "jsonl", &error));
    assert_true(options_set(&options, OPTION_BAD_ROWS, "bad.jsonl", &error));
    const struct text named[] = {TEXT("a.b"), TEXT("c")};
    struct reader_request request = {.options = &options, .named = named, .named_count = COUNT_OF(named)};
    struct reader *reader = reader_open(path, &request, &error);
    assert_string_equal(error.message, "");

    struct stream *stream = &reader->stream;
    struct batch batch = {.width = stream->schema.count, .takes_bad_rows = true, .error = &error};
    size_t count = 0;
    while (batch_reset(&batch) && stream->operations->read(stream, &batch) == SUPPLY_BATCH) {
        assert_true(batch_parse(&batch));
        expect_batch(&batch, expected);
        count += batch.count;
    }
    assert_string_equal(error.message, "");
    assert_int_equal(count, LINES);
    batch_release(&batch);
    stream_close(stream);
    options_release(&options);
    json_decref(expected);
    fclose(file);
}

static void every_scanner_agrees_with_jansson(void **state)
{
    (void)state;
    for (enum instruction_set set = 0; set < SET_COUNT; set++) {
        struct error unavailable;
        setenv("KEYWAY_SIMD", instruction_set_name(set), 1);
        if (kernels_choose(&unavailable))
            expect_agreement(set + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_scanner_agrees_with_jansson)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
