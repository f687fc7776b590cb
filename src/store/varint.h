/* Unsigned numbers in seven bits a byte, the lowest first; the high bit says that another byte follows. */
#pragma once

#include "base/memory.h"

enum { LONGEST_VARINT = 10 };

/* Enough for it. */
static inline size_t varint_room(uint64_t number)
{
    return number < 0x80 ? 1 : LONGEST_VARINT;
}

static inline char *varint_put(char *out, uint64_t number)
{
    for (; UNLIKELY(number >= 0x80); number >>= 7)
        *out++ = (char)(number | 0x80);
    *out++ = (char)number;
    return out;
}

static inline bool varint_append(struct buffer *out, uint64_t number, struct error *error)
{
    char *room = buffer_reserve(out, LONGEST_VARINT, error);
    if (room)
        out->length += (size_t)(varint_put(room, number) - room);
    return room != NULL;
}

/* Consumes a number. False if `rest` does not start with one. */
static inline bool varint_take(struct text *rest, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; LIKELY(rest->length && shift < 64); shift += 7) {
        uint8_t byte = (uint8_t)rest->data[0];
        *rest = text_after(*rest, 1);
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (LIKELY(byte < 0x80))
            return true;
    }
    return false;
}

/* Consumes a length, and that many bytes. */
static inline bool varint_take_text(struct text *rest, struct text *text)
{
    uint64_t length;
    if (!varint_take(rest, &length) || length > rest->length)
        return false;
    *text = (struct text){rest->data, length};
    *rest = text_after(*rest, length);
    return true;
}
