/* An aligned table for a terminal. Whatever its cells hold, only harmless characters come out. */
#pragma once

#include "base/arena.h"

struct screen {
    unsigned columns; /* 0 if any width will do */
    bool colour;
};

enum style { STYLE_PLAIN, STYLE_STRONG, STYLE_FAINT, STYLE_GOOD, STYLE_BAD, STYLE_WARNING, STYLE_ACCENT };

/* Appends text that is harmless already. */
bool screen_write(const struct screen *screen, struct buffer *out, enum style style, struct text text,
                  struct error *error);
/* The columns that harmless text takes. */
size_t screen_width(struct text text);

struct grid_column {
    struct text name;
    enum style style; /* of the name */
    bool vital;       /* is squeezed, or left out, only after all that are not */
    bool set_off;     /* has a rule before it */
};

/* Zeroed, it is empty. Add the columns, then the cells row by row. Columns of numbers align right. */
struct grid {
    unsigned indent;
    struct buffer columns;
    struct buffer cells;
    struct arena arena;
};

/* Both copy the text. */
bool grid_add_column(struct grid *grid, struct grid_column column, struct error *error);
bool grid_add_cell(struct grid *grid, struct text text, enum style style, struct error *error);

/* Appends the lines. What does not fit is cut with `…`, and a last line names the columns left out. */
bool grid_draw(struct grid *grid, const struct screen *screen, struct buffer *out, struct error *error);
void grid_release(struct grid *grid);
