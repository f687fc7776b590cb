/* Where the cells of a dynamic lookup's changed rows come from, and what counts as a change. */
#pragma once

#include "lookup/binding.h"

enum feed_kind {
    FEED_VALUE,   /* a column of the record; the rest are only for new rows */
    FEED_KEY,     /* a column of the record that --on names */
    FEED_LITERAL, /* that of a --where equality, so that the next run sees the row */
    FEED_SERIAL,  /* --generate-key */
};

struct feed {
    enum feed_kind kind;
    struct comparand record;
    struct comparand table;
    struct text literal;
    size_t slot; /* that has the table's column as it was read */
    bool keeps_if_empty;
    bool is_ignored;
};

/* A changed row has the cells of the lookup's rows, and after them those that only a new row needs. */
struct feeds {
    struct feed *items; /* those of FEED_VALUE first */
    size_t count;
    size_t value_count;
    const struct feed *serial; /* or NULL */
    size_t change_slot;        /* follows the added ones, so that all are written as one span */
    size_t cell_count;
    const struct feed **of_cell; /* NULL where nothing feeds it */
};

/* Gives the lookup, which is not yet loaded, the slots that changes need. `schema` is the records'. */
bool feeds_bind(struct feeds *feeds, struct lookup *lookup, const struct binding *binding,
                const struct stream *input, const struct schema *schema, struct error *error);
/* Once the lookup is loaded and the binding settled: takes the notations that the data proves. */
bool feeds_settle(struct feeds *feeds, struct lookup *lookup, const struct binding *binding,
                  struct lookahead *records, struct error *error);

/*
 * For each cell of a changed row, what the records offer for it, spelt as the table can read it; NULL where
 * they offer nothing. `rows` are the records' answers from the loaded table. A bad value refuses its record.
 */
const struct cell **feeds_read(const struct feeds *feeds, const struct lookup *lookup, struct batch *batch,
                               const struct row *const *rows, struct buffer *spare);

/* Sets `differs` for two cells whose bytes differ. Anything but READ_OK is a fault of the table's cell. */
enum reading feed_compare(const struct feed *feed, struct cell held, struct cell offered, struct batch *batch,
                          bool *differs);

/* Ends the batch at `record` if --where would hide its new row, which every later run would insert again. */
bool feeds_check_visible(const struct feeds *feeds, const struct lookup *lookup, const struct cell *cells,
                         struct batch *batch, size_t record);
