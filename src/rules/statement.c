/* Each of these starts at the first token of its rule, and compiles what the rule matches. */
#include "base/nearest.h"
#include "rules/compiler.h"
#include "rules/file.h"

// NOLINTBEGIN(misc-no-recursion): compiler_descend limits the depth

/* The branches of an IF or a SELECT. A variable is certain after them if each one assigns it. */
struct branches {
    const char *word;
    uint32_t place;
    uint32_t ends; /* a chain */
    size_t certain;
    struct buffer common; /* uint32_t */
    bool has_any, has_else;
};

static bool parse_block(struct compiler *compiler);

static bool refuse_unclosed(struct compiler *compiler, const char *word, uint32_t place, const char *closing)
{
    compiler_unexpected(compiler, closing);
    return error_hint(compiler->error, "it must close the %s at %s", word,
                      script_locate(&compiler->program->script, place).text);
}

static bool parse_branch(struct compiler *compiler, struct branches *branches)
{
    size_t before = compiler->certain.length, kept = 0;
    if (!parse_block(compiler))
        return false;
    if (!branches->has_any &&
        !buffer_append_text(&branches->common, text_after(buffer_text(&compiler->certain), before),
                            compiler->error))
        return false;
    branches->has_any = true;
    uint32_t *common = BUFFER_ITEMS(&branches->common, uint32_t);
    for (size_t i = 0; i < BUFFER_COUNT(&branches->common, uint32_t); i++) {
        if (program_variable(compiler->program, common[i])->is_certain)
            common[kept++] = common[i];
    }
    branches->common.length = kept * sizeof *common;
    compiler_forget(compiler, branches->certain);
    return branches->has_else ||
           compiler_jump(compiler, (struct instruction){OPERATION_JUMP}, &branches->ends);
}

/* ending = ENDIF | END IF | ENDSELECT | END SELECT */
static bool parse_ending(struct compiler *compiler, struct branches *branches, const char *joined,
                         const char *usual)
{
    struct token after = {TOKEN_END};
    if (token_is(&compiler->token, "END") && !compiler_peek(compiler, &after))
        return false;
    if (token_is(&after, branches->word))
        compiler->token = after;
    else if (!token_is(&compiler->token, joined))
        return refuse_unclosed(compiler, branches->word, branches->place, usual);
    compiler_land(compiler, branches->ends);
    for (size_t i = 0; branches->has_else && i < BUFFER_COUNT(&branches->common, uint32_t); i++) {
        if (!compiler_note_assigned(compiler, BUFFER_ITEMS(&branches->common, uint32_t)[i]))
            return false;
    }
    return compiler_advance(compiler);
}

/* Jumps if the expression's truth is `truth`. */
static bool parse_condition(struct compiler *compiler, bool truth, uint32_t *chain)
{
    struct instruction jump = {OPERATION_JUMP_IF, truth, .place = compiler->token.place};
    return parse_expression(compiler, &jump.left) && compiler_jump(compiler, jump, chain);
}

/* if = IF expression [THEN] block { ELSEIF expression [THEN] block } [ ELSE block ] ending */
static bool parse_if(struct compiler *compiler)
{
    struct branches branches = {"IF", compiler->token.place, NO_JUMP};
    bool ok;
    do {
        uint32_t otherwise = NO_JUMP;
        ok = compiler_advance(compiler) && parse_condition(compiler, false, &otherwise);
        branches.certain = branches.has_any ? branches.certain : compiler->certain.length;
        ok = ok && (!token_is(&compiler->token, "THEN") || compiler_advance(compiler)) &&
             parse_branch(compiler, &branches);
        if (ok)
            compiler_land(compiler, otherwise);
    } while (ok && token_is(&compiler->token, "ELSEIF"));
    if (ok && (branches.has_else = token_is(&compiler->token, "ELSE")))
        ok = compiler_advance(compiler) && parse_branch(compiler, &branches);
    ok = ok && parse_ending(compiler, &branches, "ENDIF", "ENDIF");
    buffer_release(&branches.common);
    return ok;
}

static bool jump_on(struct compiler *compiler, struct instruction test, bool truth, uint32_t *chain)
{
    struct instruction jump = {OPERATION_JUMP_IF, truth};
    return compiler_compute(compiler, test, &jump.left) && compiler_jump(compiler, jump, chain);
}

/* choice = [IS] comparison operand | operand [ TO operand ] */
static bool parse_choice(struct compiler *compiler, uint32_t subject, uint32_t *chosen)
{
    struct token after = {TOKEN_END};
    struct instruction test;
    if (token_is(&compiler->token, "IS") && !compiler_peek(compiler, &after))
        return false;
    if (token_compares(&after, &test))
        compiler->token = after;
    bool is_stated = token_compares(&compiler->token, &test);
    if (!is_stated)
        test = (struct instruction){OPERATION_COMPARE, ORDER_EQUAL, .place = compiler->token.place};
    test.left = subject;
    if ((is_stated && !compiler_advance(compiler)) || !parse_operand(compiler, &test.right))
        return false;
    uint32_t below = NO_JUMP;
    if (!is_stated && token_is(&compiler->token, "TO")) {
        test.mode = ORDER_LESS;
        if (!jump_on(compiler, test, true, &below) || !compiler_advance(compiler) ||
            !parse_operand(compiler, &test.right))
            return false;
        test.mode = ORDER_LESS | ORDER_EQUAL;
    }
    if (!jump_on(compiler, test, true, chosen))
        return false;
    compiler_land(compiler, below);
    return true;
}

/* case = CASE ( ELSE | choice { "," choice } ) block */
static bool parse_case(struct compiler *compiler, uint32_t subject, struct branches *branches)
{
    uint32_t chosen = NO_JUMP, otherwise = NO_JUMP;
    if (!compiler_advance(compiler))
        return false;
    if ((branches->has_else = token_is(&compiler->token, "ELSE")))
        return compiler_advance(compiler) && parse_branch(compiler, branches);
    for (bool more = true; more;) {
        if (!parse_choice(compiler, subject, &chosen) ||
            ((more = token_is(&compiler->token, ",")) && !compiler_advance(compiler)))
            return false;
        compiler_forget(compiler, branches->certain);
    }
    if (!compiler_jump(compiler, (struct instruction){OPERATION_JUMP}, &otherwise))
        return false;
    compiler_land(compiler, chosen);
    if (!parse_branch(compiler, branches))
        return false;
    compiler_land(compiler, otherwise);
    return true;
}

/* select = SELECT CASE expression { case } ending */
static bool parse_select(struct compiler *compiler)
{
    struct branches branches = {"SELECT", compiler->token.place, NO_JUMP};
    uint32_t subject = 0;
    bool ok = compiler_advance(compiler) && compiler_expect(compiler, "CASE") &&
              parse_expression(compiler, &subject);
    branches.certain = compiler->certain.length;
    while (ok && !branches.has_else && token_is(&compiler->token, "CASE"))
        ok = parse_case(compiler, subject, &branches);
    ok = ok && parse_ending(compiler, &branches, "ENDSELECT", "END SELECT");
    buffer_release(&branches.common);
    return ok;
}

/* Leaves the code at the place where the next round begins. */
static bool parse_body(struct compiler *compiler, struct loop *loop, const struct token *opening,
                       const char *closing)
{
    struct loop *outer = compiler->loop;
    size_t certain = compiler->certain.length;
    compiler->loop = loop;
    bool ok = parse_block(compiler);
    compiler->loop = outer;
    if (!ok)
        return false;
    if (!token_is(&compiler->token, closing))
        return refuse_unclosed(compiler, token_is(opening, "DO") ? "DO" : "FOR", opening->place, closing);
    compiler_forget(compiler, certain);
    compiler_land(compiler, loop->iterations);
    return compiler_advance(compiler);
}

static bool close_loop(struct compiler *compiler, const struct loop *loop, uint32_t top, uint32_t place)
{
    if (!compiler_emit(compiler, (struct instruction){OPERATION_REPEAT, .target = top, .place = place}))
        return false;
    compiler_land(compiler, loop->exits);
    return true;
}

/* assignment = variable "=" expression */
static bool parse_assignment(struct compiler *compiler, uint32_t *holder)
{
    struct instruction move = {OPERATION_MOVE, .place = compiler->token.place};
    uint32_t variable;
    if (compiler->token.kind != TOKEN_VARIABLE && compiler->token.kind != TOKEN_BRACED)
        return compiler_unexpected(compiler, "a variable");
    if (!compiler_variable(compiler, &compiler->token, &variable) || !compiler_advance(compiler) ||
        !compiler_expect(compiler, "=") || !parse_expression(compiler, &move.left))
        return false;
    *holder = move.result = program_variable(compiler->program, variable)->holder;
    return compiler_emit(compiler, move) && compiler_note_assigned(compiler, variable);
}

/* After NEXT, the counter's name belongs to the loop unless it starts an assignment. */
static bool skip_counter(struct compiler *compiler, struct text name)
{
    struct token after;
    if (compiler->token.kind != TOKEN_VARIABLE || !text_equal(compiler->token.text, name))
        return true;
    return compiler_peek(compiler, &after) && (token_is(&after, "=") || compiler_advance(compiler));
}

/* for = FOR assignment TO expression [ STEP expression ] block NEXT [variable] */
static bool parse_for(struct compiler *compiler)
{
    const struct token opening = compiler->token;
    struct loop loop = {NO_JUMP, NO_JUMP};
    struct instruction beyond = {OPERATION_BEYOND, .place = opening.place};
    if (!compiler_advance(compiler))
        return false;
    const struct text name = compiler->token.text;
    if (!parse_assignment(compiler, &beyond.left) || !compiler_expect(compiler, "TO") ||
        !parse_expression(compiler, &beyond.right) || !compiler_copy(compiler, &beyond.right))
        return false;
    if (token_is(&compiler->token, "STEP")
            ? !compiler_advance(compiler) || !parse_expression(compiler, &beyond.target) ||
                  !compiler_copy(compiler, &beyond.target)
            : !compiler_holder(compiler, datum_of_integer(1), &beyond.target))
        return false;
    const struct instruction step = {OPERATION_ADD,         0, beyond.left, beyond.left, beyond.target,
                                     .place = opening.place};
    uint32_t top = compiler_here(compiler);
    return jump_on(compiler, beyond, true, &loop.exits) && parse_body(compiler, &loop, &opening, "NEXT") &&
           compiler_emit(compiler, step) && close_loop(compiler, &loop, top, opening.place) &&
           skip_counter(compiler, name);
}

/* do = DO ( WHILE | UNTIL ) expression block LOOP */
static bool parse_do(struct compiler *compiler)
{
    const struct token opening = compiler->token;
    struct loop loop = {NO_JUMP, NO_JUMP};
    uint32_t top = compiler_here(compiler);
    if (!compiler_advance(compiler))
        return false;
    bool is_until = token_is(&compiler->token, "UNTIL");
    if (!is_until && !token_is(&compiler->token, "WHILE"))
        return compiler_unexpected(compiler, "WHILE or UNTIL");
    return compiler_advance(compiler) && parse_condition(compiler, is_until, &loop.exits) &&
           parse_body(compiler, &loop, &opening, "LOOP") && close_loop(compiler, &loop, top, opening.place);
}

/* leap = EXIT | ITERATE */
static bool parse_leap(struct compiler *compiler)
{
    struct loop *loop = compiler->loop;
    bool exits = token_is(&compiler->token, "EXIT");
    if (loop)
        return compiler_jump(compiler, (struct instruction){OPERATION_JUMP},
                             exits ? &loop->exits : &loop->iterations) &&
               compiler_advance(compiler);
    fail_usage(compiler->error, "%s is in no loop", exits ? "EXIT" : "ITERATE");
    error_hint(compiler->error, "QUIT ends the rules for this record");
    return compiler_place(compiler, compiler->token.place);
}

/* quit = QUIT */
static bool parse_quit(struct compiler *compiler)
{
    return compiler_stop(compiler) && compiler_advance(compiler);
}

static bool find_route(const struct rules_host *host, struct text name, uint32_t *route, struct error *error)
{
    struct nearest nearest = {.wanted = name};
    for (*route = 0; *route < host->route_count; ++*route) {
        if (text_equal(host->routes[*route], name))
            return true;
        nearest_offer(&nearest, host->routes[*route]);
    }
    fail_usage(error, "no file is given for the route %s", quoted(name).text);
    nearest_hint(&nearest, error);
    return hint_further(error, "give it one with --route NAME=PATH, or under a job's routes");
}

/* tagged = ( <OUTPUT> | <INPUT> | <APPEND> ) ( word | number | string ) */
static bool parse_tagged(struct compiler *compiler)
{
    static const char *const tags[] = {"OUTPUT", "INPUT", "APPEND"};
    struct program *program = compiler->program;
    const struct token tag = compiler->token, *name = &compiler->token;
    struct nearest nearest = {.wanted = tag.text};
    size_t which = 0;
    for (; which < COUNT_OF(tags) && !text_is_word(tag.text, tags[which]); which++)
        nearest_offer(&nearest, text_of(tags[which]));
    if (which == COUNT_OF(tags)) {
        fail_usage(compiler->error, "unknown tag %s", quoted(tag.text).text);
        nearest_hint(&nearest, compiler->error);
        return compiler_place(compiler, tag.place);
    }
    if (compiler->section != SECTION_DOCUMENT) {
        fail_usage(compiler->error, "<%s> needs a record, and only the section DOCUMENT: has one",
                   tags[which]);
        return compiler_place(compiler, tag.place);
    }
    if (!compiler_advance(compiler))
        return false;
    if (name->kind != TOKEN_WORD && name->kind != TOKEN_NUMBER && name->kind != TOKEN_STRING)
        return compiler_unexpected(compiler, "a name");

    struct instruction instruction = {which ? OPERATION_FOLLOW : OPERATION_ROUTE, .place = tag.place};
    if (!which && text_is_word(name->text, "NONE"))
        instruction.operation = OPERATION_DISCARD;
    else if (which ? !insert_find(program, name->text, tag.place, &instruction.target, compiler->error)
                   : !find_route(&program->host, name->text, &instruction.target, compiler->error))
        return compiler_place(compiler, name->place);
    program->routes |= instruction.operation == OPERATION_ROUTE;
    return compiler_emit(compiler, instruction) && compiler_advance(compiler);
}

static const char *const closing_words[] = {"ELSEIF", "ELSE",      "ENDIF", "CASE",
                                            "END",    "ENDSELECT", "NEXT",  "LOOP"};

/* statement = assignment | tagged | if | select | for | do | leap | quit | call */
static bool parse_statement(struct compiler *compiler)
{
    static const struct {
        const char *word;
        bool (*parse)(struct compiler *compiler);
    } statements[] = {{"IF", parse_if},     {"SELECT", parse_select}, {"FOR", parse_for},  {"DO", parse_do},
                      {"EXIT", parse_leap}, {"ITERATE", parse_leap},  {"QUIT", parse_quit}};
    const struct token *token = &compiler->token;
    uint32_t unused;
    if (token->kind == TOKEN_VARIABLE || token->kind == TOKEN_BRACED)
        return parse_assignment(compiler, &unused);
    if (token->kind == TOKEN_TAG)
        return parse_tagged(compiler);
    struct nearest nearest = {.wanted = token->text};
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (token_is(token, statements[i].word))
            return statements[i].parse(compiler);
        nearest_offer(&nearest, text_of(statements[i].word));
    }
    struct token after;
    if (token->kind != TOKEN_WORD || compiler_is_keyword(token))
        return compiler_unexpected(compiler, "a statement");
    if (!compiler_peek(compiler, &after))
        return false;
    if (token_is(&after, "("))
        return parse_call(compiler, &unused);
    compiler_unexpected(compiler, "a statement");
    if (token_is(&after, "="))
        return error_hint(compiler->error, "a variable's name starts with %%%%");
    for (size_t i = 0; i < COUNT_OF(closing_words); i++)
        nearest_offer(&nearest, text_of(closing_words[i]));
    nearest_offer(&nearest, TEXT("THEN"));
    return nearest_hint(&nearest, compiler->error);
}

static bool ends_block(const struct token *token)
{
    bool ends = token->kind == TOKEN_END || token->kind == TOKEN_SECTION;
    for (size_t i = 0; i < COUNT_OF(closing_words); i++)
        ends |= token_is(token, closing_words[i]);
    return ends;
}

/* block = { statement } */
static bool parse_block(struct compiler *compiler)
{
    bool ok = compiler_descend(compiler);
    while (ok && !ends_block(&compiler->token))
        ok = parse_statement(compiler);
    compiler->depth--;
    return ok;
}

/* sections = block { ( START: | DOCUMENT: | FINISH: ) block } */
bool parse_sections(struct compiler *compiler)
{
    uint32_t *entries = compiler->program->entries;
    const struct token *token = &compiler->token;
    while (token->kind != TOKEN_END) {
        bool is_named = token->kind == TOKEN_SECTION;
        compiler->section = !is_named                             ? SECTION_DOCUMENT
                            : text_is_word(token->text, "START")  ? SECTION_START
                            : text_is_word(token->text, "FINISH") ? SECTION_FINISH
                                                                  : SECTION_DOCUMENT;
        if (entries[compiler->section]) {
            fail_usage(compiler->error, "the section %s has begun before", quoted(token->text).text);
            error_hint(compiler->error, "join the two; what comes before any section's name is DOCUMENT:");
            return compiler_place(compiler, token->place);
        }
        entries[compiler->section] = compiler_here(compiler);
        if ((is_named && !compiler_advance(compiler)) || !parse_block(compiler) || !compiler_stop(compiler))
            return false;
        if (token->kind != TOKEN_END && token->kind != TOKEN_SECTION) {
            fail_usage(compiler->error, "%s belongs to nothing that is open here", quoted(token->text).text);
            return compiler_place(compiler, token->place);
        }
        compiler_forget(compiler, 0);
    }
    compiler->section = SECTION_DOCUMENT;
    return entries[SECTION_DOCUMENT] || compiler_stop(compiler);
}

// NOLINTEND(misc-no-recursion)
