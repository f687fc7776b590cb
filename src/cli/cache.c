/* keyway cache list and keyway cache clear */
#include "base/grid.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "job/cache/folder.h"
#include "job/cache/note.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static struct phrase sized(uint64_t bytes)
{
    struct phrase phrase;
    double amount = (double)bytes / 1024;
    const char *unit = "KMGT";
    for (; amount >= 1024 && unit[1]; unit++)
        amount /= 1024;
    snprintf(phrase.text, sizeof phrase.text, "%.1f %ciB", amount, *unit);
    return phrase;
}

static struct phrase dated(time_t moment)
{
    struct phrase phrase = {""};
    struct tm local;
    if (localtime_r(&moment, &local))
        strftime(phrase.text, sizeof phrase.text, "%Y-%m-%d %H:%M", &local);
    return phrase;
}

static void say_total(struct console *console, const char *verb, uint64_t count, uint64_t bytes,
                      const char *rest)
{
    char line[1024];
    snprintf(line, sizeof line, "%s%s %s, %s%s", verb, counted(count).text, count == 1 ? "index" : "indexes",
             sized(bytes).text, rest);
    console_say(console, line);
}

static bool add_file(struct grid *grid, int folder, const struct cache_file *file, struct error *error)
{
    struct image image = {0};
    struct error damage;
    int descriptor = openat(folder, file->name.text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool readable = descriptor >= 0 && image_read(&image, descriptor, &damage);
    struct cache_note note = cache_note_read(readable ? image.note : TEXT(""));
    struct phrase rows = counted(note.rows), size = sized(file->size), used = dated(file->used.tv_sec);
    const struct text cells[] = {readable ? note.table : TEXT("(damaged)"), note.conditions,
                                 text_of(rows.text), text_of(size.text), text_of(used.text)};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(cells); i++)
        ok = grid_add_cell(grid, cells[i], STYLE_PLAIN, error);
    image_release(&image);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

static bool print_files(int folder, uint64_t *count, uint64_t *bytes, struct error *error)
{
    static const char *const names[] = {"table", "match", "rows", "size", "last used"};
    struct buffer files = {0}, page = {0};
    struct grid grid = {0};
    bool ok = cache_folder_list(folder, &files, error);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++)
        ok = grid_add_column(&grid, (struct grid_column){.name = text_of(names[i])}, error);
    for (size_t i = 0; ok && i < BUFFER_COUNT(&files, struct cache_file); i++) {
        const struct cache_file *file = BUFFER_ITEMS(&files, struct cache_file) + i;
        ok = file->partial || add_file(&grid, folder, file, error);
        *count += !file->partial;
        *bytes += file->size;
    }
    struct screen screen = {.columns = terminal_columns(STDOUT_FILENO)};
    ok = ok &&
         (!*count || (grid_draw(&grid, &screen, &page, error) && terminal_print(buffer_text(&page), error)));
    grid_release(&grid);
    buffer_release(&files);
    buffer_release(&page);
    return ok;
}

/* Sets -1 if there is no folder yet. */
static bool open_folder(const struct job *job, int *folder, struct error *error)
{
    *folder = -1;
    if (job->argument_count)
        return fail_usage(error, "unexpected argument %s", quoted(text_of(job->arguments[0])).text);
    return (*folder = cache_folder_open(false, error)) >= 0 || error->kind == ERROR_NONE;
}

static enum status list(const struct job *job, struct console *console, struct error *error)
{
    uint64_t count = 0, bytes = 0, budget;
    int folder;
    if (!cache_budget(&budget, error) || !open_folder(job, &folder, error))
        return STATUS_FAILED;
    bool ok = folder < 0 || print_files(folder, &count, &bytes, error);
    if (folder >= 0)
        close(folder);
    if (!ok)
        return STATUS_FAILED;
    char limit[300];
    snprintf(limit, sizeof limit, " of at most %s", sized(budget).text);
    say_total(console, "", count, bytes, limit);
    return STATUS_DONE;
}

static enum status clear(const struct job *job, struct console *console, struct error *error)
{
    uint64_t count = 0, bytes = 0;
    int folder;
    bool ok = open_folder(job, &folder, error) &&
              (folder < 0 || cache_folder_clear(folder, "", &count, &bytes, error));
    if (folder >= 0)
        close(folder);
    if (!ok)
        return STATUS_FAILED;
    say_total(console, "deleted ", count, bytes, "");
    return STATUS_DONE;
}

static const struct example list_examples[] = {{"See which indexes are kept", "keyway cache list"}, {0}};
static const struct example clear_examples[] = {{"Give the room back", "keyway cache clear"}, {0}};

static const struct command list_command = {
    .name = "cache list",
    .summary = "List the indexes on disk.",
    .usage = "",
    .description = "Shows each index in the cache folder, the most recently used first.",
    .examples = list_examples,
    .reads_no_input = true,
    .run = list,
};

static const struct command clear_command = {
    .name = "cache clear",
    .summary = "Delete the indexes on disk.",
    .usage = "",
    .description = "Runs that are using an index go on. Each is built again when it is next needed.",
    .examples = clear_examples,
    .reads_no_input = true,
    .run = clear,
};

static const struct command *const subcommands[] = {&list_command, &clear_command, NULL};

const struct command cache_command = {
    .name = "cache",
    .summary = "List or delete the indexes kept on disk.",
    .description =
        "Stored tables and --cache disk keep their indexes in $XDG_CACHE_HOME/keyway, or ~/.cache/keyway. "
        "The least recently used go when they pass KEYWAY_CACHE_SIZE (default: 10G).",
    .examples = list_examples,
    .subcommands = subcommands,
};
