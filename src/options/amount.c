#include "options/amount.h"

#include "base/budget.h"

#include <strings.h>

struct unit {
    const char *names[3];
    uint64_t worth;
};

/* The units end with one that is worth nothing. */
static bool read_amount(const char *text, const struct unit *units, uint64_t *amount)
{
    double number = 0, divisor = 1;
    bool has_digits = is_digit(*text);
    for (; is_digit(*text); text++)
        number = 10 * number + (*text - '0');
    if (*text == '.' && is_digit(text[1])) {
        for (text++; is_digit(*text); text++) {
            number = 10 * number + (*text - '0');
            divisor *= 10;
        }
    }
    text += *text == ' ';
    for (const struct unit *unit = units; has_digits && unit->worth; unit++) {
        double total = number / divisor * (double)unit->worth;
        for (size_t i = 0; i < COUNT_OF(unit->names) && unit->names[i]; i++) {
            if (strcasecmp(text, unit->names[i]) == 0 && total < 0x1p62) {
                *amount = (uint64_t)total;
                return true;
            }
        }
    }
    return false;
}

bool amount_read_size(const char *text, const char *name, uint64_t *bytes, struct error *error)
{
    static const struct unit units[] = {
        {{"", "B"}, 1},
        {{"K", "KB", "KiB"}, UINT64_C(1) << 10},
        {{"M", "MB", "MiB"}, UINT64_C(1) << 20},
        {{"G", "GB", "GiB"}, UINT64_C(1) << 30},
        {{"T", "TB", "TiB"}, UINT64_C(1) << 40},
        {{NULL}, 0},
    };
    if (read_amount(text, units, bytes))
        return true;
    fail_usage(error, "%s takes a size, not %s", name, quoted(text_of(text)).text);
    return error_hint(error, "write a number and K, M, G or T, as in 512M or 2GiB");
}

bool amount_read_time(const char *text, const char *name, uint64_t *milliseconds, struct error *error)
{
    static const struct unit units[] = {
        {{"ms"}, 1}, {{"s"}, 1000}, {{"m", "min"}, 60000}, {{"h"}, 3600000}, {{"d"}, 86400000}, {{NULL}, 0},
    };
    *milliseconds = 0;
    if (strcmp(text, "0") == 0 || read_amount(text, units, milliseconds))
        return true;
    fail_usage(error, "%s takes a length of time, not %s", name, quoted(text_of(text)).text);
    return error_hint(error, "write a number and ms, s, m, h or d, as in 15m");
}

bool options_memory(const struct options *options, uint64_t *bytes, struct error *error)
{
    const char *text = options_text(options, OPTION_MEMORY);
    if (text)
        return amount_read_size(text, "--memory", bytes, error);
    *bytes = memory_allowed() / 2;
    return true;
}
