/* IF and SELECT. */
#include "rules/compiler.h"

/* The branches of an IF or a SELECT. A variable is certain after them if each one assigns it. */
struct branches {
    const char *word;
    uint32_t place;
    uint32_t ends; /* a chain */
    size_t certain;
    struct buffer common; /* uint32_t */
    bool has_any, has_else;
};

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
        return compiler_unclosed(compiler, branches->word, branches->place, usual);
    compiler_land(compiler, branches->ends);
    for (size_t i = 0; branches->has_else && i < BUFFER_COUNT(&branches->common, uint32_t); i++) {
        if (!compiler_note_assigned(compiler, BUFFER_ITEMS(&branches->common, uint32_t)[i]))
            return false;
    }
    return compiler_advance(compiler);
}

bool parse_condition(struct compiler *compiler, bool truth, uint32_t *chain)
{
    struct instruction jump = {OPERATION_JUMP_IF, truth, .place = compiler->token.place};
    return parse_expression(compiler, &jump.left) && compiler_jump(compiler, jump, chain);
}

/* if = IF expression [THEN] block { ELSEIF expression [THEN] block } [ ELSE block ] ending */
bool parse_if(struct compiler *compiler)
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
        if (!compiler_jump_on(compiler, test, true, &below) || !compiler_advance(compiler) ||
            !parse_operand(compiler, &test.right))
            return false;
        test.mode = ORDER_LESS | ORDER_EQUAL;
    }
    if (!compiler_jump_on(compiler, test, true, chosen))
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
bool parse_select(struct compiler *compiler)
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
