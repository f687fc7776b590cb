/* A preview as text for a terminal. */
#include "job/preview/page.h"
#include "job/preview/preview.h"

#include <inttypes.h>
#include <stdio.h>

enum { MARGIN = 2, DETAIL = 4, BAR = 24 };

static const struct {
    const char *sign;
    enum style style;
} marks[OUTCOME_COUNT] = {
    [OUTCOME_MATCHED] = {"✓", STYLE_GOOD},
    [OUTCOME_CONFLICT] = {"≠", STYLE_WARNING},
    [OUTCOME_MISSED] = {"✗", STYLE_BAD},
    [OUTCOME_BAD_VALUE] = {"!", STYLE_WARNING},
};

static void start_section(struct page *page, enum outcome outcome)
{
    page_start_paragraph(page, MARGIN);
    page_put(page, marks[outcome].style, text_of(marks[outcome].sign));
}

static void render_rows(struct page *page, const struct preview *preview)
{
    struct grid grid = {0};
    page_add_column(page, &grid, (struct grid_column){TEXT(" "), .vital = true});
    for (size_t i = 0; i < preview->column_count; i++) {
        const struct preview_column *column = &preview->columns[i];
        page_add_column(page, &grid,
                        (struct grid_column){column->name,
                                             column->is_added ? STYLE_ACCENT
                                             : column->is_key ? STYLE_STRONG
                                                              : STYLE_PLAIN,
                                             column->is_added || column->is_key,
                                             i && column->is_added != column[-1].is_added});
    }
    for (const struct preview_row *row = preview->rows; row < preview->rows + preview->row_count; row++) {
        enum style style = marks[row->outcome].style;
        page_add_cell(page, &grid, text_of(marks[row->outcome].sign), style);
        for (size_t i = 0; i < preview->column_count; i++) {
            bool is_marked = preview->columns[i].is_key && row->outcome != OUTCOME_MATCHED;
            page_add_cell(page, &grid, row->cells[i], is_marked ? style : STYLE_PLAIN);
        }
    }
    page_finish_grid(page, &grid);
}

static void render_rate(struct page *page, const struct preview *preview)
{
    uint64_t records = preview->records;
    uint64_t matched = preview->outcomes[OUTCOME_MATCHED] + preview->outcomes[OUTCOME_CONFLICT];
    if (!records) {
        page_start_paragraph(page, 0);
        page_say(page, STYLE_PLAIN, "The input has no records.");
        return;
    }
    start_section(page, OUTCOME_MATCHED);
    page_say(page, STYLE_STRONG, "%s of %s%s record%s matched (%s)", counted(matched).text,
             preview->whole ? "" : "the first ", counted(records).text, plural(records),
             percentage(matched, records).text);
    if (page->screen->colour && page_has_room(page, 1 + BAR)) {
        uint64_t filled = matched ? MAX(matched * BAR / records, 1) : 0;
        page_pad_to(page, page->column + 2);
        for (size_t i = 0; i < BAR; i++)
            page_put(page, i < filled ? STYLE_GOOD : STYLE_BAD, i < filled ? TEXT("━") : TEXT("─"));
    }
    if (preview->paused) {
        page_start_line(page, MARGIN);
        page_say(page, STYLE_FAINT, "The input paused, so the sample ends there.");
    }
}

static void start_key_grid(struct page *page, const struct preview *preview, struct grid *grid)
{
    grid->indent = MARGIN;
    page_add_column(page, grid, (struct grid_column){TEXT("records"), STYLE_FAINT, .vital = true});
    for (size_t i = 0; i < preview->key_count; i++)
        page_add_column(page, grid, (struct grid_column){preview->key_names[i], STYLE_STRONG, .vital = true});
}

static void add_key(struct page *page, const struct preview *preview, struct grid *grid,
                    const struct preview_key *key)
{
    page_add_cell(page, grid, text_of(counted(key->records).text), STYLE_PLAIN);
    for (size_t i = 0; i < preview->key_count; i++)
        page_add_cell(page, grid, key->values[i], STYLE_PLAIN);
}

static void say_unlisted(struct page *page, uint64_t count, const char *noun)
{
    page_start_line(page, MARGIN);
    if (count)
        page_say(page, STYLE_FAINT, "and %s more %s%s", counted(count).text, noun, plural(count));
}

static void render_missed_keys(struct page *page, const struct preview *preview)
{
    struct grid grid = {0};
    char text[32];
    start_key_grid(page, preview, &grid);
    snprintf(text, sizeof text, "first %s", preview->input_unit);
    page_add_column(page, &grid, (struct grid_column){text_of(text), .style = STYLE_FAINT});
    for (size_t i = 0; i < preview->missed_count; i++) {
        add_key(page, preview, &grid, &preview->missed[i]);
        snprintf(text, sizeof text, "%" PRIu64, preview->missed[i].line);
        page_add_cell(page, &grid, text_of(text), STYLE_FAINT);
    }
    page_finish_grid(page, &grid);
    say_unlisted(page, preview->distinct_missed - preview->missed_count, "key");
}

static void say_side_effect(struct page *page, uint64_t count, const char *effect)
{
    page_start_line(page, DETAIL);
    if (count)
        page_say(page, STYLE_WARNING, "but %s %s", counted(count).text, effect);
}

static void render_mend(struct page *page, const struct preview *preview, const struct preview_mend *mend)
{
    page_start_line(page, DETAIL);
    page_pad_to(page, MARGIN);
    page_put(page, STYLE_ACCENT, TEXT("→"));
    page_say(page, STYLE_PLAIN, "%s of %s would match %s", counted(mend->gained).text,
             counted(preview->outcomes[OUTCOME_MISSED]).text, mend->removes ? "without" : "with");
    page_put_word(page, STYLE_ACCENT, text_of(mend->options));
    page_start_line(page, DETAIL);
    if (mend->example)
        page_say(page, STYLE_FAINT, "%s", mend->example);
    say_side_effect(page, mend->lost, "that matched would no longer");
    say_side_effect(page, mend->changed, "that matched would get other values");
    say_side_effect(page, mend->conflicts, "would meet rows that disagree, so it needs a --multiple too");
}

static void render_misses(struct page *page, const struct preview *preview)
{
    uint64_t missed = preview->outcomes[OUTCOME_MISSED];
    struct phrase total = counted(missed);
    start_section(page, OUTCOME_MISSED);
    page_say(page, STYLE_STRONG, "%s missed%s", total.text, preview->cause_count ? ":" : "");
    for (size_t i = 0; i < preview->cause_count; i++) {
        if (preview->cause_count > 1) {
            struct phrase count = counted(preview->causes[i].records);
            page_start_line(page, MARGIN + strlen(total.text) + 2);
            page_pad_to(page, MARGIN + strlen(total.text) - strlen(count.text));
            page_put(page, STYLE_PLAIN, text_of(count.text));
        }
        page_say(page, STYLE_PLAIN, "%s", preview->causes[i].text);
    }
    if (preview->missed_count)
        render_missed_keys(page, preview);
    if (preview->mend_count)
        page_start_paragraph(page, 0);
    for (size_t i = 0; i < preview->mend_count; i++)
        render_mend(page, preview, &preview->mends[i]);
}

static void render_conflicts(struct page *page, const struct preview *preview)
{
    struct grid grid = {0};
    char text[48];
    start_section(page, OUTCOME_CONFLICT);
    uint64_t records = preview->outcomes[OUTCOME_CONFLICT];
    page_say(page, STYLE_STRONG, "%s record%s met rows that disagree", counted(records).text,
             plural(records));
    start_key_grid(page, preview, &grid);
    snprintf(text, sizeof text, "table %ss", preview->table_unit);
    const char *const names[] = {text, "column", "one", "other"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        page_add_column(page, &grid, (struct grid_column){text_of(names[i]), STYLE_FAINT, !i, !i});
    for (size_t i = 0; i < preview->conflict_count; i++) {
        const struct preview_conflict *conflict = &preview->conflicts[i];
        add_key(page, preview, &grid, &conflict->key);
        snprintf(text, sizeof text, "%" PRIu64 " and %" PRIu64, conflict->lines[0], conflict->lines[1]);
        const struct text cells[] = {text_of(text), conflict->column, conflict->values[0],
                                     conflict->values[1]};
        for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
            page_add_cell(page, &grid, cells[cell], STYLE_PLAIN);
    }
    page_finish_grid(page, &grid);
    say_unlisted(page, preview->distinct_conflicts - preview->conflict_count, "conflict");
    page_start_paragraph(page, DETAIL);
    page_pad_to(page, MARGIN);
    page_put(page, STYLE_ACCENT, TEXT("→"));
    page_say(page, STYLE_PLAIN, "%s", preview->conflict_hint);
}

static void say_fault(struct page *page, const struct error *fault)
{
    page_start_line(page, MARGIN);
    page_say(page, STYLE_PLAIN, "%s", fault->message);
    page_start_line(page, MARGIN);
    if (*fault->hint)
        page_say(page, STYLE_FAINT, "hint: %s", fault->hint);
}

static void render_bad(struct page *page, uint64_t count, const char *noun, const struct error *first)
{
    if (!count)
        return;
    start_section(page, OUTCOME_BAD_VALUE);
    page_say(page, STYLE_STRONG, "%s bad %s%s", counted(count).text, noun, count > 1 ? "s, the first:" : ":");
    say_fault(page, first);
}

static void render_warnings(struct page *page, const struct preview *preview)
{
    if (preview->other_conflicts) {
        start_section(page, OUTCOME_CONFLICT);
        page_say(page, STYLE_STRONG, "Rows disagree for %s key%s outside the sample.",
                 counted(preview->other_conflicts).text, plural(preview->other_conflicts));
        page_say(page, STYLE_PLAIN, "A later record with one would stop the run, unless --multiple chooses.");
    }
    render_bad(page, preview->outcomes[OUTCOME_BAD_VALUE], "value", &preview->bad_value);
    render_bad(page, preview->bad_rows, "row", &preview->bad_row);
    if (preview->fault.kind) {
        start_section(page, OUTCOME_BAD_VALUE);
        page_say(page, STYLE_STRONG, "The sample ends at a fault:");
        say_fault(page, &preview->fault);
    }
    for (size_t i = 0; i < preview->note_count; i++) {
        page_start_paragraph(page, 0);
        page_say(page, STYLE_PLAIN, "%s", preview->notes[i]);
    }
    if (preview->stop_count) {
        page_start_paragraph(page, 0);
        page_say(page, STYLE_BAD, "keyway enrich would fail:");
    }
    for (size_t i = 0; i < preview->stop_count; i++)
        page_say(page, STYLE_PLAIN, "%s%s", preview->stops[i], i + 1 < preview->stop_count ? ";" : ".");
}

bool preview_render(const struct preview *preview, const struct screen *screen, struct buffer *out,
                    struct error *error)
{
    struct page page = {screen, out, error, .ok = true};
    if (preview->row_count)
        render_rows(&page, preview);
    render_rate(&page, preview);
    if (preview->outcomes[OUTCOME_MISSED])
        render_misses(&page, preview);
    if (preview->conflict_count)
        render_conflicts(&page, preview);
    render_warnings(&page, preview);
    page_start_line(&page, 0);
    return page.ok;
}
