#include "base/grid.h"

#include <utf8proc.h>

enum {
    LONGEST_CELL = 1000, /* in bytes */
    GAP = 2,
    /* When room is short, columns are cut to these widths in turn. */
    ROOMY = 24,
    NARROWEST = 10,
    NARROWEST_VITAL = 14,
};

struct entry {
    struct text text;
    enum style style;
};

struct lane {
    struct grid_column column;
    size_t filled; /* by the widest cell */
    size_t wanted, width;
    bool has_words, hidden;
};

struct drawing {
    const struct grid *grid;
    const struct screen *screen;
    struct lane *lanes, *end;
    size_t width;
    struct buffer *out;
    struct error *error;
};

bool screen_write(const struct screen *screen, struct buffer *out, enum style style, struct text text,
                  struct error *error)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1", [STYLE_FAINT] = "2",    [STYLE_GOOD] = "32",
        [STYLE_BAD] = "31",   [STYLE_WARNING] = "33", [STYLE_ACCENT] = "1;36",
    };
    if (!screen->colour || !style || !text.length)
        return buffer_append_text(out, text, error);
    return buffer_print(out, error, "\033[%sm%.*s\033[0m", codes[style], (int)text.length, text.data);
}

/* Cuts `text` to `room` columns at most, and returns how many it takes. */
static size_t cut_to_width(struct text *text, size_t room)
{
    size_t width = 0, length = 0;
    while (length < text->length) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text->data + length,
                                                 (utf8proc_ssize_t)(text->length - length), &code);
        size_t more = size > 0 ? (size_t)utf8proc_charwidth(code) : 1;
        if (more > room - width)
            break;
        width += more;
        length += size > 0 ? (size_t)size : 1;
    }
    text->length = length;
    return width;
}

size_t screen_width(struct text text)
{
    return cut_to_width(&text, SIZE_MAX);
}

static bool keep_harmless(struct grid *grid, struct text *text, struct error *error)
{
    char spelt[LONGEST_CELL + SPELT_CHARACTER + sizeof "…"], *end = spelt;
    while (text->length && end < spelt + LONGEST_CELL)
        end += spell_character(text, end);
    end = text->length ? stpcpy(end, "…") : end;
    *text = (struct text){arena_copy(&grid->arena, text_between(spelt, end), error), (size_t)(end - spelt)};
    return text->data != NULL;
}

bool grid_add_column(struct grid *grid, struct grid_column column, struct error *error)
{
    if (!keep_harmless(grid, &column.name, error))
        return false;
    struct lane lane = {.column = column, .wanted = screen_width(column.name)};
    return buffer_append(&grid->columns, &lane, sizeof lane, error);
}

bool grid_add_cell(struct grid *grid, struct text text, enum style style, struct error *error)
{
    if (!keep_harmless(grid, &text, error))
        return false;
    struct lane *lane = BUFFER_ITEMS(&grid->columns, struct lane) +
                        BUFFER_COUNT(&grid->cells, struct entry) % BUFFER_COUNT(&grid->columns, struct lane);
    size_t width = screen_width(text), sign = *text.data == '-';
    lane->filled = MAX(lane->filled, width);
    lane->wanted = MAX(lane->wanted, width);
    lane->has_words |= sign + strspn(text.data + sign, "0123456789.,") < text.length;
    return buffer_append(&grid->cells, &(struct entry){text, style}, sizeof(struct entry), error);
}

static size_t gap_before(const struct lane *lane)
{
    return GAP + lane->column.set_off;
}

static bool overflows(const struct drawing *drawing)
{
    return drawing->screen->columns && drawing->width > drawing->screen->columns;
}

/* Takes from the widest first: down to `least`, but a column that has longer cells only to `least_cell`. */
static void squeeze(struct drawing *drawing, bool vital, size_t least, size_t least_cell)
{
    size_t widest = 0;
    for (const struct lane *lane = drawing->lanes; lane < drawing->end; lane++)
        widest = MAX(widest, lane->width);
    for (; widest > least && overflows(drawing); widest--) {
        for (struct lane *lane = drawing->lanes; lane < drawing->end && overflows(drawing); lane++) {
            bool gives = !lane->hidden && lane->column.vital == vital && lane->width == widest &&
                         widest > MIN(lane->filled, least_cell);
            lane->width -= gives;
            drawing->width -= gives;
        }
    }
}

/* From the right, but two columns always stay. */
static void hide(struct drawing *drawing, bool vital)
{
    size_t left = 0;
    for (const struct lane *lane = drawing->lanes; lane < drawing->end; lane++)
        left += !lane->hidden;
    for (struct lane *lane = drawing->end; lane-- > drawing->lanes && left > 2 && overflows(drawing);) {
        if (lane->column.vital != vital)
            continue;
        lane->hidden = true;
        drawing->width -= gap_before(lane) + lane->width;
        left--;
    }
}

/* Hands out the room that hiding a column has left over. */
static void widen(struct drawing *drawing, bool vital)
{
    for (size_t before = 0; before != drawing->width;) {
        before = drawing->width;
        for (struct lane *lane = drawing->lanes; lane < drawing->end; lane++) {
            bool takes = !lane->hidden && lane->column.vital == vital && lane->width < lane->wanted &&
                         drawing->width < drawing->screen->columns;
            lane->width += takes;
            drawing->width += takes;
        }
    }
}

static void fit(struct drawing *drawing)
{
    drawing->width = drawing->grid->indent;
    for (struct lane *lane = drawing->lanes; lane < drawing->end; lane++) {
        lane->width = lane->wanted;
        lane->hidden = false;
        drawing->width += (lane > drawing->lanes ? gap_before(lane) : 0) + lane->width;
    }
    squeeze(drawing, false, NARROWEST, 0);
    squeeze(drawing, true, NARROWEST_VITAL, ROOMY);
    hide(drawing, false);
    squeeze(drawing, true, NARROWEST_VITAL, 0);
    hide(drawing, true);
    squeeze(drawing, false, 1, 0);
    squeeze(drawing, true, 1, 0);
    widen(drawing, true);
    widen(drawing, false);
}

static bool put(const struct drawing *drawing, enum style style, struct text text)
{
    return screen_write(drawing->screen, drawing->out, style, text, drawing->error);
}

static bool put_blanks(const struct drawing *drawing, size_t count)
{
    return buffer_print(drawing->out, drawing->error, "%*s", (int)count, "");
}

static bool put_entry(const struct drawing *drawing, struct entry entry, size_t room, bool to_right)
{
    size_t width = screen_width(entry.text);
    bool is_cut = width > room;
    width = is_cut ? cut_to_width(&entry.text, room - 1) + 1 : width;
    return put_blanks(drawing, to_right ? room - width : 0) && put(drawing, entry.style, entry.text) &&
           (!is_cut || put(drawing, STYLE_FAINT, TEXT("…"))) &&
           put_blanks(drawing, to_right ? 0 : room - width);
}

static bool end_line(const struct drawing *drawing)
{
    struct buffer *out = drawing->out;
    while (out->length && out->data[out->length - 1] == ' ')
        out->length--;
    return buffer_append_text(out, TEXT("\n"), drawing->error);
}

/* `entries` is NULL for the names. */
static bool draw_row(const struct drawing *drawing, const struct entry *entries)
{
    bool ok = put_blanks(drawing, drawing->grid->indent), started = false;
    for (const struct lane *lane = drawing->lanes; ok && lane < drawing->end; lane++) {
        if (lane->hidden)
            continue;
        struct entry name = {lane->column.name, lane->column.style};
        if (started)
            ok = put_blanks(drawing, 1) &&
                 put(drawing, STYLE_FAINT, text_of(lane->column.set_off ? "│" : "")) &&
                 put_blanks(drawing, 1);
        ok = ok && put_entry(drawing, entries ? entries[lane - drawing->lanes] : name, lane->width,
                             !lane->has_words);
        started = true;
    }
    return ok && end_line(drawing);
}

static bool draw_rule(const struct drawing *drawing, struct buffer *line)
{
    bool ok = true, started = false;
    for (const struct lane *lane = drawing->lanes; ok && lane < drawing->end; lane++) {
        if (lane->hidden)
            continue;
        if (started)
            ok = buffer_append_text(line, text_of(lane->column.set_off ? "─┼─" : "──"), drawing->error);
        for (size_t i = 0; ok && i < lane->width; i++)
            ok = buffer_append_text(line, TEXT("─"), drawing->error);
        started = true;
    }
    return ok && put_blanks(drawing, drawing->grid->indent) && put(drawing, STYLE_FAINT, buffer_text(line)) &&
           end_line(drawing);
}

static bool name_hidden(const struct drawing *drawing, struct buffer *line)
{
    size_t count = 0, indent = drawing->grid->indent;
    for (const struct lane *lane = drawing->lanes; lane < drawing->end; lane++)
        count += lane->hidden;
    if (!count)
        return true;
    line->length = 0;
    bool ok = buffer_print(line, drawing->error, "%s more column%s:", counted(count).text, plural(count));
    for (const struct lane *lane = drawing->lanes; ok && lane < drawing->end; lane++) {
        if (lane->hidden)
            ok = buffer_print(line, drawing->error, " %s%s", lane->column.name.data, --count ? "," : "");
    }
    size_t room = MAX(drawing->screen->columns, indent + 1) - indent;
    return ok && put_blanks(drawing, indent) &&
           put_entry(drawing, (struct entry){buffer_text(line), STYLE_FAINT}, room, false) &&
           end_line(drawing);
}

bool grid_draw(struct grid *grid, const struct screen *screen, struct buffer *out, struct error *error)
{
    size_t count = BUFFER_COUNT(&grid->columns, struct lane);
    if (!count)
        return true;
    struct lane *lanes = BUFFER_ITEMS(&grid->columns, struct lane);
    struct drawing drawing = {grid, screen, lanes, lanes + count, 0, out, error};
    struct buffer line = {0};
    fit(&drawing);
    bool ok = draw_row(&drawing, NULL) && draw_rule(&drawing, &line);
    for (size_t at = 0; ok && at + count <= BUFFER_COUNT(&grid->cells, struct entry); at += count)
        ok = draw_row(&drawing, BUFFER_ITEMS(&grid->cells, struct entry) + at);
    ok = ok && name_hidden(&drawing, &line);
    buffer_release(&line);
    return ok;
}

void grid_release(struct grid *grid)
{
    buffer_release(&grid->columns);
    buffer_release(&grid->cells);
    arena_release(&grid->arena);
}
