#include "store/history.h"

#include "store/bloom.h"
#include "store/query.h"

#include <inttypes.h>
#include <stdlib.h>

bool history_roll_back(struct stored_table *table, uint64_t number, struct version_entry *entry,
                       struct error *error)
{
    struct version current = {0}, wanted = {0};
    struct spans added = {0};
    bool ok = version_read(&wanted, table, number, error) && version_read(&current, table, 0, error) &&
              spans_subtract(&added, &wanted.spans, &current.spans, error) &&
              (entry->action = arena_print(&table->store->arena, error, "rollback to %" PRIu64, number));
    entry->added = added.row_count;
    entry->removed = current.spans.row_count - (wanted.spans.row_count - added.row_count);
    ok = ok && version_write(table, &wanted, &wanted, entry, error);
    spans_release(&added);
    version_release(&current);
    version_release(&wanted);
    return ok;
}

struct block_use {
    uint64_t id;
    bool used;
};

static int compare_ids(const void *a, const void *b)
{
    uint64_t one = ((const struct block_use *)a)->id, other = ((const struct block_use *)b)->id;
    return (one > other) - (one < other);
}

static bool list_blocks(const struct stored_table *table, struct buffer *uses, struct error *error)
{
    struct query query;
    bool ok = query_start(&query, table->store, "SELECT id FROM blocks WHERE table_id = ? ORDER BY id",
                          WITH(NUMBER(table->id)), error);
    while (ok && query.has_row) {
        struct block_use use = {query_number(&query, 0), false};
        ok = buffer_append(uses, &use, sizeof use, error) && query_next(&query, error);
    }
    return ok;
}

static bool mark_blocks(const struct stored_table *table, uint64_t number, struct buffer *uses,
                        struct error *error)
{
    struct version version;
    bool ok = version_read(&version, table, number, error);
    for (size_t i = 0; ok && uses->length && i < spans_count(&version.spans); i++) {
        struct block_use wanted = {.id = spans_items(&version.spans)[i].block};
        struct block_use *use =
            bsearch(&wanted, uses->data, BUFFER_COUNT(uses, struct block_use), sizeof wanted, compare_ids);
        if (use)
            use->used = true;
    }
    version_release(&version);
    return ok;
}

static bool delete_blocks(const struct stored_table *table, uint64_t first_kept, struct error *error)
{
    struct buffer uses = {0};
    bool ok = list_blocks(table, &uses, error);
    for (uint64_t number = first_kept; ok && number <= table->last_version; number++)
        ok = mark_blocks(table, number, &uses, error);
    for (size_t i = 0; ok && i < BUFFER_COUNT(&uses, struct block_use); i++) {
        const struct block_use *use = &BUFFER_ITEMS(&uses, struct block_use)[i];
        ok = use->used ||
             query_run(table->store, "DELETE FROM blocks WHERE id = ?", WITH(NUMBER(use->id)), error);
    }
    buffer_release(&uses);
    return ok;
}

bool history_prune(const struct stored_table *table, uint64_t keep, uint64_t *pruned, struct error *error)
{
    struct store *store = table->store;
    uint64_t first_kept = table->last_version - MIN(keep, table->last_version) + 1;
    struct query count;
    if (!query_start(&count, store, "SELECT count(*) FROM versions WHERE table_id = ? AND number < ?",
                     WITH(NUMBER(table->id), NUMBER(first_kept)), error))
        return false;
    *pruned = query_number(&count, 0);
    if (!*pruned)
        return blooms_delete(table, error);
    return query_run(store, "DELETE FROM versions WHERE table_id = ? AND number < ?",
                     WITH(NUMBER(table->id), NUMBER(first_kept)), error) &&
           query_run(store,
                     "DELETE FROM layouts WHERE table_id = ?1 AND "
                     "id NOT IN (SELECT layout_id FROM versions WHERE table_id = ?1)",
                     WITH(NUMBER(table->id)), error) &&
           delete_blocks(table, first_kept, error) &&
           (keep || query_run(store, "UPDATE tables SET incarnation = 0 WHERE id = ?",
                              WITH(NUMBER(table->id)), error)) &&
           blooms_delete(table, error);
}
