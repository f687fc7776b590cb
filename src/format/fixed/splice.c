/*
 * The usual record has the full width, and gains only printable ASCII, where a byte is a position. Its added
 * columns are written as ASCII and checked together, and then translated in place if need be.
 */
#include "format/fixed/writer.h"

/* Writes the text over blanks, and returns lanes that are set where it is not printable ASCII. */
static inline lanes write_over_blanks(char *at, struct text text)
{
    lanes odd = {0};
    size_t done = 0;
    do {
        lanes shifted = (lanes_load(text.data + done) - ' ') & lanes_first(text.length - done);
        odd |= (lanes)(shifted > '~' - ' ');
        shifted += ' ';
        memcpy(at + done, &shifted, sizeof shifted);
    } while ((done += LANES) < text.length);
    return odd;
}

/* It may spoil up to 7 bytes too many. */
static inline void translate(const uint16_t *pairs, char *text, size_t length)
{
    for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
        uint64_t word = word_load(text + done) & EVERY_BYTE(0x7F);
        word = pairs[(uint16_t)word] | (uint64_t)pairs[(uint16_t)(word >> 16)] << 16 |
               (uint64_t)pairs[(uint16_t)(word >> 32)] << 32 | (uint64_t)pairs[word >> 48] << 48;
        memcpy(text + done, &word, sizeof word);
    }
}

size_t fixed_splice(const struct fixed_writer *self, const struct batch *batch, const struct feed *feeds,
                    size_t index, struct buffer *out)
{
    const struct batch view = *batch; /* a copy, which writing bytes cannot be thought to change */
    const struct feed *feeds_end = feeds + self->count;
    const uint16_t *pairs = self->code_page ? self->code_page->ascii_pairs : NULL;
    const size_t prefix = framing_prefix(self->framing), width = self->width, added_width = self->added_width;
    const bool is_lines = self->framing == FRAMING_LINES;
    char *start = out->data + out->length, *limit = out->data + out->capacity;
    for (; index < view.count; index++) {
        const struct record record = view.records[index];
        const char *bytes = view.data + record.start;
        if (UNLIKELY(record.fate != FATE_MAIN || body_of(&view, prefix, index).positions != width ||
                     is_lines != (record.size > record.length) ||
                     (size_t)(limit - start) <= record.size + added_width))
            break;
        for (size_t done = 0; done < record.length; done += PADDING)
            memcpy(start + done, bytes + done, PADDING);

        char *added = start + record.length, *at = added;
        write_blanks(added, added_width, ' ');
        lanes odd = {0};
        const struct feed *feed = feeds;
        for (; feed < feeds_end; at += feed++->width) {
            struct text text = feed_text(feed, index);
            if (UNLIKELY(text.length > feed->width))
                break;
            odd |= write_over_blanks(at, text);
        }
        if (UNLIKELY(feed < feeds_end || lanes_any_high(odd)))
            break;

        if (pairs)
            translate(pairs, added, added_width);
        if (prefix)
            write_descriptor(start, at);
        memcpy(at, bytes + record.length, 2);
        start = at + (record.size - record.length);
    }
    out->length = (size_t)(start - out->data);
    return index;
}
