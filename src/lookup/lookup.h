/*
 * A plan bound to a table: first to its columns, and once loaded, to its rows. It then never changes, and
 * any number of threads may match records against it.
 *
 * The cells of a row are its key, the added columns, the other columns that are compared, and for each
 * constraint its bounds.
 */
#pragma once

#include "lookup/constraint.h"
#include "lookup/sieve.h"
#include "table/index.h"

enum { KEY_SLOT = 0, FIRST_ADDED_SLOT = 1 };

/* How the output would like its added values. See `struct writer` and `struct format`. */
struct lookup_wishes {
    char separator;
    bool keeps_kinds;
    bool keeps_arrays;
    bool is_measured; /* every row will be read for its width */
};

/* Where a cell of the rows comes from. */
struct slot {
    struct comparand source; /* its column is NO_COLUMN if `size` zeros are kept for later */
    size_t size;
    bool as_number;      /* rewritten as CELL_NUMBER */
    const char *filling; /* padded bytes that stand in for those zeros, or NULL */
};

static inline struct cell slot_filling(const struct slot *slot)
{
    const char *bytes = slot->filling ? slot->filling : cell_empty(CELL_TEXT).data;
    return cell_of((struct text){bytes, slot->size}, slot->as_number ? CELL_NUMBER : CELL_TEXT);
}

struct added {
    struct column column; /* as the records get it, unless they have that name already */
    struct stated_type stated;
    const char *fallback;    /* --default, or NULL */
    bool width_stated;       /* by --add; a layout's width grows to fit what is added */
    size_t raw_slot;         /* has its `raw` cells in every answer but the miss row; or 0 */
    _Atomic uint64_t census; /* of its values, remembered by the first to count them; else 0 */
};

/* One column of the order that --multiple goes by. */
struct sort_key {
    struct comparand comparand;
    size_t slot;
    bool descending;
    bool inferred;
};

struct lookup {
    const struct plan *plan;
    const struct stream *source;
    struct lookup_wishes wishes;
    struct arena arena;

    struct keying keying;
    struct comparand *keys; /* its parts */
    size_t *key_conditions; /* which condition each comes from */
    struct constraint *constraints;
    size_t constraint_count;
    const struct constraint *indexed; /* the one that groups are ordered by, or NULL */
    struct sieve *sieves;             /* one for each filter */
    struct sort_key *sort_keys;
    size_t sort_key_count;
    struct added *added;
    size_t added_count;
    struct slot *slots;
    size_t slot_count;
    struct step *watcher; /* sees all the source's rows as they are loaded; may be NULL */
    bool keeps_twins;     /* rows that agree are answered as a set, and not by the first of them */

    /* Once loaded. */
    struct table table;
    struct index index;
    struct index *roster; /* for the keys whose answer is not simply their one row: a set of all their rows */
    struct index *overlay; /* for the keys that have changed since the index was built; else NULL */
    uint64_t only_group;   /* with constraints and no keys, in place of the index; 0 if the table is empty */
    const struct row *miss_row; /* has the added cells of a record that matches nothing */
    struct tally read;
    uint64_t rows_kept; /* by --where */
    unsigned loaders;   /* so many threads free the table too */
    bool is_borrowed;   /* the table and the indexes are another lookup's */
};

/* Finds the plan's columns in the source, which like the plan outlives the lookup. Reads no row. */
struct lookup *lookup_create(const struct plan *plan, const struct stream *source, struct error *error);
/* One of the source's columns, as the table's side of a comparison. */
struct comparand lookup_comparand(const struct lookup *lookup, size_t index, struct stated_type stated);
/* Takes NULL too. */
void lookup_destroy(struct lookup *lookup);

/* The hashes of all the keys that will ever be asked for, so that other rows need not be kept. */
struct key_filter {
    uint64_t bits[1 << 14];
};

static inline void key_filter_add(struct key_filter *filter, uint32_t hash)
{
    filter->bits[hash / 64 % COUNT_OF(filter->bits)] |= (uint64_t)1 << hash % 64;
}

static inline bool key_filter_may_hold(const struct key_filter *filter, uint32_t hash)
{
    return filter->bits[hash / 64 % COUNT_OF(filter->bits)] >> hash % 64 & 1;
}

/* A key whose notation has to be learnt from the rows. */
static inline bool lookup_has_date_key(const struct lookup *lookup)
{
    bool found = false;
    for (size_t i = 0; i < lookup->keying.count; i++)
        found |= lookup->keys[i].type == TYPE_DATE && !lookup->keys[i].is_iso;
    return found;
}

/* Whether no answer or error depends on rows with other keys, as one does when a type is inferred. */
static inline bool lookup_can_narrow(const struct lookup *lookup)
{
    return !lookup->constraint_count && !lookup->sort_key_count && !lookup_has_date_key(lookup);
}

struct load_request {
    struct stream *source; /* the one that the lookup was created with */
    struct lookup_wishes wishes;
    /* If set, other keys are not indexed, nor are their rows kept where the lookup can narrow. */
    const struct key_filter *wanted;
    const struct callers *few; /* if set, they are all held, and no other record will ask */
    unsigned threads;
    const struct observer *observer;
    struct budget *budget; /* outlives the lookup; NULL if the table may take any memory */
    bool keeps_roster;     /* so that an overlay can be made later */
};

/* Whether some key or filter is read by what its whole column shows. */
bool lookup_needs_staging(const struct lookup *lookup);

bool lookup_load(struct lookup *lookup, const struct load_request *request, struct error *error);

/* The stages of loading, for those who come by the rows in another way. This one needs only the separator. */
bool lookup_take_wishes(struct lookup *lookup, struct lookup_wishes wishes, struct error *error);
/* Infers types from the table's blocks, and writes their rows' bounds. */
bool lookup_settle_columns(struct lookup *lookup, unsigned threads, struct error *error);
/* Gives each of the builder's keys its answer. A row that has a role already is its key's answer. */
bool lookup_build_index(struct lookup *lookup, struct index *index, struct index_builder *builder,
                        const struct load_request *request, struct error *error);

/* Whether the table's numbers may be spelt like 1.200,5. */
static inline bool lookup_groups_by_point(const struct lookup *lookup)
{
    return lookup->source->semicolons || lookup->source->decimal == DECIMAL_COMMA ||
           lookup->plan->spellings[SIDE_TABLE].notation.decimal == DECIMAL_COMMA;
}

static inline bool lookup_is_by_pattern(const struct lookup *lookup)
{
    return lookup->indexed && lookup->indexed->kind == CONSTRAINT_PATTERN;
}

/* Whether a row within the indexed constraint's bounds may still fail to match. */
static inline bool lookup_has_leftovers(const struct lookup *lookup)
{
    return lookup->constraint_count > 1 || !lookup->indexed || lookup_is_by_pattern(lookup);
}

/* Whether a record's search in its group starts from a rung. */
static inline bool lookup_has_ladders(const struct lookup *lookup)
{
    return lookup->indexed && !(lookup->indexed->kind == CONSTRAINT_AS_OF && lookup_has_leftovers(lookup));
}

/* How many added columns stand in for table order, where the source has none. */
static inline size_t lookup_tiebreak_count(const struct lookup *lookup)
{
    return lookup->source->unordered && lookup->plan->multiple != MULTIPLE_ERROR ? lookup->added_count : 0;
}

/* Whether the policy picks the first or the last row that matches. */
static inline bool lookup_goes_by_table_order(const struct lookup *lookup)
{
    return plan_picks_one(lookup->plan) && !lookup->sort_key_count && !lookup_tiebreak_count(lookup);
}

/* Whether even a row that matches alone has to be rewritten. */
static inline bool lookup_rewrites_lone_rows(const struct lookup *lookup)
{
    return lookup->plan->multiple == MULTIPLE_LIST && lookup->wishes.keeps_arrays;
}
