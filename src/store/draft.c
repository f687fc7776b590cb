#include "store/draft.h"

#include "store/packed.h"
#include "store/scan.h"

enum {
    FULL_BLOCK_ROWS = 4096,
    FULL_BLOCK_SIZE = 256 << 10,
    MOST_SPANS_OF_PIECE =
        512, /* past this a piece is written anew, which keeps lists short and reads quick */
};

bool draft_init(struct draft *draft, const struct stored_table *table, struct error *error)
{
    *draft = (struct draft){.version = {.table = table}};
    return block_next_id(table->store, &draft->next_block, error);
}

void draft_release(struct draft *draft)
{
    version_release(&draft->version);
    buffer_release(&draft->pending);
    buffer_release(&draft->cells);
    buffer_release(&draft->block.data);
}

static bool write_block(struct draft *draft, const struct block *block, struct error *error)
{
    const struct stored_table *table = draft->version.table;
    uint64_t id = draft->next_block++;
    return !table->store->writable || block_write(table->store, table->id, id, block, error);
}

bool draft_add_block(struct draft *draft, const struct block *block, struct error *error)
{
    return draft_flush(draft, error) &&
           spans_append(&draft->version.spans, (struct span){draft->next_block, 0, block->row_count, 0},
                        error) &&
           write_block(draft, block, error);
}

bool draft_add_packed(struct draft *draft, struct text row, struct error *error)
{
    struct span span = {draft->next_block, draft->pending_count++, 1, 0};
    if (!buffer_append_text(&draft->pending, row, error) || !spans_append(&draft->version.spans, span, error))
        return false;
    return (draft->pending_count < FULL_BLOCK_ROWS && draft->pending.length < FULL_BLOCK_SIZE) ||
           draft_flush(draft, error);
}

bool draft_flush(struct draft *draft, struct error *error)
{
    size_t count = draft->pending_count, width = draft->version.schema.count;
    if (!count)
        return true;
    struct cell *cells =
        buffer_reuse(&draft->cells, width * (count * sizeof *cells + sizeof(struct cell *)), error);
    if (!cells)
        return false;
    const struct cell **columns = (const struct cell **)(cells + width * count);
    for (size_t column = 0; column < width; column++)
        columns[column] = cells + column * count;
    struct text rest = buffer_text(&draft->pending);
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < width; column++)
            cells[column * count + row] = packed_take(&rest);
    }
    draft->pending_count = 0;
    draft->pending.length = 0;
    return block_encode(&draft->block, columns, width, count, error) &&
           write_block(draft, &draft->block, error);
}

struct editor {
    struct draft *draft;
    const struct edit *edits;
    size_t edit_count;
    size_t next_edit;
    struct row_finder finder;
    struct buffer row;
};

static bool add_unchanged(struct editor *editor, struct span span, bool anew, struct error *error)
{
    struct draft *draft = editor->draft;
    if (!anew)
        return spans_append(&draft->version.spans, span, error);
    for (uint64_t line = span.line; line < span.line + span.count; line++) {
        const struct cell *cells = row_finder_get(&editor->finder, line, error);
        editor->row.length = 0;
        if (!cells || !packed_append_cells(&editor->row, cells, draft->version.schema.count, error) ||
            !draft_add_packed(draft, buffer_text(&editor->row), error))
            return false;
    }
    return true;
}

static bool edit_span(struct editor *editor, struct span span, bool anew, struct error *error)
{
    for (; editor->next_edit < editor->edit_count; editor->next_edit++) {
        const struct edit *edit = &editor->edits[editor->next_edit];
        if (edit->line >= span.line + span.count)
            break;
        uint32_t before = (uint32_t)(edit->line - span.line);
        if (!add_unchanged(editor, (struct span){span.block, span.first, before, span.line}, anew, error) ||
            (edit->row.data && !draft_add_packed(editor->draft, edit->row, error)))
            return false;
        span = (struct span){span.block, span.first + before + 1, span.count - before - 1, edit->line + 1};
    }
    return add_unchanged(editor, span, anew, error);
}

/* A block of new rows ends with the piece that it patches, or else all pieces would grow into one. */
static bool edit_piece(struct editor *editor, const struct span *spans, size_t count, struct error *error)
{
    uint64_t end = spans[count - 1].line + spans[count - 1].count, previous = 0;
    size_t spans_after = count;
    for (size_t i = editor->next_edit; i < editor->edit_count && editor->edits[i].line < end; i++) {
        const struct edit *edit = &editor->edits[i];
        spans_after += edit->line == previous + 1 ? 0 : edit->row.data ? 2 : 1;
        previous = edit->line;
    }
    for (size_t i = 0; i < count; i++) {
        if (!edit_span(editor, spans[i], spans_after > MOST_SPANS_OF_PIECE, error))
            return false;
    }
    return draft_flush(editor->draft, error);
}

bool draft_add_edited(struct draft *draft, const struct version *old, const struct edit *edits, size_t count,
                      struct error *error)
{
    struct editor editor = {draft, edits, count, .finder = {.version = old}};
    struct buffer ends = {0};
    bool ok = spans_cut(&old->spans, &ends, error);
    for (size_t i = 0, start = 0; ok && i < BUFFER_COUNT(&ends, size_t); i++) {
        size_t end = BUFFER_ITEMS(&ends, size_t)[i];
        ok = edit_piece(&editor, spans_items(&old->spans) + start, end - start, error);
        start = end;
    }
    buffer_release(&ends);
    buffer_release(&editor.row);
    row_finder_release(&editor.finder);
    return ok;
}
