#include "base/section.h"

static size_t section_padding(size_t size)
{
    return 8 - size % 8;
}

bool section_put(struct buffer *out, const void *bytes, size_t size, struct error *error)
{
    const uint64_t length = size, zeros = 0;
    return buffer_append(out, &length, sizeof length, error) && buffer_append(out, bytes, size, error) &&
           buffer_append(out, &zeros, section_padding(size), error);
}

struct text section_take(struct text *rest)
{
    uint64_t length;
    if (rest->length < sizeof length)
        return TEXT("");
    memcpy(&length, rest->data, sizeof length);
    struct text section = text_after(*rest, sizeof length);
    if (length >= section.length || length + section_padding(length) > section.length)
        return TEXT("");
    *rest = text_after(section, length + section_padding(length));
    return (struct text){section.data, length};
}
