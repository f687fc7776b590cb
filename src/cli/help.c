#include "cli/help.h"

#include "cli/terminal.h"

#include <stdio.h>
#include <unistd.h>

enum { LEAST_WIDTH = 40, MOST_WIDTH = 100, COMMAND_INDENT = 12, OPTION_INDENT = 28 };

static const char *const group_notes[GROUP_COUNT] = {
    [GROUP_MATCHING] =
        "In a=b, a is the record's column and b the table's; one name means both. A name that holds "
        "any of , = : < > ! ~ goes in double quotes. A type may follow, as in id:number: text, "
        "nocase, digits, bytes, number, date or ip. --on combines with one of --as-of, --between, "
        "--cidr and --prefix.",
};

/* Its text is ASCII, so bytes are columns. After a failure, which sticks, nothing more is added. */
struct page {
    struct buffer text;
    size_t width;
    size_t column;
    bool failed;
    struct error *error;
};

static struct page page_open(int descriptor, struct error *error)
{
    unsigned columns = terminal_columns(descriptor);
    return (struct page){.width = columns ? MIN(MAX(columns, LEAST_WIDTH), MOST_WIDTH) : MOST_WIDTH,
                         .error = error};
}

static void put(struct page *page, struct text text)
{
    page->failed = page->failed || !buffer_append_text(&page->text, text, page->error);
    page->column += text.length;
}

static void end_line(struct page *page)
{
    put(page, TEXT("\n"));
    page->column = 0;
}

static void move_to(struct page *page, size_t column)
{
    while (page->column < column)
        put(page, TEXT(" "));
}

/* A line of the shell breaks only before an option or a bracket, and so never inside quotes. */
static size_t word_length(const char *text, bool shell)
{
    size_t length = strcspn(text, " ");
    while (shell && text[length] && text[length + 1] != '-' && text[length + 1] != '[')
        length += 1 + strcspn(text + length + 1, " ");
    return length;
}

/* Fills the rest of this line, and then lines that start at `indent`. Ends the last of them. */
static void wrap(struct page *page, const char *text, size_t indent, bool shell)
{
    struct text continuation = shell ? TEXT(" \\") : TEXT("");
    for (bool first = true; *text; first = false) {
        struct text word = {text, word_length(text, shell)};
        text += word.length + (text[word.length] == ' ');
        if (!first && page->column + 1 + word.length + (*text ? continuation.length : 0) > page->width) {
            put(page, continuation);
            end_line(page);
            move_to(page, indent);
        } else if (!first) {
            put(page, TEXT(" "));
        }
        put(page, word);
    }
    end_line(page);
}

static void put_paragraph(struct page *page, const char *text, size_t indent)
{
    move_to(page, indent);
    wrap(page, text, indent, false);
}

static void put_heading(struct page *page, const char *title)
{
    end_line(page);
    put(page, text_of(title));
    put(page, TEXT(":"));
    end_line(page);
}

/* Explains the term that the line holds so far: beside it if there is room, else below. */
static void put_meaning(struct page *page, const char *meaning, size_t indent)
{
    if (indent > page->width * 2 / 5)
        indent = 8;
    if (page->column + 2 > indent)
        end_line(page);
    put_paragraph(page, meaning, indent);
}

static void put_example(struct page *page, const struct example *example)
{
    put(page, TEXT("  # "));
    wrap(page, example->purpose, 4, false);
    move_to(page, 2);
    wrap(page, example->line, 6, true);
}

static void put_option(struct page *page, enum option option)
{
    const struct option_definition *definition = option_definition(option);
    move_to(page, 2);
    if (definition->letter)
        put(page, (struct text){(char[]){'-', definition->letter, ',', ' '}, 4});
    put(page, text_of(option_name(option).text));
    if (definition->kind != KIND_SWITCH) {
        put(page, TEXT(" "));
        put(page, text_of(definition->choices ? option_choices(option, "|").text : definition->value));
    }
    put_meaning(page, definition->help, OPTION_INDENT);
}

static void put_twin_note(struct page *page, enum option option)
{
    char note[sizeof(struct phrase) + 80];
    snprintf(note, sizeof note, "These are for the records. For the table, put table- before the name: %s.",
             option_name(option_on(SIDE_TABLE, option)).text);
    put_paragraph(page, note, 2);
}

static void put_group(struct page *page, enum option_group group, enum taker taker)
{
    bool started = false;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        enum option twin = option_on(SIDE_TABLE, option);
        bool taken = option_taken_by(option, taker), twin_taken = option_taken_by(twin, taker);
        if (option_definition(option)->group != group || !(taken || twin_taken))
            continue;
        if (!started) {
            put_heading(page, option_group_title(group));
            if (group_notes[group])
                put_paragraph(page, group_notes[group], 2);
            if (taken && twin_taken)
                put_twin_note(page, option);
            started = true;
        }
        put_option(page, taken ? option : twin);
    }
}

static bool page_print(struct page *page, int descriptor)
{
    if (!page->failed && descriptor == STDERR_FILENO)
        terminal_tell(buffer_text(&page->text));
    else if (!page->failed)
        page->failed = !terminal_print(buffer_text(&page->text), page->error);
    buffer_release(&page->text);
    return !page->failed;
}

static void put_commands(struct page *page, const struct command *const *commands)
{
    put_heading(page, "Commands");
    for (size_t i = 0; commands[i]; i++) {
        move_to(page, 2);
        put(page, text_of(command_word(commands[i])));
        put_meaning(page, commands[i]->summary, COMMAND_INDENT);
    }
    end_line(page);
}

static void put_introduction(struct page *page, const struct command *command)
{
    put_paragraph(page, command->summary, 0);
    put_heading(page, "Examples");
    for (const struct example *example = command->examples; example->line; example++)
        put_example(page, example);
}

bool help_print_overview(const struct command *const *commands, bool after_mistake, struct error *error)
{
    int descriptor = after_mistake ? STDERR_FILENO : STDOUT_FILENO;
    struct page page = page_open(descriptor, error);
    put_paragraph(&page, "keyway adds columns from a reference table to every record of a stream.", 0);
    put_heading(&page, "Examples");
    for (size_t i = 0; commands[i]; i++)
        put_example(&page, commands[i]->examples);
    put_commands(&page, commands);
    put_paragraph(
        &page, "`keyway help COMMAND` gives more examples and every option; `keyway --version`, the version.",
        0);
    put_paragraph(&page, "Exit status: 0 done, 1 failed, 2 wrong usage, 3 `get` found nothing.", 0);
    return page_print(&page, descriptor);
}

bool help_print_group(const struct command *group, bool after_mistake, struct error *error)
{
    int descriptor = after_mistake ? STDERR_FILENO : STDOUT_FILENO;
    struct page page = page_open(descriptor, error);
    put_introduction(&page, group);
    put_commands(&page, group->subcommands);
    put_paragraph(&page, group->description, 0);
    char note[128];
    snprintf(note, sizeof note, "`keyway help %s COMMAND` gives a command's options.", group->name);
    put_paragraph(&page, note, 0);
    return page_print(&page, descriptor);
}

bool help_print_command(const struct command *command, struct error *error)
{
    struct page page = page_open(STDOUT_FILENO, error);
    put_introduction(&page, command);
    put_heading(&page, "Usage");
    put(&page, TEXT("  keyway "));
    put(&page, text_of(command->name));
    put(&page, TEXT(" "));
    wrap(&page, command->usage, 6, true);
    end_line(&page);
    put_paragraph(&page, command->description, 2);
    for (enum option_group group = 0; group < GROUP_COUNT; group++)
        put_group(&page, group, command->taker);
    return page_print(&page, STDOUT_FILENO);
}
