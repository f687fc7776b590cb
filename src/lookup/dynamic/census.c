/* --generate-key goes by every row of the table, those that --where hides and those without a key too. */
#include "lookup/dynamic/dynamic.h"
#include "value/normal.h"

enum { MOST_DIGITS = 18 };

/* integer: ["-"] digits ["." zeros], as a database's decimal column may spell it */
static bool read_integer(struct text text, int64_t *number)
{
    bool negative = text.data[0] == '-';
    size_t at = negative;
    for (*number = 0; at < text.length && is_digit(text.data[at]) && at - negative < MOST_DIGITS; at++)
        *number = 10 * *number + (text.data[at] - '0');
    *number = negative ? -*number : *number;
    if (at == negative)
        return false;
    if (at < text.length && text.data[at] == '.') {
        for (at++; at < text.length && text.data[at] == '0';)
            at++;
    }
    return at == text.length;
}

static bool census_apply(struct step *step, void *state, struct batch *batch, struct flow flow)
{
    (void)state;
    struct serial_census *census = (struct serial_census *)step;
    const struct cell *cells = comparand_cells(&census->column, batch);
    if (!cells)
        return false;
    bool semicolons = census->column.spelling.notation.semicolons;
    int64_t greatest = INT64_MIN, number;
    for (size_t i = 0; i < batch->count; i++) {
        struct text text = text_trim(cell_text(cells[i]));
        if (!text.length || batch->records[i].fate != FATE_MAIN)
            continue;
        /* Beside semicolons, 1.000 may be a thousand. */
        if (read_integer(text, &number) && !(semicolons && memchr(text.data, '.', text.length))) {
            greatest = MAX(greatest, number);
            continue;
        }
        fail(batch->error, "%s is not a whole number of up to %d digits, so --generate-key cannot count on",
             quoted(text).text, MOST_DIGITS);
        error_hint(batch->error, "mend it, or give --table-null if it stands for no value");
        batch_fail(batch, i, &census->column.name);
    }
    for (int64_t known = atomic_load(&census->greatest);
         known < greatest && !atomic_compare_exchange_weak(&census->greatest, &known, greatest);)
        continue;
    return flow_pass(flow, batch);
}

void serial_census_init(struct serial_census *census, const struct comparand *column)
{
    static const struct step_operations operations = {.apply = census_apply};
    *census = (struct serial_census){{&operations}, *column, INT64_MIN};
}
