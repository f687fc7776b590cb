#include "job/rules_loader.h"

#include "job/reference.h"

struct loaded {
    struct job job;
    struct reference reference;
};

static const struct lookup *load(const void *job, struct source *source, const struct plan *plan,
                                 void **handle, struct error *error)
{
    struct loaded *loaded = *handle = memory_allocate(1, sizeof *loaded, error);
    if (!loaded) {
        source_close(source);
        return NULL;
    }
    loaded->job = *(const struct job *)job;
    loaded->job.outputs = NULL; /* the rules have told them of their files already */
    unsigned threads = job_threads(job);
    struct reference *reference = &loaded->reference;
    return reference_adopt(reference, &loaded->job, plan, source, threads, error) &&
                   reference_load(reference, (struct lookup_wishes){0}, NULL, error)
               ? reference->lookup
               : NULL;
}

static void unload(void *handle)
{
    reference_release(&((struct loaded *)handle)->reference);
    memory_free(handle);
}

struct rules_loader rules_loader_of(const struct job *job)
{
    return (struct rules_loader){load, unload, job};
}
