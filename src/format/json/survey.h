/* Gathers the keys that a file's records have, ahead of the run. */
#pragma once

#include "format/json/json.h"

enum { SAMPLE_RECORDS = 1000 };

struct survey {
    struct json_reader *reader;
    bool add_would_narrow; /* every column is wanted only for lack of --add */
    bool every_column;
    struct arena arena;
    struct watch watch; /* the named columns, as they were typed */
    struct keys seen;
    size_t top_count;    /* of the keys seen, those of the record itself */
    bool *found;         /* for each watched key */
    struct text *wanted; /* the names that nothing has fitted yet */
    size_t wanted_count;

    bool started;
    uint64_t records, bytes, line;
    size_t column;
    bool has_good_record;
    bool ended;         /* all has been seen, or all up to the fault */
    struct error fault; /* in the data; the run will meet it too */
    struct batch batch;
};

struct survey *survey_open(struct json_reader *reader, const struct reader_request *request,
                           struct error *error);
/* Takes NULL too. */
void survey_close(struct survey *survey);

/* Takes the file's next whole records, or with `last` all that is left. */
bool survey_take(struct survey *survey, struct text bytes, bool last, struct error *error);
/* Makes the next bytes the file's first again. What has been seen is kept. */
void survey_rewind(struct survey *survey);

/* Whether every wanted name has been seen, spelt exactly so. */
bool survey_has_wanted(const struct survey *survey);
/* Makes a column of each path that the first `records` records have. */
bool survey_list_paths(const struct survey *survey, uint64_t records, struct schema *paths,
                       struct error *error);
/* Refuses a whole table written column by column, which would pass for one record that matches nothing. */
bool survey_check_records(const struct survey *survey, struct error *error);
/* Refuses a table whose records have so few of its columns that its rows would dwarf the file. */
bool survey_check_density(const struct survey *survey, struct error *error);
/* Explains the first wanted name that has not been seen. Returns false, as `fail` does. */
bool survey_fail(const struct survey *survey, struct error *error);
