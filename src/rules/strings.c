/* The functions on text, with ROUND and MESSAGE. */
#include "rules/functions.h"

#include <inttypes.h>
#include <utf8proc.h>

/* Leaves `character` as it is if the argument was left out. */
static bool argument_character(struct machine *machine, const struct instruction *call, size_t index,
                               unsigned page, struct text *character)
{
    struct holder *holder = argument_at(machine, call, index);
    if (!holder)
        return true;
    return holder_in_page(machine, holder, page, 1, character) &&
           (span_of(*character, page, 0, 2).positions == 1 ||
            fail(machine->error, "expected one character, not %s", quoted(*character).text));
}

static bool pad(struct machine *machine, const struct instruction *call, size_t count)
{
    struct holder *result = &machine->holders[call->result];
    struct text kept = datum_bytes(&result->datum);
    unsigned page = kept.length || result->datum.page >= PAGE_CODED ? result->datum.page : PAGE_TEXT;
    struct text filler = {&(char){page_blank(machine->program, page)}, 1};
    if (!argument_character(machine, call, 3, page, &filler))
        return false;
    char *room = holder_room(machine, result, kept.length + count * filler.length);
    if (!room)
        return false;
    char *at = copy_padded(room, kept.data, kept.length);
    for (size_t i = 0; i < count; i++)
        at = mempcpy(at, filler.data, filler.length);
    const struct holder *given = argument_at(machine, call, 3);
    bool is_binary = given && given->datum.page == PAGE_BINARY;
    bool mixes = is_binary ? page == PAGE_TEXT && !text_is_ascii(filler) : page == PAGE_BINARY;
    result->datum = datum_made_of(&result->datum, text_between(room, at), mixes ? PAGE_MIXED : page);
    return true;
}

bool function_substr(struct machine *machine, const struct instruction *call)
{
    struct holder *whole = argument_at(machine, call, 0);
    int64_t start = 1, length = INT64_MAX;
    if (!holder_spell(machine, whole) || !argument_integer(machine, call, 1, &start) ||
        !argument_integer(machine, call, 2, &length))
        return false;
    const struct datum *datum = &whole->datum;
    machine->steps += datum->length / BYTES_PER_STEP;
    struct span span =
        span_of(datum_bytes(datum), datum->page, (size_t)MAX(start, 1) - 1, (size_t)MAX(length, 0));
    machine->holders[call->result].datum = datum_made_of(datum, span.bytes, datum->page);
    machine_set_code(machine, length < 1 ? 2 : start < 1 ? -1 : !span.positions);
    return (int64_t)span.positions >= length || length == INT64_MAX ||
           pad(machine, call, (size_t)length - span.positions);
}

bool function_length(struct machine *machine, const struct instruction *call)
{
    struct holder *holder = argument_at(machine, call, 0);
    struct text bytes;
    if (!holder_in_page(machine, holder, holder->datum.page, 0, &bytes))
        return false;
    machine->holders[call->result].datum =
        datum_of_integer((int64_t)span_of(bytes, holder->datum.page, 0, SIZE_MAX).positions);
    return true;
}

bool function_pos(struct machine *machine, const struct instruction *call)
{
    struct holder *whole = argument_at(machine, call, 1);
    unsigned page = whole->datum.page;
    struct text wanted, bytes;
    int64_t start = 1;
    if (!argument_integer(machine, call, 2, &start) ||
        !holder_in_page(machine, argument_at(machine, call, 0), page, 0, &wanted) ||
        !holder_in_page(machine, whole, page, 1, &bytes))
        return false;
    struct text rest = span_of(bytes, page, (size_t)MAX(start, 1) - 1, SIZE_MAX).bytes;
    const char *found = wanted.length ? memmem(rest.data, rest.length, wanted.data, wanted.length) : NULL;
    size_t position = found ? 1 + span_of(text_between(bytes.data, found), page, 0, SIZE_MAX).positions : 0;
    machine->holders[call->result].datum = datum_of_integer((int64_t)position);
    return true;
}

bool function_strip(struct machine *machine, const struct instruction *call)
{
    struct holder *whole = argument_at(machine, call, 0);
    unsigned page = whole->datum.page;
    struct text bytes, unwanted = {&(char){page_blank(machine->program, page)}, 1};
    char side = 'B';
    if (!argument_letter(machine, call, 1, "BLT", &side) ||
        !argument_character(machine, call, 2, page, &unwanted) ||
        !holder_in_page(machine, whole, page, 0, &bytes))
        return false;
    size_t size = unwanted.length;
    while (side != 'T' && bytes.length && *bytes.data == *unwanted.data && text_starts_with(bytes, unwanted))
        bytes = text_after(bytes, size);
    while (side != 'L' && bytes.length >= size && bytes.data[bytes.length - size] == *unwanted.data &&
           (size == 1 || text_equal(text_after(bytes, bytes.length - size), unwanted)))
        bytes.length -= size;
    bool cuts_characters = page == PAGE_TEXT && size == 1 && *unwanted.data & 0x80;
    machine->holders[call->result].datum =
        datum_made_of(&whole->datum, bytes, cuts_characters ? PAGE_MIXED : page);
    return true;
}

/* Bytes that are no characters stay as they are. */
static bool change_case(struct machine *machine, const struct instruction *call, bool raises)
{
    struct holder *whole = argument_at(machine, call, 0), *result = &machine->holders[call->result];
    struct text text;
    if (!holder_in_page(machine, whole, PAGE_TEXT, 0, &text))
        return false;
    char *room = holder_room(machine, result, text.length + text.length / 2), *at = room;
    if (!room)
        return false;
    while (text.length) {
        char byte = *text.data;
        utf8proc_int32_t point;
        utf8proc_ssize_t size =
            byte & 0x80 ? utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)text.length, &point)
                        : 0;
        if (size > 0)
            at += utf8proc_encode_char(raises ? utf8proc_toupper(point) : utf8proc_tolower(point),
                                       (uint8_t *)at);
        else
            *at++ = (char)((unsigned)(byte - (raises ? 'a' : 'A')) < 26 ? byte ^ ' ' : byte);
        text = text_after(text, (size_t)MAX(size, 1));
    }
    result->datum = datum_made_of(&whole->datum, text_between(room, at),
                                  whole->datum.page < PAGE_CODED ? whole->datum.page : PAGE_TEXT);
    return true;
}

bool function_upper(struct machine *machine, const struct instruction *call)
{
    return change_case(machine, call, true);
}

bool function_lower(struct machine *machine, const struct instruction *call)
{
    return change_case(machine, call, false);
}

bool function_round(struct machine *machine, const struct instruction *call)
{
    struct decimal number;
    int64_t places = 0;
    if (!holder_number(machine, argument_at(machine, call, 0), &number) ||
        !argument_integer(machine, call, 1, &places))
        return false;
    if (places < -NUMBER_DIGITS || places > NUMBER_DIGITS || !arithmetic_round(number, (int)places, &number))
        return fail(machine->error, "overflow: the result has more than %d digits", NUMBER_DIGITS);
    machine->holders[call->result].datum = datum_of_number(number);
    return true;
}

/* With its control characters spelt out, so that a record's text cannot act on a terminal or forge a line. */
static bool append_harmless(struct buffer *line, struct text text, struct error *error)
{
    while (text.length) {
        char *at = buffer_reserve(line, SPELT_CHARACTER, error);
        if (!at)
            return false;
        line->length += (size_t)spell_character(&text, at);
    }
    return true;
}

bool function_message(struct machine *machine, const struct instruction *call)
{
    enum { MESSAGE_STEPS = 100 };
    const struct observer *observer = machine->program->host.observer;
    const struct batch *batch = machine->batch;
    struct buffer *lines = &machine->messages;
    struct error *error = machine->error;
    struct text number, text;
    char severity = 'I';
    if (!argument_letter(machine, call, 1, "IWS", &severity) ||
        !holder_in_page(machine, argument_at(machine, call, 0), PAGE_TEXT, 0, &number) ||
        !holder_in_page(machine, argument_at(machine, call, 2), PAGE_TEXT, 1, &text))
        return false;
    machine->steps += MESSAGE_STEPS;
    if (severity != 'S' && !observer->trace)
        return true;

    size_t start = lines->length;
    bool ok = (severity == 'S' || !batch || !batch->stream->unit ||
               buffer_print(lines, error, "%s %" PRIu64 ": ", batch->stream->unit,
                            batch_line(batch, machine->record))) &&
              buffer_print(lines, error, "%s ",
                           severity == 'I'   ? "message"
                           : severity == 'W' ? "warning"
                                             : "error") &&
              append_harmless(lines, number, error) && buffer_append_text(lines, TEXT(": "), error) &&
              append_harmless(lines, text, error) && buffer_append(lines, "", 1, error);
    if (ok && severity == 'S')
        ok = fail(error, "%.400s", lines->data + start);
    lines->length = ok ? lines->length : start;
    return ok;
}
