/*
 * A batch first tries the standing edition, which has all the keys that were remembered when it was made. If
 * that lacks one, the batch gets an edition of its own keys. A new standing edition is made once those have
 * cost as much as it would, so the work stays in proportion to the records however keys arrive.
 *
 * So that the database is not kept waiting, three batches may be under way: one enters its keys in the memo,
 * one has the connection, and one lands its rows and makes its edition. Each holds the entrance until it has
 * the connection, and that until it has the memo's lock. So none overtakes another, and a key that an earlier
 * batch entered has its rows in time. A batch that may have to empty the memo, or to reconnect, goes alone.
 */
#include "lookup/demand/demand.h"

#include "lookup/demand/dates.h"
#include "lookup/demand/edition.h"
#include "lookup/demand/fetch.h"
#include "source/database/database.h"

#include <stdio.h>

/* The memo's share of the budget. The standing edition is about as big, and two may overlap. */
enum { MEMO_SHARES = 4 };

struct demand {
    struct fetcher fetcher;
    struct load_request request;
    bool remembers;
    bool outlasts_failures;

    pthread_mutex_t entrance; /* the locks are taken in this order */
    pthread_mutex_t connection;
    bool is_cut_off;      /* under that: a query has failed, so those that wait are not sent */
    pthread_mutex_t lock; /* for all that follows */
    struct memo memo;
    struct edition *standing; /* or NULL */
    uint64_t spent;           /* keys and rows put into other editions since it was made */
    uint64_t keys_fetched;
    struct error failure; /* after one, the memo may have keys without their rows */
};

struct demand *demand_create(struct lookup *lookup, struct source *source,
                             const struct reader_request *request, struct error *error)
{
    struct demand *demand =
        demand_check_lookup(lookup, error) ? memory_allocate(1, sizeof *demand, error) : NULL;
    if (demand)
        *demand = (struct demand){{lookup, source, request, &demand->memo, &demand->lock},
                                  .remembers = options_number(source->options, OPTION_CACHE, 0) != CACHE_NONE,
                                  .entrance = PTHREAD_MUTEX_INITIALIZER,
                                  .connection = PTHREAD_MUTEX_INITIALIZER,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    return demand;
}

bool demand_load(struct demand *demand, const struct load_request *request, struct error *error)
{
    const struct fetcher *fetcher = &demand->fetcher;
    demand->request = *request;
    demand->request.observer = NULL;
    return memo_init(&demand->memo, fetcher->lookup->source, request->budget, error) &&
           dates_settle(fetcher->lookup, fetcher->source, fetcher->request, error) &&
           edition_load(fetcher->lookup, &demand->memo, demand->request, 1, error);
}

void demand_outlast_failures(struct demand *demand)
{
    demand->outlasts_failures = true;
}

static void retire_standing(struct demand *demand)
{
    edition_let_go(demand->standing);
    demand->standing = NULL;
    demand->spent = 0;
}

void demand_destroy(struct demand *demand)
{
    if (!demand)
        return;
    retire_standing(demand);
    memo_release(&demand->memo);
    pthread_mutex_destroy(&demand->entrance);
    pthread_mutex_destroy(&demand->connection);
    pthread_mutex_destroy(&demand->lock);
    memory_free(demand);
}

static bool is_sought(const struct batch *batch, const struct key *keys, size_t record)
{
    return batch->records[record].fate == FATE_MAIN && keys[record].data;
}

/* The first record from `record` on whose key found nothing, or the batch's count. */
static size_t find_unanswered(const struct matcher *matcher, const struct batch *batch, size_t record)
{
    while (record < batch->count && (matcher->answers[record] || !is_sought(batch, matcher->keys, record)))
        record++;
    return record;
}

static bool are_true_misses(const struct memo *memo, const struct edition *edition,
                            const struct matcher *matcher, const struct batch *batch, size_t record)
{
    if (!edition || edition->epoch != memo->epoch)
        return false;
    for (; record < batch->count; record = find_unanswered(matcher, batch, record + 1)) {
        if (text_set_find(&memo->keys, key_text(matcher->keys[record])) >= edition->key_count)
            return false;
    }
    return true;
}

/* What a batch needs of the memo. */
struct order {
    const struct key *keys;
    size_t *numbers; /* of the keys that are sought */
    size_t count;
    struct portion fresh; /* the keys that it was the first to ask for */
    bool may_retry;       /* a connection that was lost while idle shows that only when it is used */
};

static bool is_full(const struct demand *demand)
{
    return !demand->remembers || memo_size(&demand->memo) > demand->request.budget->limit / MEMO_SHARES;
}

/* Needs every lock, so that no other batch is under way. A failure leaves the standing edition. */
static bool tidy_up(struct demand *demand, struct order *order, struct error *error)
{
    struct source *source = demand->fetcher.source;
    if (demand->failure.kind && !demand->outlasts_failures)
        return false;
    const bool must_empty = is_full(demand) && text_set_count(&demand->memo.keys);
    if (must_empty)
        retire_standing(demand);
    if ((must_empty || demand->failure.kind) && !memo_forget(&demand->memo, error))
        return false;
    demand->failure.kind = ERROR_NONE;
    order->may_retry = demand->outlasts_failures && !database_is_lost(source);
    return !demand->outlasts_failures || order->may_retry || database_reconnect(source, error);
}

static bool enter_keys(struct demand *demand, struct batch *batch, struct order *order, struct error *error)
{
    uint32_t *records = batch_array(batch, batch->count, sizeof *records);
    if (!records || !(order->numbers = batch_array(batch, batch->count, sizeof *order->numbers)))
        return false;
    struct portion fresh = {records, text_set_count(&demand->memo.keys), 0};
    for (size_t i = 0; i < batch->count; i++) {
        if (!is_sought(batch, order->keys, i))
            continue;
        size_t *number = &order->numbers[order->count++];
        if (!memo_enter(&demand->memo, key_text(order->keys[i]), number, error))
            return false;
        records[fresh.count] = (uint32_t)i;
        fresh.count += *number == fresh.first + fresh.count;
    }
    demand->keys_fetched += fresh.count;
    order->fresh = fresh;
    return true;
}

/* The first failure is every later batch's too. With none in `error`, the batch's own memory ran out. */
static void note_failure(struct demand *demand, struct batch *batch, const struct error *error)
{
    if (!demand->failure.kind)
        demand->failure = error->kind ? *error : *batch->error;
}

/* Takes the connection, even on failure. */
static bool place_order(struct demand *demand, struct batch *batch, struct order *order, struct error *error)
{
    pthread_mutex_lock(&demand->entrance);
    pthread_mutex_lock(&demand->lock);
    const bool goes_alone = demand->outlasts_failures || demand->failure.kind || is_full(demand);
    if (goes_alone) {
        pthread_mutex_unlock(&demand->lock);
        pthread_mutex_lock(&demand->connection);
        pthread_mutex_lock(&demand->lock);
    }
    bool ok = (!goes_alone || tidy_up(demand, order, error)) && enter_keys(demand, batch, order, error);
    if (!ok)
        note_failure(demand, batch, error);
    pthread_mutex_unlock(&demand->lock);
    if (ok)
        fetcher_sort(&demand->fetcher, order->fresh, order->keys);
    if (!goes_alone)
        pthread_mutex_lock(&demand->connection);
    pthread_mutex_unlock(&demand->entrance);
    return ok;
}

static struct edition *fill_order(struct demand *demand, const struct binding *binding,
                                  const struct order *order, struct error *error)
{
    const struct lookup *model = demand->fetcher.lookup;
    struct memo *memo = &demand->memo;
    memo_begin(memo);
    for (size_t i = 0; i < order->count; i++) {
        if (!memo_choose(memo, order->numbers[i], error))
            return NULL;
    }
    /* Any keys after these are a later batch's, and have no rows yet. */
    size_t known = order->fresh.first + order->fresh.count, chosen = BUFFER_COUNT(&memo->chosen, size_t);
    if (!demand->remembers ||
        (chosen < known && (order->fresh.count || demand->spent < known + memo->row_count))) {
        struct edition *edition = edition_make(memo, model, binding, demand->request, 1, error);
        demand->spent += edition ? chosen + edition->lookup->read.records : 0;
        return edition;
    }
    retire_standing(demand);
    memo_begin(memo);
    for (size_t number = 0; number < known; number++) {
        if (!memo_choose(memo, number, error))
            return NULL;
    }
    demand->standing = edition_make(memo, model, binding, demand->request, demand->request.threads, error);
    return edition_hold(demand->standing);
}

static struct edition *provide(struct demand *demand, const struct binding *binding, struct batch *batch,
                               struct order *order, struct error *error)
{
    const struct fetcher *fetcher = &demand->fetcher;
    struct haul haul = {0};
    *order = (struct order){order->keys};
    *error = (struct error){0};
    bool ok = place_order(demand, batch, order, error) && !demand->is_cut_off &&
              fetcher_fetch(fetcher, binding, batch, order->fresh, &haul, error);
    order->may_retry = order->may_retry && !ok && database_is_lost(fetcher->source);
    pthread_mutex_lock(&demand->lock);
    demand->is_cut_off = !ok && !demand->outlasts_failures;
    pthread_mutex_unlock(&demand->connection);

    ok = ok && !demand->failure.kind && fetcher_land(fetcher, &haul);
    struct edition *edition = ok ? fill_order(demand, binding, order, error) : NULL;
    if (!edition) {
        note_failure(demand, batch, error);
        *error = demand->failure;
    }
    pthread_mutex_unlock(&demand->lock);
    haul_release(&haul);
    return edition;
}

bool demand_match(struct demand *demand, struct matcher *matcher, const struct binding *binding,
                  struct batch *batch, struct edition **held)
{
    pthread_mutex_lock(&demand->lock);
    *held = edition_hold(demand->standing);
    pthread_mutex_unlock(&demand->lock);
    if (!matcher_begin(matcher, *held ? &(*held)->binding : binding, batch))
        return false;
    size_t unanswered = find_unanswered(matcher, batch, 0);
    if (unanswered == batch->count)
        return true;

    pthread_mutex_lock(&demand->lock);
    bool served = are_true_misses(&demand->memo, *held, matcher, batch, unanswered);
    pthread_mutex_unlock(&demand->lock);
    if (served)
        return true;

    struct order order = {matcher->keys};
    struct error error; /* the batch's own may hold the fault that cut it short */
    edition_let_go(*held);
    if (!(*held = provide(demand, binding, batch, &order, &error)) && order.may_retry)
        *held = provide(demand, binding, batch, &order, &error);
    if (!*held)
        *batch->error = error;
    return *held && matcher_begin(matcher, &(*held)->binding, batch);
}

void demand_trace(const struct demand *demand)
{
    const struct source *source = demand->fetcher.source;
    const struct memo *memo = &demand->memo;
    if (!source->observer)
        return;
    char line[6 * sizeof(struct phrase)];
    int length = snprintf(line, sizeof line, "cache: fetched %s keys and %s rows in %s queries",
                          counted(demand->keys_fetched).text, counted(demand->fetcher.lookup->rows_kept).text,
                          counted(source->queries).text);
    if (demand->remembers)
        snprintf(line + length, sizeof line - (size_t)length, "; holds %s keys in %.1f MB; emptied %s times",
                 counted(text_set_count(&memo->keys)).text, (double)memo_size(memo) / 1e6,
                 counted(memo->epoch).text);
    source->observer->trace(source->observer->context, line);
}
