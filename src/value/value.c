#include "value/value.h"

#include "value/date.h"
#include "value/ip.h"
#include "value/number.h"
#include "value/textual.h"

const char *type_name(enum type type)
{
    static const char *const names[TYPE_COUNT] = {
        [TYPE_TEXT] = "text",     [TYPE_NOCASE] = "nocase", [TYPE_DIGITS] = "digits", [TYPE_BYTES] = "bytes",
        [TYPE_NUMBER] = "number", [TYPE_DATE] = "date",     [TYPE_IP] = "ip",
    };
    return names[type];
}

enum reading value_read(enum type type, struct text text, const struct notation *notation,
                        struct value *value, struct arena *arena, struct error *error)
{
    switch (type) {
    case TYPE_NUMBER:
        return number_read(text, notation, value);
    case TYPE_DATE:
        return date_read(text, notation, value);
    case TYPE_IP:
        return ip_read(text, notation, value);
    default:
        return textual_read(type, text, value, arena, error);
    }
}

enum reading value_read_key(enum type type, struct text text, const struct notation *notation,
                            struct text *key, struct arena *arena, struct error *error)
{
    if (type_is_textual(type))
        return textual_read_key(type, text, key, arena, error);
    struct value *value = arena_take(arena, sizeof *value, error);
    if (!value)
        return READ_NO_MEMORY;
    enum reading reading = value_read(type, text, notation, value, arena, error);
    size_t length = reading != READ_OK ? 0 : value->head & 1 ? sizeof *value : sizeof value->head;
    *key = (struct text){(const char *)value, length};
    return reading;
}

bool value_explain(enum reading reading, enum type type, struct text text, const struct notation *notation,
                   struct error *error)
{
    if (reading == READ_NO_MEMORY)
        return false;
    switch (type) {
    case TYPE_NUMBER:
        return number_explain(reading, text, notation, error);
    case TYPE_DATE:
        return date_explain(reading, text, notation, error);
    case TYPE_IP:
        return ip_explain(text, notation, error);
    default:
        return fail(error, "%s is empty as %s", quoted(text).text, type_name(type));
    }
}
