#include "job/file/scope.h"

#include "base/nearest.h"

#define REFER(name) "\"$ref\": \"#/definitions/" name "\""
#define EITHER(one, other) "\"anyOf\": [{" one "}, {" other "}]"
#define BY_NAME(shape) "\"type\": \"object\", \"additionalProperties\": {" shape "}"

static const struct scope_key job_keys[] = {
    {"params", BY_NAME(REFER("text")), "The defaults of parameters, each used as ${name}."},
    {"connections", BY_NAME(REFER("text")), "Databases' addresses, by the names that db may give."},
    {"input", EITHER(REFER("texts"), REFER("input")),
     "The records' file or files (default: standard input)."},
    {"tables", BY_NAME(REFER("text")), "Tables written out with their headers, each used as TABLE:name."},
    {"lookups", BY_NAME(REFER("lookup")), "Lookups that rules CALL by name."},
    {"steps", "\"type\": \"array\", \"minItems\": 1, \"items\": {" EITHER(REFER("step"), REFER("rules")) "}",
     "Lookups and rule files, applied in one pass. Each sees the columns added before it."},
    {"output", EITHER(REFER("text"), REFER("output")), "Where records go (default: standard output)."},
    {"routes", BY_NAME(REFER("text")), "The files that rules send records to, by name."},
    {"dd", BY_NAME(EITHER(REFER("text"), REFER("dd"))), "The files that rules call DD:NAME."},
    {0},
};
static const struct scope_key input_keys[] = {{"path", REFER("texts"), "One file, or several alike."}, {0}};
static const struct scope_key output_keys[] = {{"path", REFER("text"), "The file."}, {0}};
static const struct scope_key rules_keys[] = {
    {"rules", REFER("text"), "The rule file."},
    {"name", REFER("text"), "What the summary calls this step."},
    {0},
};
static const struct scope_key dd_keys[] = {
    {"path", REFER("text"), "The file."},
    {"record-length", REFER("text"), "A number of bytes, rdw, or lines (default)."},
    {"encoding", REFER("text"), "As iconv names it (default: UTF-8)."},
    {"key", REFER("text"), "The key's positions, for LOOKUPV: 1-10."},
    {0},
};

const struct scope_definition *scope_definition(enum scope scope)
{
    static const struct scope_definition definitions[SCOPE_COUNT] = {
        [SCOPE_JOB] = {"job", "the job's top level", job_keys},
        [SCOPE_INPUT] = {"input", "`input`", input_keys},
        [SCOPE_OUTPUT] = {"output", "`output`", output_keys},
        [SCOPE_STEP] = {"step", "a lookup step", rules_keys + 1},
        [SCOPE_RULES] = {"rules", "a rules step", rules_keys},
        [SCOPE_LOOKUP] = {"lookup", "a named lookup", rules_keys + 2},
        [SCOPE_DD] = {"dd", "a file of `dd`", dd_keys},
    };
    return &definitions[scope];
}

bool scope_takes(enum scope scope, enum option option)
{
    enum option_group group = option_definition(option)->group;
    bool of_job =
        group == GROUP_RUN || option == OPTION_STORE || option == OPTION_MEMORY || option == OPTION_BAD_ROWS;
    bool of_input = option < OPTION_OF_TABLE && (group == GROUP_READING || group == GROUP_VALUES);
    bool is_free = !of_job && !of_input && option != OPTION_OUTPUT && option != OPTION_TO &&
                   option != OPTION_DD && option != OPTION_ROUTE;
    switch (scope) {
    case SCOPE_JOB:
        return of_job && option < OPTION_OF_TABLE;
    case SCOPE_INPUT:
        return of_input;
    case SCOPE_OUTPUT:
        return option == OPTION_TO || (option >= OPTION_LAYOUT && option <= OPTION_RECORD_LENGTH);
    case SCOPE_STEP:
        return is_free && option_taken_by(option, TAKER_ENRICH);
    case SCOPE_RULES:
        return is_free && option_taken_by(option, TAKER_RULES);
    case SCOPE_LOOKUP:
        return is_free && option_taken_by(option, TAKER_GET);
    default:
        return false;
    }
}

bool scope_has_key(enum scope scope, const char *name)
{
    const struct scope_key *key = scope_definition(scope)->keys;
    while (key->name && strcmp(key->name, name) != 0)
        key++;
    return key->name != NULL;
}

bool scope_next_option(enum scope scope, unsigned *number, enum option *option)
{
    while (*number < 2 * OPTION_COUNT) {
        *option = option_on(*number < OPTION_COUNT ? SIDE_INPUT : SIDE_TABLE, *number % OPTION_COUNT);
        ++*number;
        if (scope_takes(scope, *option))
            return true;
    }
    return false;
}

bool scope_refuse(enum scope scope, const char *name, struct error *error)
{
    fail_usage(error, "%s is not a key of %s", quoted(text_of(name)).text, scope_definition(scope)->title);
    enum option option;
    bool is_option = option_find(text_of(name), &option);
    if (is_option && option < OPTION_OF_TABLE && scope_takes(scope, option_on(SIDE_TABLE, option)))
        return error_hint(error, "for the table write table-%s; the input's goes in `input`", name);
    for (enum scope other = 0; other < SCOPE_DD; other++) {
        if (is_option ? scope_takes(other, option) : other == SCOPE_JOB && scope_has_key(other, name))
            return error_hint(error, "it belongs in %s", scope_definition(other)->title);
    }
    struct phrase names[2 * OPTION_COUNT];
    struct nearest nearest = {.wanted = text_of(name)};
    for (const struct scope_key *key = scope_definition(scope)->keys; key->name; key++)
        nearest_offer(&nearest, text_of(key->name));
    if (scope == SCOPE_STEP)
        nearest_offer(&nearest, TEXT("rules"));
    for (unsigned number = 0; scope_next_option(scope, &number, &option);) {
        names[number - 1] = option_name(option);
        nearest_offer(&nearest, text_of(names[number - 1].text + strlen("--")));
    }
    return nearest_hint(&nearest, error);
}
