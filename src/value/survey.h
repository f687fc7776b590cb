/*
 * What a column's values prove: their type, and the order of day and month. Parts of a column may be
 * surveyed apart and merged in any order, with one result.
 */
#pragma once

#include "value/value.h"

enum { SURVEY_TYPES = 1u << TYPE_NUMBER | 1u << TYPE_DATE | 1u << TYPE_IP };

/* The earliest value of some kind. Its text has no length until one is seen. */
struct sighting {
    struct text text;
    uint64_t place;
};

/* Zeroed, it is empty. */
struct survey {
    uint64_t filled;      /* values that are not empty */
    uint64_t untyped;     /* those of them that fit no wanted type */
    uint64_t null_like;   /* those of them that are a usual word for no value */
    uint64_t amounts;     /* and those like $9.50 or -3%, which the order of text would get wrong */
    uint64_t short_years; /* values that would be dates, but for a two-digit year */
    struct {
        uint64_t misfits;
        struct sighting spoiler;
    } types[TYPE_COUNT - TYPE_NUMBER];
    unsigned wanted_types;
    struct sighting day_first, month_first;
    bool with_offsets, without_offsets; /* among the dates; a date alone has no offset */
    bool needs_order;                   /* some date cannot be read until day and month have an order */
};

static inline bool survey_has_proof(const struct survey *survey)
{
    return survey->day_first.text.length || survey->month_first.text.length;
}

/* `wanted_types` is a part of SURVEY_TYPES, the same for a whole column. The text must outlive the survey. */
void survey_add(struct survey *survey, unsigned wanted_types, struct text text, uint64_t place,
                const struct notation *notation);
void survey_merge(struct survey *into, const struct survey *from);

/*
 * Picks the first of date, number and ip that fits every value, counting one that only lacks an option as
 * fitting. An empty survey gives text, and so may one where most values fit no type, not counting NULL and
 * its like. A failure sets `place`.
 */
bool survey_choose(const struct survey *survey, bool may_be_text, const struct notation *notation,
                   enum type *type, uint64_t *place, struct error *error);

/* Gives the notation the order that the dates prove, unless it has one. Proof both ways fails, at `place`. */
bool survey_settle_dates(const struct survey *survey, struct notation *notation, uint64_t *place,
                         struct error *error);
