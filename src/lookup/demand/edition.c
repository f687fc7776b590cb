#include "lookup/demand/edition.h"

#include "lookup/demand/dates.h"

bool edition_load(struct lookup *lookup, struct memo *memo, struct load_request request, unsigned threads,
                  struct error *error)
{
    request.source = memo_replay(memo);
    request.threads = threads;
    return lookup_load(lookup, &request, error);
}

struct edition *edition_make(struct memo *memo, const struct lookup *model, const struct binding *binding,
                             struct load_request request, unsigned threads, struct error *error)
{
    struct edition *edition = memory_allocate(1, sizeof *edition, error);
    if (!edition)
        return NULL;
    struct lookup *lookup = lookup_create(model->plan, &memo->stream, error);
    *edition = (struct edition){lookup, *binding, memo->epoch, BUFFER_COUNT(&memo->chosen, size_t), 1};
    edition->binding.lookup = lookup;
    if (lookup) {
        lookup->keying.seed = model->keying.seed;
        dates_copy(lookup, model);
    }
    if (lookup && edition_load(lookup, memo, request, threads, error))
        return edition;
    edition_let_go(edition);
    return NULL;
}

void edition_let_go(struct edition *edition)
{
    if (!edition || atomic_fetch_sub(&edition->users, 1) > 1)
        return;
    lookup_destroy(edition->lookup);
    memory_free(edition);
}

struct edition *edition_hold(struct edition *edition)
{
    if (edition)
        atomic_fetch_add(&edition->users, 1);
    return edition;
}
