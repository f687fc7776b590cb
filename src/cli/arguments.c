#include "cli/arguments.h"

struct parser {
    const struct command *command;
    struct options *options;
    char *const *next;
};

bool arguments_ask_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static struct text name_in(const char *word)
{
    return (struct text){word, strcspn(word, "=")};
}

static bool names_an_option(const char *word)
{
    enum option option;
    if (word[0] != '-' || !word[1])
        return false;
    if (arguments_ask_for_help(word))
        return true;
    return word[1] == '-' ? option_find(name_in(word + 2), &option)
                          : !word[2] && option_find_letter(word[1], &option);
}

static bool fail_unknown(const struct parser *parser, const char *word, struct error *error)
{
    const char *name = word + strspn(word, "-");
    fail_usage(error, "unknown option %s", quoted(name_in(word)).text);
    if (parser->command->takes_keys && name == word + 1)
        return error_hint(error, "a key that starts with '-' goes last, after '--'");
    if (name_in(name).length < 2)
        return error_hint(error, "`keyway help %s` lists the options", parser->command->name);
    return option_hint_nearest(name_in(name), parser->command->taker, error);
}

/* `value` is what was joined to the option's name, or NULL. */
static bool set_option(struct parser *parser, enum option option, const char *value, struct error *error)
{
    if (!option_taken_by(option, parser->command->taker)) {
        fail_usage(error, "%s is not an option of `keyway %s`", option_name(option).text,
                   parser->command->name);
        if (option_taken_by(option_on(SIDE_TABLE, option), parser->command->taker))
            return error_hint(error, "for the table, use %s",
                              option_name(option_on(SIDE_TABLE, option)).text);
        return error_hint(error, "`keyway help %s` lists its options", parser->command->name);
    }
    if (!value && option_definition(option)->kind != KIND_SWITCH && *parser->next) {
        value = *parser->next++;
        if (names_an_option(value)) {
            struct phrase name = option_name(option), follower = quoted(text_of(value));
            fail_usage(error, "%s needs a value, but the option %s follows it", name.text, follower.text);
            return error_hint(error, "if that is the value, write %s=%s", name.text, follower.text);
        }
    }
    return options_set(parser->options, option, value, error);
}

/* --name, --name=value */
static bool read_long(struct parser *parser, const char *word, struct error *error)
{
    enum option option;
    if (!option_find(name_in(word + 2), &option))
        return fail_unknown(parser, word, error);
    const char *equals = strchr(word, '=');
    return set_option(parser, option, equals ? equals + 1 : NULL, error);
}

/* -q, -o FILE, -oFILE, -o=FILE, -qo FILE */
static bool read_short(struct parser *parser, const char *word, struct error *error)
{
    /* Read letter by letter, `-on sku` would write a file called "n". */
    enum option option;
    if (option_find(name_in(word + 1), &option)) {
        fail_usage(error, "%s needs two dashes", quoted(name_in(word)).text);
        return error_hint(error, "write %s", option_name(option).text);
    }
    for (const char *letter = word + 1; *letter; letter++) {
        if (!option_find_letter(*letter, &option))
            return fail_unknown(parser, word, error);
        if (letter[1] && option_definition(option)->kind != KIND_SWITCH)
            return set_option(parser, option, letter + (letter[1] == '=' ? 2 : 1), error);
        if (!set_option(parser, option, NULL, error))
            return false;
    }
    return true;
}

static bool is_plain(const struct command *command, const char *word)
{
    if (word[0] != '-' || !word[1])
        return true;
    return command->takes_keys && is_digit(word[word[1] == '.' ? 2 : 1]);
}

bool arguments_read(struct arguments *arguments, const struct command *command, char *const *words,
                    struct error *error)
{
    struct parser parser = {command, &arguments->options, words};
    bool read = true, only_plain = false;
    while (read && *parser.next && !arguments->help) {
        const char *word = *parser.next++;
        if (only_plain || is_plain(command, word))
            read = buffer_append(&arguments->plain, &word, sizeof word, error);
        else if (strcmp(word, "--") == 0)
            only_plain = true;
        else if (arguments_ask_for_help(word))
            arguments->help = true;
        else
            read = (word[1] == '-' ? read_long : read_short)(&parser, word, error);
    }
    return read;
}

void arguments_release(struct arguments *arguments)
{
    options_release(&arguments->options);
    buffer_release(&arguments->plain);
}
