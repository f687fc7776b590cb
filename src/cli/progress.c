#include "cli/progress.h"

#include "base/clock.h"
#include "cli/terminal.h"
#include "io/path.h"

#include <stdio.h>
#include <unistd.h>
#include <utf8proc.h>

static const double FIRST_DELAY = 0.5, REDRAW_DELAY = 0.1;

enum {
    USUAL_COLUMNS = 80,
    MOST_COLUMNS = 100,
    ECHO_COLUMNS = 2, /* the terminal's own "^C", which must neither wrap nor be left behind */
    LEAST_BAR = 12,
    MOST_BAR = 42,
    COUNT_COLUMNS = 19, /* kept for the count, so that the bar stands still as it grows */
};

/* Takes what fits, and drops the rest. */
struct line {
    char bytes[1 + sizeof(struct phrase) + MOST_COLUMNS + ECHO_COLUMNS + 1];
    size_t length;
    unsigned columns;
};

static void line_fill(struct line *line, char byte, unsigned up_to)
{
    for (; line->columns < up_to; line->columns++)
        line->bytes[line->length++] = byte;
}

/* `text` is valid UTF-8, without control characters. */
static void line_add(struct line *line, struct text text, unsigned up_to)
{
    while (text.length) {
        utf8proc_int32_t code;
        size_t size = (size_t)utf8proc_iterate((const utf8proc_uint8_t *)text.data, -1, &code);
        unsigned columns = line->columns + (unsigned)utf8proc_charwidth(code);
        if (columns > up_to)
            return;
        memcpy(line->bytes + line->length, text.data, size);
        line->length += size;
        line->columns = columns;
        text = text_after(text, size);
    }
}

static void add_name(struct line *line, const char *path, unsigned up_to)
{
    struct phrase name = quoted(text_of(path_last_name(path)));
    line_add(line, (struct text){name.text + 1, strlen(name.text) - 2}, up_to);
    line_fill(line, ' ', line->columns + 1);
}

static void add_bar(struct line *line, double share, unsigned up_to)
{
    char percentage[16];
    unsigned after = (unsigned)snprintf(percentage, sizeof percentage, "%3u%% ", (unsigned)(share * 100));
    if (line->columns + LEAST_BAR + after <= up_to) {
        unsigned spare = up_to - line->columns - after;
        unsigned inside = MIN(spare - (spare >= LEAST_BAR + COUNT_COLUMNS ? COUNT_COLUMNS : 0), MOST_BAR) - 3;
        unsigned start = line->columns + 1;
        line_add(line, TEXT("["), up_to);
        line_fill(line, '=', start + (unsigned)(share * inside));
        line_fill(line, ' ', start + inside);
        line_add(line, TEXT("] "), up_to);
    }
    line_add(line, text_of(percentage), up_to);
}

/* A count that is cut short would be another count. */
static void add_count(struct line *line, uint64_t records, unsigned up_to)
{
    struct phrase count = counted(records);
    struct text noun = records == 1 ? TEXT(" record") : TEXT(" records");
    if (line->columns + strlen(count.text) + noun.length > up_to)
        return;
    line_add(line, text_of(count.text), up_to);
    line_add(line, noun, up_to);
}

void progress_start(struct progress *progress)
{
    progress->due = clock_seconds() + FIRST_DELAY;
    progress->running = true;
}

void progress_update(struct progress *progress, const char *name, uint64_t done, uint64_t total,
                     uint64_t records)
{
    double now = clock_seconds();
    if (!progress->running || now < progress->due)
        return;
    progress->due = now + REDRAW_DELAY;

    unsigned screen = terminal_columns(STDERR_FILENO);
    screen = screen ? MIN(screen, MOST_COLUMNS) : USUAL_COLUMNS;
    if (screen < LEAST_BAR)
        return;
    unsigned room = screen - ECHO_COLUMNS - 1;
    struct line line = {.bytes = "\r", .length = 1};
    add_name(&line, name, room / 3);
    if (total)
        add_bar(&line, (double)MIN(done, total) / (double)total, room);
    add_count(&line, records, room);
    line_fill(&line, ' ', MIN(progress->drawn, room));
    progress->drawn = line.columns;
    terminal_tell((struct text){line.bytes, line.length});
}

void progress_clear(struct progress *progress)
{
    unsigned drawn = atomic_exchange(&progress->drawn, 0);
    if (!drawn)
        return;
    struct line line = {.bytes = "\r", .length = 1};
    line_fill(&line, ' ', drawn + ECHO_COLUMNS);
    line.bytes[line.length++] = '\r';
    terminal_tell((struct text){line.bytes, line.length});
}

void progress_stop(struct progress *progress)
{
    progress->running = false;
    progress_clear(progress);
}
