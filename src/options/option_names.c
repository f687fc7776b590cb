/* From an option to its name, and back. */
#include "options/option_table.h"

#include "base/nearest.h"

#include <stdio.h>

#define TWIN_PREFIX "table-"

struct phrase option_name(enum option option)
{
    struct phrase name;
    snprintf(name.text, sizeof name.text, "--%s%s", option >= OPTION_OF_TABLE ? TWIN_PREFIX : "",
             option_definition(option)->name);
    return name;
}

bool option_taken_by(enum option option, enum taker taker)
{
    const struct option_definition *definition = option_definition(option);
    return (option >= OPTION_OF_TABLE ? definition->twin_takers : definition->takers) & taker;
}

bool option_find(struct text name, enum option *option)
{
    enum side side = text_starts_with(name, TEXT(TWIN_PREFIX)) ? SIDE_TABLE : SIDE_INPUT;
    if (side == SIDE_TABLE)
        name = text_after(name, strlen(TWIN_PREFIX));
    for (enum option each = 0; each < OPTION_COUNT; each++) {
        const struct option_definition *definition = option_definition(each);
        if (text_equal(name, text_of(definition->name))) {
            *option = option_on(side, each);
            return side == SIDE_INPUT || definition->twin_takers;
        }
    }
    return false;
}

bool option_find_letter(char letter, enum option *option)
{
    for (*option = 0; *option < OPTION_COUNT; ++*option) {
        if (letter && option_definition(*option)->letter == letter)
            return true;
    }
    return false;
}

bool option_hint_nearest(struct text name, enum taker taker, struct error *error)
{
    static const struct {
        const char *theirs;
        enum option ours;
    } synonyms[] = {
        {"sep", OPTION_DELIMITER}, {"separator", OPTION_DELIMITER}, {"key", OPTION_ON},
        {"by", OPTION_ON},         {"select", OPTION_ADD},          {"filter", OPTION_WHERE},
        {"how", OPTION_MISSING},   {"tolerance", OPTION_WITHIN},    {"charset", OPTION_ENCODING},
        {"na", OPTION_NULL},
    };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (text_equal(name, text_of(synonyms[i].theirs)) && option_taken_by(synonyms[i].ours, taker))
            return error_hint(error, "did you mean '%s'?", option_name(synonyms[i].ours).text);
    }
    struct phrase wanted, names[2][OPTION_COUNT];
    snprintf(wanted.text, sizeof wanted.text, "--%.*s", (int)MIN(name.length, 200), name.data);
    struct nearest nearest = {.wanted = text_of(wanted.text)};
    for (enum side side = SIDE_INPUT; side <= SIDE_TABLE; side++) {
        for (enum option each = 0; each < OPTION_COUNT; each++) {
            if (!option_taken_by(option_on(side, each), taker))
                continue;
            names[side][each] = option_name(option_on(side, each));
            nearest_offer(&nearest, text_of(names[side][each].text));
        }
    }
    return nearest_hint(&nearest, error);
}

struct phrase option_choices(enum option option, const char *joint)
{
    struct phrase list = {""};
    for (const struct choice *choice = option_definition(option)->choices; choice->name; choice++) {
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? joint : "", choice->name);
    }
    return list;
}
