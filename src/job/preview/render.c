/* A preview as text for a terminal. */
#include "job/preview.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MARGIN = 2, DETAIL = 4, BAR = 24, WIDEST_PROSE = 110 };

/* After a failure every call does nothing, so that only the end need check. */
struct page {
    const struct preview *preview;
    const struct screen *screen;
    struct buffer *out;
    struct error *error;
    bool ok;
    size_t indent; /* of the line's continuations */
    size_t column;
};

static const struct {
    const char *sign;
    enum style style;
} marks[OUTCOME_COUNT] = {
    [OUTCOME_MATCHED] = {"✓", STYLE_GOOD},
    [OUTCOME_CONFLICT] = {"≠", STYLE_WARNING},
    [OUTCOME_MISSED] = {"✗", STYLE_BAD},
    [OUTCOME_BAD_VALUE] = {"!", STYLE_WARNING},
};

static void put(struct page *page, enum style style, struct text text)
{
    page->ok = page->ok && screen_write(page->screen, page->out, style, text, page->error);
    page->column += screen_width(text);
}

static void end_line(struct page *page)
{
    put(page, STYLE_PLAIN, TEXT("\n"));
    page->column = 0;
}

static bool has_room(const struct page *page, size_t width)
{
    return !page->screen->columns || page->column + 1 + width <= MIN(page->screen->columns, WIDEST_PROSE);
}

static void pad_to(struct page *page, size_t column)
{
    while (page->column < column)
        put(page, STYLE_PLAIN, TEXT(" "));
}

/* A word is never broken, so an option can be copied. */
static void put_word(struct page *page, enum style style, struct text word)
{
    if (page->column > page->indent && !has_room(page, screen_width(word)))
        end_line(page);
    pad_to(page, page->column > page->indent ? page->column + 1 : page->indent);
    put(page, style, word);
}

PRINTF_LIKE(3) static void say(struct page *page, enum style style, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *word = text, *end = text; *end; word = end + 1) {
        end = strchrnul(word, ' ');
        put_word(page, style, text_between(word, end));
    }
}

/* Ends the line, and starts one that is indented so. */
static void start_line(struct page *page, size_t indent)
{
    if (page->column)
        end_line(page);
    page->indent = indent;
}

static void start_paragraph(struct page *page, size_t indent)
{
    start_line(page, indent);
    if (page->out->length)
        end_line(page);
}

static void start_section(struct page *page, enum outcome outcome)
{
    start_paragraph(page, MARGIN);
    put(page, marks[outcome].style, text_of(marks[outcome].sign));
}

static void add_column(struct page *page, struct grid *grid, struct grid_column column)
{
    page->ok = page->ok && grid_add_column(grid, column, page->error);
}

static void add_cell(struct page *page, struct grid *grid, struct text text, enum style style)
{
    page->ok = page->ok && grid_add_cell(grid, text, style, page->error);
}

static void finish_grid(struct page *page, struct grid *grid)
{
    start_paragraph(page, 0);
    page->ok = page->ok && grid_draw(grid, page->screen, page->out, page->error);
    grid_release(grid);
}

static void render_rows(struct page *page)
{
    const struct preview *preview = page->preview;
    struct grid grid = {0};
    add_column(page, &grid, (struct grid_column){TEXT(" "), .vital = true});
    for (size_t i = 0; i < preview->column_count; i++) {
        const struct preview_column *column = &preview->columns[i];
        add_column(page, &grid,
                   (struct grid_column){column->name,
                                        column->is_added ? STYLE_ACCENT
                                        : column->is_key ? STYLE_STRONG
                                                         : STYLE_PLAIN,
                                        column->is_added || column->is_key,
                                        i && column->is_added != column[-1].is_added});
    }
    for (const struct preview_row *row = preview->rows; row < preview->rows + preview->row_count; row++) {
        enum style style = marks[row->outcome].style;
        add_cell(page, &grid, text_of(marks[row->outcome].sign), style);
        for (size_t i = 0; i < preview->column_count; i++) {
            bool is_marked = preview->columns[i].is_key && row->outcome != OUTCOME_MATCHED;
            add_cell(page, &grid, row->cells[i], is_marked ? style : STYLE_PLAIN);
        }
    }
    finish_grid(page, &grid);
}

static void render_rate(struct page *page)
{
    const struct preview *preview = page->preview;
    uint64_t records = preview->records;
    uint64_t matched = preview->outcomes[OUTCOME_MATCHED] + preview->outcomes[OUTCOME_CONFLICT];
    if (!records) {
        start_paragraph(page, 0);
        say(page, STYLE_PLAIN, "The input has no records.");
        return;
    }
    start_section(page, OUTCOME_MATCHED);
    say(page, STYLE_STRONG, "%s of %s%s record%s matched (%s)", counted(matched).text,
        preview->whole ? "" : "the first ", counted(records).text, plural(records),
        percentage(matched, records).text);
    if (page->screen->colour && has_room(page, 1 + BAR)) {
        uint64_t filled = matched ? MAX(matched * BAR / records, 1) : 0;
        pad_to(page, page->column + 2);
        for (size_t i = 0; i < BAR; i++)
            put(page, i < filled ? STYLE_GOOD : STYLE_BAD, i < filled ? TEXT("━") : TEXT("─"));
    }
    if (preview->paused) {
        start_line(page, MARGIN);
        say(page, STYLE_FAINT, "The input paused, so the sample ends there.");
    }
}

static void start_key_grid(struct page *page, struct grid *grid)
{
    grid->indent = MARGIN;
    add_column(page, grid, (struct grid_column){TEXT("records"), STYLE_FAINT, .vital = true});
    for (size_t i = 0; i < page->preview->key_count; i++)
        add_column(page, grid,
                   (struct grid_column){page->preview->key_names[i], STYLE_STRONG, .vital = true});
}

static void add_key(struct page *page, struct grid *grid, const struct preview_key *key)
{
    add_cell(page, grid, text_of(counted(key->records).text), STYLE_PLAIN);
    for (size_t i = 0; i < page->preview->key_count; i++)
        add_cell(page, grid, key->values[i], STYLE_PLAIN);
}

static void say_unlisted(struct page *page, uint64_t count, const char *noun)
{
    start_line(page, MARGIN);
    if (count)
        say(page, STYLE_FAINT, "and %s more %s%s", counted(count).text, noun, plural(count));
}

static void render_missed_keys(struct page *page)
{
    const struct preview *preview = page->preview;
    struct grid grid = {0};
    char text[32];
    start_key_grid(page, &grid);
    snprintf(text, sizeof text, "first %s", preview->input_unit);
    add_column(page, &grid, (struct grid_column){text_of(text), .style = STYLE_FAINT});
    for (size_t i = 0; i < preview->missed_count; i++) {
        add_key(page, &grid, &preview->missed[i]);
        snprintf(text, sizeof text, "%" PRIu64, preview->missed[i].line);
        add_cell(page, &grid, text_of(text), STYLE_FAINT);
    }
    finish_grid(page, &grid);
    say_unlisted(page, preview->distinct_missed - preview->missed_count, "key");
}

static void say_side_effect(struct page *page, uint64_t count, const char *effect)
{
    start_line(page, DETAIL);
    if (count)
        say(page, STYLE_WARNING, "but %s %s", counted(count).text, effect);
}

static void render_mend(struct page *page, const struct preview_mend *mend)
{
    start_line(page, DETAIL);
    pad_to(page, MARGIN);
    put(page, STYLE_ACCENT, TEXT("→"));
    say(page, STYLE_PLAIN, "%s of %s would match %s", counted(mend->gained).text,
        counted(page->preview->outcomes[OUTCOME_MISSED]).text, mend->removes ? "without" : "with");
    put_word(page, STYLE_ACCENT, text_of(mend->options));
    start_line(page, DETAIL);
    if (mend->example)
        say(page, STYLE_FAINT, "%s", mend->example);
    say_side_effect(page, mend->lost, "that matched would no longer");
    say_side_effect(page, mend->changed, "that matched would get other values");
    say_side_effect(page, mend->conflicts, "would meet rows that disagree, so it needs a --multiple too");
}

static void render_misses(struct page *page)
{
    const struct preview *preview = page->preview;
    uint64_t missed = preview->outcomes[OUTCOME_MISSED];
    struct phrase total = counted(missed);
    start_section(page, OUTCOME_MISSED);
    say(page, STYLE_STRONG, "%s missed%s", total.text, preview->cause_count ? ":" : "");
    for (size_t i = 0; i < preview->cause_count; i++) {
        if (preview->cause_count > 1) {
            struct phrase count = counted(preview->causes[i].records);
            start_line(page, MARGIN + strlen(total.text) + 2);
            pad_to(page, MARGIN + strlen(total.text) - strlen(count.text));
            put(page, STYLE_PLAIN, text_of(count.text));
        }
        say(page, STYLE_PLAIN, "%s", preview->causes[i].text);
    }
    if (preview->missed_count)
        render_missed_keys(page);
    if (preview->mend_count)
        start_paragraph(page, 0);
    for (size_t i = 0; i < preview->mend_count; i++)
        render_mend(page, &preview->mends[i]);
}

static void render_conflicts(struct page *page)
{
    const struct preview *preview = page->preview;
    struct grid grid = {0};
    char text[48];
    start_section(page, OUTCOME_CONFLICT);
    uint64_t records = preview->outcomes[OUTCOME_CONFLICT];
    say(page, STYLE_STRONG, "%s record%s met rows that disagree", counted(records).text, plural(records));
    start_key_grid(page, &grid);
    snprintf(text, sizeof text, "table %ss", preview->table_unit);
    const char *const names[] = {text, "column", "one", "other"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_column(page, &grid, (struct grid_column){text_of(names[i]), STYLE_FAINT, !i, !i});
    for (size_t i = 0; i < preview->conflict_count; i++) {
        const struct preview_conflict *conflict = &preview->conflicts[i];
        add_key(page, &grid, &conflict->key);
        snprintf(text, sizeof text, "%" PRIu64 " and %" PRIu64, conflict->lines[0], conflict->lines[1]);
        const struct text cells[] = {text_of(text), conflict->column, conflict->values[0],
                                     conflict->values[1]};
        for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
            add_cell(page, &grid, cells[cell], STYLE_PLAIN);
    }
    finish_grid(page, &grid);
    say_unlisted(page, preview->distinct_conflicts - preview->conflict_count, "conflict");
    start_paragraph(page, DETAIL);
    pad_to(page, MARGIN);
    put(page, STYLE_ACCENT, TEXT("→"));
    say(page, STYLE_PLAIN, "%s", preview->conflict_hint);
}

static void say_fault(struct page *page, const struct error *fault)
{
    start_line(page, MARGIN);
    say(page, STYLE_PLAIN, "%s", fault->message);
    start_line(page, MARGIN);
    if (*fault->hint)
        say(page, STYLE_FAINT, "hint: %s", fault->hint);
}

static void render_bad(struct page *page, uint64_t count, const char *noun, const struct error *first)
{
    if (!count)
        return;
    start_section(page, OUTCOME_BAD_VALUE);
    say(page, STYLE_STRONG, "%s bad %s%s", counted(count).text, noun, count > 1 ? "s, the first:" : ":");
    say_fault(page, first);
}

static void render_warnings(struct page *page)
{
    const struct preview *preview = page->preview;
    if (preview->other_conflicts) {
        start_section(page, OUTCOME_CONFLICT);
        say(page, STYLE_STRONG, "Rows disagree for %s key%s outside the sample.",
            counted(preview->other_conflicts).text, plural(preview->other_conflicts));
        say(page, STYLE_PLAIN, "A later record with one would stop the run, unless --multiple chooses.");
    }
    render_bad(page, preview->outcomes[OUTCOME_BAD_VALUE], "value", &preview->bad_value);
    render_bad(page, preview->bad_rows, "row", &preview->bad_row);
    if (preview->fault.kind) {
        start_section(page, OUTCOME_BAD_VALUE);
        say(page, STYLE_STRONG, "The sample ends at a fault:");
        say_fault(page, &preview->fault);
    }
    for (size_t i = 0; i < preview->note_count; i++) {
        start_paragraph(page, 0);
        say(page, STYLE_PLAIN, "%s", preview->notes[i]);
    }
    if (preview->stop_count) {
        start_paragraph(page, 0);
        say(page, STYLE_BAD, "keyway enrich would fail:");
    }
    for (size_t i = 0; i < preview->stop_count; i++)
        say(page, STYLE_PLAIN, "%s%s", preview->stops[i], i + 1 < preview->stop_count ? ";" : ".");
}

bool preview_render(const struct preview *preview, const struct screen *screen, struct buffer *out,
                    struct error *error)
{
    struct page page = {preview, screen, out, error, .ok = true};
    if (preview->row_count)
        render_rows(&page);
    render_rate(&page);
    if (preview->outcomes[OUTCOME_MISSED])
        render_misses(&page);
    if (preview->conflict_count)
        render_conflicts(&page);
    render_warnings(&page);
    start_line(&page, 0);
    return page.ok;
}
