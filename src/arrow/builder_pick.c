/* Pieces that are picked from a stock. But for strings with offsets, their values are not held, and go
 * straight to their place. */
#include "arrow/builder.h"

enum { BLOCK = 64, STOCK_BUFFER = 1, LONGEST_PICKED = PIECE_BYTES >> 16 };
enum { NEAR_STOCK = 32 << 10, PICKS_AHEAD = 64 }; /* the values of a longer stock are fetched ahead */

bool builder_suits_stock(const struct builder *builder)
{
    const size_t width = builder->type->width;
    bool suits = true;
    for (size_t i = 0; builder->type->layout == LAYOUT_BYTES && i < builder->length; i++) {
        const char *offsets = builder->values.data + i * width;
        suits &= unsigned_load(offsets + width, width) - unsigned_load(offsets, width) <= LONGEST_PICKED;
    }
    return suits;
}

struct share *builder_finish_stock(struct builder *builder, struct building *building)
{
    struct view *views = BUFFER_ITEMS(&builder->values, struct view);
    for (size_t i = 0; builder->type->layout == LAYOUT_VIEWS && i < builder->length; i++)
        views[i].buffer |= STOCK_BUFFER & (uint32_t)view_overflows(views[i].length);
    struct ArrowArray array;
    return builder_finish(builder, NULL, NULL, &array, building) ? share_create(&array, building->error)
                                                                 : NULL;
}

static ALWAYS_INLINE uint64_t pick_word(const uint64_t *bits, const uint32_t *picks, size_t count)
{
    uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = count; i--;)
        word = 2 * word + (bits[picks[i] / BLOCK] >> picks[i] % BLOCK & 1);
    return word;
}

/* With no `bits`, all are set. */
static uint64_t pick_bits(const uint64_t *bits, const uint32_t *picks, size_t count)
{
    return !bits            ? UINT64_MAX >> (BLOCK - count)
           : count == BLOCK ? pick_word(bits, picks, BLOCK)
                            : pick_word(bits, picks, count);
}

static ALWAYS_INLINE bool pick_strings(struct builder *piece, const struct ArrowArray *stock, size_t width,
                                       const uint32_t *picks, size_t count, struct error *error)
{
    const char *offsets = stock->buffers[1], *data = stock->buffers[2];
    char *item = buffer_extend(&piece->values, count * width, error);
    for (size_t done = 0; item && done < count; done += BLOCK) {
        char *end = buffer_reserve(&piece->data, BLOCK * LONGEST_PICKED, error);
        if (!end)
            return false;
        const char *start = piece->data.data;
        for (size_t i = done; i < MIN(done + BLOCK, count); i++, item += width) {
            const size_t from = unsigned_load(offsets + picks[i] * width, width);
            end =
                copy_padded(end, data + from, unsigned_load(offsets + (picks[i] + 1) * width, width) - from);
            integer_store(item, (size_t)(end - start));
        }
        piece->data.length = (size_t)(end - start);
    }
    return item != NULL;
}

bool builder_pick(struct builder *piece, struct share *stock, const uint32_t *picks, size_t count,
                  const struct builder *nulls_like, struct error *error)
{
    const struct ArrowArray *array = &stock->array;
    bool ok = true;
    for (size_t done = 0; ok && done < count && piece->type->layout == LAYOUT_BITS; done += BLOCK) {
        const size_t part = MIN(count - done, BLOCK);
        ok = bits_append(&piece->values, done, pick_bits(array->buffers[1], picks + done, part), part, error);
    }
    if (piece->type->layout == LAYOUT_BYTES) {
        ok = piece->type->width == sizeof(int32_t)
                 ? pick_strings(piece, array, sizeof(int32_t), picks, count, error)
                 : pick_strings(piece, array, sizeof(int64_t), picks, count, error);
    } else {
        piece->stock = stock;
        piece->picks = picks;
    }
    if (nulls_like) {
        piece->length = count;
        piece->null_count = nulls_like->null_count;
        piece->validity.length = 0;
        return ok && buffer_append_text(&piece->validity, buffer_text(&nulls_like->validity), error);
    }
    for (size_t done = 0; ok && done < count; done += BLOCK) {
        const size_t part = MIN(count - done, BLOCK);
        ok = builder_count(piece, pick_bits(array_validity(array), picks + done, part), part, error);
    }
    return ok;
}

static ALWAYS_INLINE void pick_values(char *to, const struct builder *piece, size_t width)
{
    const struct ArrowArray *stock = &piece->stock->array;
    const char *values = stock->buffers[1];
    const uint32_t *picks = piece->picks;
    const size_t count = piece->length;
    const size_t fetching = stock->length > NEAR_STOCK ? count - MIN(count, PICKS_AHEAD) : 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        if (i < fetching)
            prefetch_far(values + picks[i + PICKS_AHEAD] * width);
        const char *value = values + picks[i] * width;
        if (width == sizeof(uint64_t))
            word_store_far(to + i * width, word_load(value));
        else if (width == LANES)
            lanes_store_far(to + i * width, lanes_load(value));
        else
            memcpy(to + i * width, value, width);
    }
}

void builder_fill_picks(char *to, const struct builder *piece)
{
    switch (piece->type->width) {
    case sizeof(uint8_t):
        pick_values(to, piece, sizeof(uint8_t));
        break;
    case sizeof(uint16_t):
        pick_values(to, piece, sizeof(uint16_t));
        break;
    case sizeof(uint32_t):
        pick_values(to, piece, sizeof(uint32_t));
        break;
    case sizeof(uint64_t):
        pick_values(to, piece, sizeof(uint64_t));
        break;
    case sizeof(struct view):
        pick_values(to, piece, sizeof(struct view));
        break;
    default:
        pick_values(to, piece, piece->type->width);
    }
    far_stores_end();
}
