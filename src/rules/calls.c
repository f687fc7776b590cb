/* Compiles the calls of functions. Those that name a file or a lookup are tied to it here, once. */
#include "base/nearest.h"
#include "lookup/demand/demand.h"
#include "rules/compiler.h"
#include "rules/file.h"
#include "rules/functions.h"

// NOLINTBEGIN(misc-no-recursion): compiler_descend limits the depth

struct call {
    struct instruction instruction;
    bool takes_prefix;
    uint32_t holders[MOST_ARGUMENTS];
    struct token tokens[MOST_ARGUMENTS]; /* each argument's, if it is only one; else of TOKEN_END */
};

static bool is_literal(const struct token *token)
{
    return token->kind >= TOKEN_WORD && token->kind <= TOKEN_BYTES;
}

static bool check_literal(struct compiler *compiler, const struct token *token, const char *what)
{
    if (is_literal(token))
        return true;
    fail_usage(compiler->error, "%s must be written out, since it is needed before the first record", what);
    error_hint(compiler->error, "to choose among several, give each its own call under IF");
    return compiler_place(compiler, token->place);
}

static bool read_count(struct compiler *compiler, const struct token *token, uint32_t *count)
{
    struct decimal number;
    if (arithmetic_read(token->text, &number) == READ_OK && !number.exponent && number.coefficient > 0 &&
        number.coefficient <= RECORD_LIMIT / 2) {
        *count = (uint32_t)number.coefficient;
        return true;
    }
    fail_usage(compiler->error, "expected a whole number from 1 to %s, not %s",
               counted(RECORD_LIMIT / 2).text, quoted(token->text).text);
    return compiler_place(compiler, token->place);
}

/* The two arguments after the key: a start and a length, or a field and a delimiter. */
static bool read_key_place(struct compiler *compiler, const struct token *tokens, struct key_place *place)
{
    if (!check_literal(compiler, &tokens[0], "the key's place") ||
        !check_literal(compiler, &tokens[1], "the key's place") ||
        !read_count(compiler, &tokens[0], &place->start))
        return false;
    struct text second = tokens[1].text;
    if (tokens[1].kind != TOKEN_BYTES && is_digit(*second.data))
        return read_count(compiler, &tokens[1], &place->length);
    place->delimiter = second;
    place->delimiter_is_binary = tokens[1].kind == TOKEN_BYTES;
    if (second.length && characters_count(second) <= 1)
        return true;
    fail_usage(compiler->error, "%s is neither a length nor one character", quoted(second).text);
    error_hint(compiler->error, "a tab is X'09'");
    return compiler_place(compiler, tokens[1].place);
}

static struct file *tie_file(struct compiler *compiler, struct call *call)
{
    const struct token *name = &call->tokens[0];
    if (!check_literal(compiler, name, "the source"))
        return NULL;
    if (file_find(compiler->program, name->text, name->place, &call->instruction.target, compiler->error))
        return program_file(compiler->program, call->instruction.target);
    compiler_place(compiler, name->place);
    return NULL;
}

static bool plan_fetch(struct compiler *compiler, struct call *call, bool is_call)
{
    struct buffer *fetches = &compiler->program->fetches;
    struct fetch fetch = {is_call, call->instruction.target,
                          is_call ? call->instruction.argument_count - 1 : 1};
    for (size_t i = 0; i < fetch.key_count; i++) {
        const struct token *key = &call->tokens[1 + i];
        if (compiler->section != SECTION_DOCUMENT ||
            (key->kind != TOKEN_VARIABLE && key->kind != TOKEN_BRACED))
            return true;
        if (!compiler_variable(compiler, key, &fetch.variables[i]))
            return false;
    }
    size_t number = 0, count = BUFFER_COUNT(fetches, struct fetch);
    while (number < count && memcmp(BUFFER_ITEMS(fetches, struct fetch) + number, &fetch, sizeof fetch) != 0)
        number++;
    call->instruction.fetch = 1 + (uint32_t)number;
    return number < count || buffer_append(fetches, &fetch, sizeof fetch, compiler->error);
}

static bool tie_search(struct compiler *compiler, struct call *call)
{
    struct instruction *instruction = &call->instruction;
    const struct token *sorted = &call->tokens[4];
    struct file *file = tie_file(compiler, call);
    struct key_place place = {.delimiter = TEXT("")};
    if (!file)
        return false;
    if (instruction->argument_count == 3) {
        fail_usage(compiler->error, "the key's start is given without its length");
        return compiler_place(compiler, call->tokens[2].place);
    }
    if (instruction->argument_count == 5 && is_literal(sorted) && !text_is_word(sorted->text, "Y") &&
        !text_is_word(sorted->text, "N")) {
        fail_usage(compiler->error, "expected Y or N, not %s", quoted(sorted->text).text);
        return compiler_place(compiler, sorted->place);
    }
    if (instruction->argument_count > 2 && !read_key_place(compiler, call->tokens + 2, &place))
        return false;
    bool agrees;
    if (!file_set_key(compiler->program, file, place, &agrees, compiler->error))
        return compiler_place(compiler, instruction->place);
    instruction->mode = !agrees ? SEARCH_REFUSED : call->takes_prefix ? SEARCH_PREFIX : SEARCH_EXACT;
    file->is_ordered |= instruction->mode == SEARCH_PREFIX;
    return compiler_note_assigned(compiler, HOLDER_RM) && compiler_note_assigned(compiler, HOLDER_RV) &&
           plan_fetch(compiler, call, false);
}

static bool tie_prefix_search(struct compiler *compiler, struct call *call)
{
    call->takes_prefix = true;
    return tie_search(compiler, call);
}

static bool tie_update(struct compiler *compiler, struct call *call)
{
    struct file *file = tie_file(compiler, call);
    if (!file)
        return false;
    file->is_updated = compiler->program->updates = true;
    if (file->origin.kind == ORIGIN_FILE)
        return true;
    fail_usage(compiler->error, "UPDATE rewrites a file, and %s is none", quoted(call->tokens[0].text).text);
    return compiler_place(compiler, call->tokens[0].place);
}

static bool find_lookup(const struct rules_host *host, struct text name, uint32_t *number,
                        struct error *error)
{
    struct nearest nearest = {.wanted = name};
    for (*number = 0; *number < host->lookup_count; ++*number) {
        if (text_equal(text_of(host->lookups[*number].name), name))
            return true;
        nearest_offer(&nearest, text_of(host->lookups[*number].name));
    }
    fail_usage(error, "no lookup is named %s", quoted(name).text);
    nearest_hint(&nearest, error);
    return error_hint_further(error, "CALL asks one of a job's lookups, under `keyway run`");
}

static bool check_callable(const struct rules_lookup *named, size_t keys, struct error *error)
{
    const struct plan *plan = named->lookup->plan;
    struct phrase name = quoted(text_of(named->name));
    if (keys != plan->condition_count)
        return fail_usage(error, "the lookup %s takes %zu key%s, not %zu", name.text, plan->condition_count,
                          plural(plan->condition_count), keys);
    if (plan->multiple == MULTIPLE_ALL || plan_is_dynamic(plan) || demand_is_wanted(plan->options)) {
        fail_usage(error, "CALL gives one row of a table that is loaded once, and the lookup %s does not",
                   name.text);
        return error_hint(error,
                          "make it a step, or leave out multiple: all, dynamic, and cache: demand or none");
    }
    return true;
}

static bool tie_callee(struct compiler *compiler, struct call *call)
{
    struct program *program = compiler->program;
    struct instruction *instruction = &call->instruction;
    struct error *error = compiler->error;
    if (!check_literal(compiler, &call->tokens[0], "the lookup's name"))
        return false;
    if (!find_lookup(&program->host, call->tokens[0].text, &instruction->target, error))
        return compiler_place(compiler, call->tokens[0].place);
    const struct rules_lookup *named = &program->host.lookups[instruction->target];
    const struct lookup *lookup = named->lookup;
    if (!lookup)
        return true;
    if (!check_callable(named, instruction->argument_count - 1, error))
        return compiler_place(compiler, call->tokens[0].place);

    struct callee *callee = &program->callees[instruction->target];
    if (!callee->variables &&
        !(callee->variables = arena_array(&program->arena, lookup->added_count, sizeof(uint32_t), error)))
        return false;
    for (size_t i = 0; i < lookup->added_count; i++) {
        struct text column = lookup->added[i].column.name;
        const char *name =
            arena_print(&program->arena, error, "%s.%.*s", named->name, (int)column.length, column.data);
        if (!name ||
            !compiler_variable(compiler, &(struct token){TOKEN_BRACED, text_of(name)},
                               &callee->variables[i]) ||
            !compiler_note_assigned(compiler, callee->variables[i]))
            return false;
    }
    return plan_fetch(compiler, call, true);
}

static const struct function {
    const char *name;
    const char *usage;
    unsigned least, most;
    function_runner *run;
    bool sets_code; /* %%RC */
    bool (*tie)(struct compiler *compiler, struct call *call);
} functions[] = {
    {"LOOKUP", "source, key, start or field, length or delimiter [, Y|N]", 4, 5, function_lookup, true,
     tie_search},
    {"LOOKUPV", "source, key [, start, length]", 2, 4, function_lookup, true, tie_prefix_search},
    {"UPDATE", "source, record", 2, 2, function_update, true, tie_update},
    {"CALL", "name, key...", 2, MOST_ARGUMENTS, function_call, true, tie_callee},
    {"SUBSTR", "text [, start, length, pad]", 1, 4, function_substr, true},
    {"RPUT", "record, value [, type, start, n]", 2, 5, function_rput},
    {"RGET", "record [, type, start, n]", 1, 4, function_rget},
    {"MESSAGE", "number, I|W|S, text", 3, 3, function_message},
    {"LENGTH", "text", 1, 1, function_length},
    {"POS", "wanted, text [, start]", 2, 3, function_pos},
    {"STRIP", "text [, B|L|T, character]", 1, 3, function_strip},
    {"UPPER", "text", 1, 1, function_upper},
    {"LOWER", "text", 1, 1, function_lower},
    {"ROUND", "number [, places]", 1, 2, function_round},
};

static const struct function *find_function(struct compiler *compiler)
{
    struct nearest nearest = {.wanted = compiler->token.text};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (token_is(&compiler->token, functions[i].name))
            return &functions[i];
        nearest_offer(&nearest, text_of(functions[i].name));
    }
    fail_usage(compiler->error, "unknown function %s", quoted(nearest.wanted).text);
    nearest_hint(&nearest, compiler->error);
    compiler_place(compiler, compiler->token.place);
    return NULL;
}

/* argument = [expression] */
static bool parse_argument(struct compiler *compiler, struct token *only, uint32_t *holder)
{
    struct token after;
    *only = (struct token){TOKEN_END, TEXT(""), compiler->token.place};
    *holder = NO_ARGUMENT;
    if (token_is(&compiler->token, ",") || token_is(&compiler->token, ")"))
        return true;
    if (!compiler_peek(compiler, &after))
        return false;
    if (token_is(&after, ",") || token_is(&after, ")"))
        *only = compiler->token;
    return parse_expression(compiler, holder);
}

static bool parse_arguments(struct compiler *compiler, const struct function *function, struct call *call)
{
    uint32_t *count = &call->instruction.argument_count;
    bool is_complete = true;
    do {
        if (!compiler_advance(compiler) ||
            !parse_argument(compiler, &call->tokens[*count], &call->holders[*count]))
            return false;
        is_complete &= call->holders[*count] != NO_ARGUMENT || (*count >= function->least && !function->tie);
    } while (++*count < function->most && token_is(&compiler->token, ","));
    if (is_complete && *count >= function->least && !token_is(&compiler->token, ","))
        return compiler_expect(compiler, ")");
    if (!token_is(&compiler->token, ",") && !token_is(&compiler->token, ")"))
        return compiler_unexpected(compiler, "','");
    fail_usage(compiler->error, "%s has too %s arguments", function->name,
               token_is(&compiler->token, ",") ? "many" : "few");
    error_hint(compiler->error, "it is %s(%s)", function->name, function->usage);
    return compiler_place(compiler, call->instruction.place);
}

static bool emit_call(struct compiler *compiler, struct call *call, uint32_t *holder)
{
    struct instruction *instruction = &call->instruction;
    size_t size = instruction->argument_count * sizeof *call->holders;
    uint32_t *arguments = arena_take(&compiler->program->arena, size, compiler->error);
    if (!arguments)
        return false;
    instruction->arguments = memcpy(arguments, call->holders, size);
    return compiler_compute(compiler, *instruction, holder);
}

/* call = word "(" argument { "," argument } ")" */
bool parse_call(struct compiler *compiler, uint32_t *holder)
{
    const struct function *function = find_function(compiler);
    struct call *call = function ? memory_allocate(1, sizeof *call, compiler->error) : NULL;
    if (!call)
        return false;
    call->instruction =
        (struct instruction){OPERATION_FUNCTION, .place = compiler->token.place, .run = function->run};
    bool ok = compiler_advance(compiler) && parse_arguments(compiler, function, call) &&
              (!function->tie || function->tie(compiler, call)) &&
              (!function->sets_code || compiler_note_assigned(compiler, HOLDER_RC)) &&
              emit_call(compiler, call, holder);
    memory_free(call);
    return ok;
}

// NOLINTEND(misc-no-recursion)
