/* Wrapped prose and grids for a terminal. After a failure every call does nothing, so only the end need
 * check. */
#pragma once

#include "base/grid.h"

struct page {
    const struct screen *screen;
    struct buffer *out;
    struct error *error;
    bool ok;
    size_t indent; /* of the line's continuations */
    size_t column;
};

/* Ends the line, and starts one that is indented so. */
void page_start_line(struct page *page, size_t indent);
/* The same, after a blank line. */
void page_start_paragraph(struct page *page, size_t indent);

/* Whether a space and `width` more columns fit on the line. */
bool page_has_room(const struct page *page, size_t width);
void page_pad_to(struct page *page, size_t column);

/* All text is harmless already. This adds no space, and never wraps. */
void page_put(struct page *page, enum style style, struct text text);
/* A word is never broken, so an option can be copied. */
void page_put_word(struct page *page, enum style style, struct text word);
void page_say(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3);

void page_add_column(struct page *page, struct grid *grid, struct grid_column column);
void page_add_cell(struct page *page, struct grid *grid, struct text text, enum style style);
/* Draws the grid as a paragraph, and releases it. */
void page_finish_grid(struct page *page, struct grid *grid);
