#include "source/write_back/write_back.h"

bool write_back_refuse(const char *what, struct error *error)
{
    fail_usage(error, "--write-back cannot save to %s", what);
    return error_hint(error, "it takes a delimited file, a database's --table, or a stored table, which "
                             "`keyway table load` makes from any source");
}

static const char *find_obstacle(const struct source *source)
{
    if (options_given(source->options, OPTION_QUERY))
        return "a --query";
    if (source->kind == SOURCE_STAGED)
        return "what --export-sql unloads";
    return source->kind == SOURCE_REMOTE ? "a URL" : NULL;
}

struct write_back *write_back_create(struct source *source, struct error *error)
{
    const char *obstacle = find_obstacle(source);
    if (obstacle) {
        write_back_refuse(obstacle, error);
        return NULL;
    }
    const struct write_back_operations *operations = source->kind == SOURCE_FILE     ? &write_back_file
                                                     : source->kind == SOURCE_STORED ? &write_back_stored
                                                                                     : &write_back_database;
    struct write_back *self = memory_allocate(1, operations->size, error);
    if (!self)
        return NULL;
    *self = (struct write_back){operations, .source = source};
    if (!operations->watch || operations->watch(self, error))
        return self;
    write_back_close(self);
    return NULL;
}

bool write_back_open(struct write_back *self, const struct stream *table, struct outputs *outputs,
                     struct error *error)
{
    self->table = table;
    return !self->operations->open || self->operations->open(self, outputs, error);
}

bool write_back_prepare(struct write_back *self, struct recheck recheck, struct pledge *pledge,
                        struct error *error)
{
    if (!self->changes.count)
        return true;
    *pledge = (struct pledge){self->operations->commit, self, self->source->kind != SOURCE_FILE};
    return self->operations->prepare(self, recheck, error);
}

void write_back_close(struct write_back *self)
{
    if (self)
        self->operations->close(self);
    memory_free(self);
}
