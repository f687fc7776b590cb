#include "rules/file.h"

#include <stdlib.h>

static bool plan_file(struct file *file, const struct options *given, struct error *error)
{
    static const enum option inherited[] = {OPTION_STORE, OPTION_MEMORY, OPTION_TRACE};
    struct options *options = &file->options;
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        const char *text = options_text(given, inherited[i]);
        if (text && !options_set(options, inherited[i], text, error))
            return false;
    }
    bool is_kept = file->is_ordered && !file->is_updated && file->origin.kind == ORIGIN_FILE;
    if (!options_set(options, file->is_ordered ? OPTION_AS_OF : OPTION_ON, "key:bytes", error) ||
        (file->is_ordered && !options_set(options, OPTION_DIRECTION, "forward", error)) ||
        !options_set(options, OPTION_ADD, file->is_ordered ? "record,key" : "record", error) ||
        !options_set(options, OPTION_MULTIPLE, "first", error) ||
        !options_set(options, OPTION_MATCH_EMPTY, NULL, error) || /* or records with no key would be lost */
        !options_set(options, OPTION_CACHE, is_kept ? "disk" : "preload", error) ||
        !plan_read(&file->plan, options, error))
        return false;
    file->plan.positional = true;
    return true;
}

static const struct row *sorted_row(const struct file *file, const struct pair *pair)
{
    return table_at(&file->lookup->table, pair->payload);
}

static uint64_t key_head(struct text key)
{
    uint64_t head = 0;
    memcpy(&head, key.data, MIN(key.length, sizeof head));
    return __builtin_bswap64(head);
}

static int compare_rows(const void *left, const void *right, void *file)
{
    const struct pair *a = left, *b = right;
    int order = text_compare(file_key(file, sorted_row(file, a)), file_key(file, sorted_row(file, b)));
    return order ? order : (a->payload > b->payload) - (a->payload < b->payload);
}

/* By the first bytes of the keys, and then each run that shares those. Equal keys keep the file's order. */
static bool sort_rows(struct file *file, struct error *error)
{
    const struct table *table = &file->lookup->table;
    const size_t count = table->row_count;
    struct slab spare = {0};
    struct pair *pairs = slab_reuse(&file->sorted, table->region.budget, count * sizeof *pairs, error);
    if (!pairs || !slab_reuse(&spare, table->region.budget, count * sizeof *pairs, error))
        return false;
    size_t done = 0;
    for (struct table_cursor at = {table}; table_next(&at);)
        pairs[done++] = (struct pair){key_head(file_key(file, at.row)), table_offset(table, at.row)};
    if (count)
        memmove(pairs, pairs_sort(pairs, spare.data, count), count * sizeof *pairs);
    slab_release(&spare);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && pairs[end].key == pairs[start].key)
            end++;
        if (end - start > 1)
            qsort_r(pairs + start, end - start, sizeof *pairs, compare_rows, file);
    }
    return true;
}

size_t file_rank(const struct file *file, const struct row *row)
{
    const struct pair *pairs = file->sorted.data;
    const struct text key = file_key(file, row);
    const uint64_t head = key_head(key);
    size_t below = 0;
    for (size_t count = file->lookup->table.row_count; count; count /= 2) {
        const struct pair *middle = &pairs[below + count / 2];
        bool is_below = middle->key == head ? text_compare(file_key(file, sorted_row(file, middle)), key) < 0
                                            : middle->key < head;
        below += is_below ? count - count / 2 : 0;
    }
    return below + 1;
}

static bool read_rows(struct file *file, const struct rules_host *host, struct error *error)
{
    if (!plan_file(file, host->options, error) ||
        !(file->source =
              records_source_create(&file->origin, &file->manner, &file->options, host->observer, error)))
        return false;
    if (file->is_updated && !file->source->operations->stamp(file->source, &file->stamp, error)) {
        source_close(file->source);
        return false;
    }
    file->loader = &host->loader;
    return (file->lookup = host->loader.load(host->loader.context, file->source, &file->plan, &file->handle,
                                             error)) != NULL;
}

bool file_load(struct file *file, struct program *program, struct error *error)
{
    const struct rules_host *host = &program->host;
    if (!file->origin.binding.path || !file->manner.place.start)
        return true;
    if (!read_rows(file, host, error)) {
        if (!program->is_lenient)
            return script_place(&program->script, file->place, error);
        if (host->observer->trace) {
            error_place(error, "warning: %s", script_locate(&program->script, file->place).text);
            host->observer->trace(host->observer->context, error->message);
        }
        *error = (struct error){0};
        return true;
    }
    return (!file->is_ordered || inquiry_open(&file->inquiry, file->lookup, NULL, error)) &&
           (!program_variable(program, HOLDER_RV)->is_read || sort_rows(file, error));
}

static bool check_untouched(struct file *file, struct error *error)
{
    struct buffer now = {0};
    bool ok = file->source->operations->stamp(file->source, &now, error);
    /* The last word of a file's stamp only says that it was too young to be proved. */
    if (ok && memcmp(now.data, file->stamp.data, now.length - sizeof(uint64_t)) != 0) {
        fail(error, "%s was changed by someone else during the run, so UPDATE has not saved it",
             file->source->name);
        ok = error_hint(error, "nothing was written: run this again");
    }
    buffer_release(&now);
    return ok;
}

bool file_save(struct file *file, struct error *error)
{
    enum { PIECE = 256 << 10 };
    if (!file->has_changed || !file->output)
        return true;
    const size_t count = file->lookup->table.row_count;
    struct buffer out = {0};
    bool ok = (file->sorted.data || sort_rows(file, error)) &&
              (!file->manner.is_marked || buffer_append_text(&out, TEXT(UTF8_MARK), error));
    for (size_t i = 0; ok && i < count; i++) {
        struct text record = row_span(sorted_row(file, (struct pair *)file->sorted.data + i), RECORD_SLOT, 1);
        if (text_trim_byte(record, file->manner.blank).length)
            ok = manner_append_record(&file->manner, record, &out, error);
        if (ok && (out.length >= PIECE || i + 1 == count)) {
            ok = output_write(file->output, buffer_text(&out), error);
            out.length = 0;
        }
    }
    buffer_release(&out);
    return ok && check_untouched(file, error);
}

void file_release(struct file *file)
{
    inquiry_release(&file->inquiry);
    slab_release(&file->sorted);
    if (file->handle)
        file->loader->unload(file->handle);
    plan_release(&file->plan);
    options_release(&file->options);
    buffer_release(&file->stamp);
}
