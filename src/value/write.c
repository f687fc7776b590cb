#include "value/write.h"

#include "value/calendar.h"

#include <inttypes.h>

void timestamp_write(int64_t seconds, char *text)
{
    int second = (int)((seconds % DAY + DAY) % DAY), day = (int)((seconds - second) / DAY) + CYCLE_DAYS;
    int year = 1970 + MAX(day / 365, day / 366) + 1, month = 12;
    while (day_number(year, 1, 1) > day)
        year--;
    while (day_number(year, month, 1) > day)
        month--;
    day -= day_number(year, month, 1) - 1;
    year -= CYCLE_YEARS;
    static const uint8_t places[] = {0, 2, 5, 8, 11, 14, 17};
    int pairs[] = {year / 100,     year % 100, month, day, second / HOUR, second % HOUR / MINUTE,
                   second % MINUTE};
    text[4] = text[7] = '-';
    text[DATE_LENGTH] = 'T';
    text[13] = text[16] = ':';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        text[places[i]] = (char)('0' + pairs[i] / 10);
        text[places[i] + 1] = (char)('0' + pairs[i] % 10);
    }
}

bool moment_write(const struct moment *moment, struct buffer *out, struct error *error)
{
    char text[TIMESTAMP_LENGTH + 1] = "";
    timestamp_write((int64_t)moment->day * DAY + moment->second, text);
    if (!moment->has_time)
        return buffer_print(out, error, "%.*s", DATE_LENGTH, text);
    if (moment->leap_second)
        memcpy(text + TIMESTAMP_LENGTH - 2, "60", sizeof "60");
    if (!buffer_print(out, error, "%s.%06" PRIu32 "%018" PRIu64, text, moment->microsecond, moment->fine))
        return false;
    while (out->data[out->length - 1] == '0')
        out->length--;
    out->length -= out->data[out->length - 1] == '.';
    int offset = MAX(moment->offset, -moment->offset);
    return !moment->has_offset || buffer_print(out, error, "%c%02d:%02d", moment->offset < 0 ? '-' : '+',
                                               offset / HOUR, offset % HOUR / MINUTE);
}
