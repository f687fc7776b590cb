/*
 * Builds an index in two parallel passes. Each block deals its slots out by partition. Then each partition
 * collects its slots in table order and sorts them, which brings equal keys together. Nothing in the result
 * depends on which thread was first, except where in the region things lie.
 */
#include "base/sort.h"
#include "base/thread.h"
#include "table/index.h"

#include <stdlib.h>

enum { AHEAD = 16, SPARE_SLOTS = 4, ROWS_FOR_THREADS = 30000, SMALL_TABLE = 100000 };

/* One block's slots, by partition. */
struct share {
    uint64_t first_row;
    uint32_t starts[INDEX_PARTITIONS + 1];
    uint64_t slots[];
};

struct scratch {
    struct slab pairs; /* a tag, and a row's offset */
    struct slab rows;
    struct pair *enrolled; /* in the half of `pairs` that sorting left spare */
    size_t enrolled_count;
    uint64_t key_count;
    char apart[64]; /* from the next worker's */
};

struct build {
    struct index *index;
    struct table *table;
    const struct index_resolver *resolver;
    const struct share **shares;
    size_t share_count;
    struct scratch *scratches;
    const struct pair *partitions; /* the complement of each one's size, and its number */
};

bool index_builder_init(struct index_builder *builder, struct budget *budget, struct error *error)
{
    *builder = (struct index_builder){0};
    return region_init(&builder->scratch, budget, error);
}

void index_builder_release(struct index_builder *builder)
{
    region_release(&builder->scratch);
    buffer_release(&builder->shares);
}

bool index_builder_add(struct index_builder *builder, const struct table *table, struct row *const *rows,
                       const struct key *keys, const uint32_t *records, size_t count, struct error *error)
{
    struct share *share =
        region_claim(&builder->scratch, sizeof *share + count * sizeof *share->slots, error);
    if (!share)
        return false;
    region_prefault(share, sizeof *share + count * sizeof *share->slots);
    uint32_t ends[INDEX_PARTITIONS] = {0};
    for (size_t i = 0; i < count; i++)
        ends[keys[records[i]].hash >> INDEX_TAG_BITS]++;
    for (size_t partition = 0; partition < INDEX_PARTITIONS; partition++) {
        share->starts[partition + 1] = share->starts[partition] + ends[partition];
        ends[partition] = share->starts[partition];
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = keys[records[i]].hash;
        share->slots[ends[hash >> INDEX_TAG_BITS]++] =
            hash << REGION_OFFSET_BITS | table_offset(table, rows[i]);
    }
    share->first_row = table_offset(table, rows[0]);

    pthread_mutex_lock(&builder->scratch.lock);
    bool ok = buffer_append(&builder->shares, &share, sizeof(struct share *), error);
    pthread_mutex_unlock(&builder->scratch.lock);
    return ok;
}

/* The biggest go first, so that no thread is left alone with a key that has very many rows. */
static const struct pair *order_partitions(const struct build *build, struct pair pairs[2 * INDEX_PARTITIONS])
{
    for (size_t partition = 0; partition < INDEX_PARTITIONS; partition++)
        pairs[partition] = (struct pair){UINT64_MAX, partition};
    for (size_t i = 0; i < build->share_count; i++) {
        const uint32_t *starts = build->shares[i]->starts;
        for (size_t partition = 0; partition < INDEX_PARTITIONS; partition++)
            pairs[partition].key -= starts[partition + 1] - starts[partition];
    }
    return pairs_sort(pairs, pairs + INDEX_PARTITIONS, INDEX_PARTITIONS);
}

static struct pair *collect(const struct build *build, size_t partition, struct scratch *scratch,
                            size_t count, struct error *error)
{
    struct pair *pairs = slab_reuse(&scratch->pairs, build->table->region.budget, 2 * count * sizeof *pairs,
                                    error),
                *next = pairs;
    if (!pairs)
        return NULL;
    for (size_t i = 0; i < build->share_count; i++) {
        const struct share *share = build->shares[i],
                           *later = build->shares[MIN(i + AHEAD, build->share_count - 1)];
        __builtin_prefetch(&later->slots[later->starts[partition]]);
        __builtin_prefetch(&later->slots[later->starts[partition + 1]]);
        for (size_t at = share->starts[partition], end = share->starts[partition + 1]; at < end; at++) {
            uint64_t slot = share->slots[at], tag = slot >> REGION_OFFSET_BITS;
            *next++ = (struct pair){tag, slot - (tag << REGION_OFFSET_BITS)};
        }
    }
    struct pair *sorted = pairs_sort(pairs, pairs + count, count);
    scratch->enrolled = sorted == pairs ? pairs + count : pairs;
    scratch->enrolled_count = 0;
    return sorted;
}

/* Replaces pairs of one tag by one pair for each key among them, written from `*out` on. */
static bool resolve_tag(const struct build *build, unsigned worker, struct pair *pairs, size_t count,
                        struct pair **out, struct error *error)
{
    const struct table *table = build->table;
    const struct index_resolver *resolver = build->resolver;
    struct scratch *scratch = &build->scratches[worker];
    const struct row **rows =
        slab_reuse(&scratch->rows, table->region.budget, count * sizeof(struct row *), error);
    if (!rows)
        return false;
    while (count) {
        struct text key = row_span(table_at(table, pairs[0].payload), 0, 1);
        size_t same = 0, others = 0;
        for (size_t i = 0; i < count; i++) {
            row_prefetch(table_at(table, pairs[MIN(i + ROWS_AHEAD, count - 1)].payload));
            const struct row *row = table_at(table, pairs[i].payload);
            if (LIKELY(text_equal(row_span(row, 0, 1), key)))
                rows[same++] = row;
            else
                pairs[1 + others++] = pairs[i];
        }
        const struct row *result = rows[0];
        bool resolves = same > 1 || resolver->wants_lone_rows;
        if (resolves && resolver->roster) {
            if (!resolver->enrol(resolver->context, worker, rows, same, &result, error))
                return false;
            scratch->enrolled[scratch->enrolled_count++] =
                (struct pair){pairs->key, table_offset(table, result)};
        }
        if (resolves && !resolver->resolve(resolver->context, worker, rows, same, &result, error))
            return false;
        *(*out)++ = (struct pair){pairs->key, table_offset(table, result)};
        pairs++;
        count = others;
    }
    return true;
}

/* Leaves one pair for each key. */
static bool resolve_keys(const struct build *build, unsigned worker, struct pair *pairs, size_t *count,
                         struct error *error)
{
    struct pair *out = pairs;
    const bool wants_lone_rows = build->resolver->wants_lone_rows;
    for (size_t first = 0, after, fetched = 0, end = *count; first < end; first = after) {
        after = pairs_run_end(pairs, first, end);
        if (LIKELY(after - first == 1 && !wants_lone_rows)) {
            *out++ = pairs[first];
            continue;
        }
        /* Where one key is repeated, the next ones tend to be too. */
        for (fetched = MAX(fetched, after); fetched < end && fetched < after + 2 * AHEAD; fetched++)
            row_prefetch(table_at(build->table, pairs[fetched].payload));
        if (!resolve_tag(build, worker, pairs + first, after - first, &out, error))
            return false;
    }
    *count = (size_t)(out - pairs);
    return true;
}

static bool place(const struct build *build, struct index_partition *partition, const struct pair *pairs,
                  size_t count, struct error *error)
{
    uint64_t size = MIN(count * (build->table->row_count < SMALL_TABLE ? 4 : 2), (size_t)1 << INDEX_TAG_BITS);
    uint64_t next = 0;
    for (size_t i = 0; i < count; i++)
        next = MAX(next, pairs[i].key * size >> INDEX_TAG_BITS) + 1;
    size_t bytes = (MAX(next, size) + SPARE_SLOTS) * sizeof(uint64_t);
    uint64_t *slots = region_claim(&build->table->region, bytes, error);
    if (!slots)
        return false;

    region_prefault(slots, bytes);
    memset(slots, 0xFF, bytes);
    next = 0;
    for (size_t i = 0; i < count; i++) {
        next = MAX(next, pairs[i].key * size >> INDEX_TAG_BITS);
        slots[next++] = pairs[i].key << REGION_OFFSET_BITS | pairs[i].payload;
    }
    *partition = (struct index_partition){table_offset(build->table, slots), size};
    return true;
}

static bool build_partition(void *context, unsigned worker, size_t turn, struct error *error)
{
    const struct build *build = context;
    size_t partition = build->partitions[turn].payload, count = ~build->partitions[turn].key;
    struct scratch *scratch = &build->scratches[worker];
    struct pair *pairs = collect(build, partition, scratch, count, error);
    if (!pairs || !observer_poll(build->resolver->observer, error) ||
        !resolve_keys(build, worker, pairs, &count, error))
        return false;
    scratch->key_count += count;
    return (!count || place(build, &build->index->partitions[partition], pairs, count, error)) &&
           (!scratch->enrolled_count || place(build, &build->resolver->roster->partitions[partition],
                                              scratch->enrolled, scratch->enrolled_count, error));
}

static int compare_shares(const void *a, const void *b)
{
    uint64_t first = (*(const struct share *const *)a)->first_row,
             second = (*(const struct share *const *)b)->first_row;
    return (first > second) - (first < second);
}

bool index_build(struct index *index, struct index_builder *builder, struct table *table,
                 const struct index_resolver *resolver, unsigned threads, struct error *error)
{
    threads = table->row_count < ROWS_FOR_THREADS ? 1 : threads;
    struct build build = {index,
                          table,
                          resolver,
                          BUFFER_ITEMS(&builder->shares, const struct share *),
                          BUFFER_COUNT(&builder->shares, struct share *),
                          NULL};
    if (build.share_count)
        qsort(build.shares, build.share_count, sizeof(struct share *), compare_shares);

    struct pair partitions[2 * INDEX_PARTITIONS];
    build.partitions = order_partitions(&build, partitions);

    /* Partitions without a key share one run of free slots. */
    *index = (struct index){0};
    if (!place(&build, &index->partitions[0], NULL, 0, error) ||
        !(build.scratches = memory_allocate(threads, sizeof *build.scratches, error)))
        return false;
    for (size_t partition = 1; partition < INDEX_PARTITIONS; partition++)
        index->partitions[partition] = index->partitions[0];
    if (resolver->roster)
        *resolver->roster = *index;

    bool ok = parallel_for(threads, INDEX_PARTITIONS, build_partition, &build, error);
    for (unsigned worker = 0; worker < threads; worker++) {
        index->key_count += build.scratches[worker].key_count;
        slab_release(&build.scratches[worker].pairs);
        slab_release(&build.scratches[worker].rows);
    }
    memory_free(build.scratches);
    return ok;
}
