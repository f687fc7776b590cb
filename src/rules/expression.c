/* Each of these compiles what its rule matches, and gives the holder in which the value will be. */
#include "rules/compiler.h"

// NOLINTBEGIN(misc-no-recursion): compiler_descend limits the depth

struct operator_spelling {
    const char *symbol;
    enum operation operation;
    unsigned mode;
};

typedef bool rule_parser(struct compiler *compiler, uint32_t *holder);

/* The list ends at one without a symbol. */
static bool find_operator(const struct operator_spelling *operators, const struct token *token,
                          struct instruction *instruction)
{
    while (operators->symbol && !token_is(token, operators->symbol))
        operators++;
    *instruction =
        (struct instruction){(uint8_t)operators->operation, (uint8_t)operators->mode, .place = token->place};
    return operators->symbol != NULL;
}

static bool parse_chain(struct compiler *compiler, const struct operator_spelling *operators,
                        rule_parser *parse_tighter, uint32_t *holder)
{
    if (!parse_tighter(compiler, holder))
        return false;
    for (struct instruction instruction; find_operator(operators, &compiler->token, &instruction);) {
        instruction.left = *holder;
        if (!compiler_advance(compiler) || !parse_tighter(compiler, &instruction.right) ||
            !compiler_compute(compiler, instruction, holder))
            return false;
    }
    return true;
}

/* It keeps its spelling, so that 007 is still a key of three characters. */
static bool parse_number(struct compiler *compiler, uint32_t *holder)
{
    struct text text = compiler->token.text;
    struct decimal number;
    if (arithmetic_read(text, &number) != READ_OK) {
        fail_usage(compiler->error, "this number has more than %d digits", NUMBER_DIGITS);
        error_hint(compiler->error, "if it is text, put it in quotes");
        return compiler_place(compiler, compiler->token.place);
    }
    struct datum datum = datum_of_number(number);
    datum.data = text.data;
    datum.length = (uint32_t)text.length;
    datum.form |= FORM_TEXT;
    if (text.data[0] == '.' || (text.length > 1 && text.data[0] == '0' && text.data[1] != '.'))
        datum.kind = CELL_TEXT;
    return compiler_holder(compiler, datum, holder) && compiler_advance(compiler);
}

/* What a function sets is copied, since a later call in the same expression would change it. */
static bool parse_variable(struct compiler *compiler, uint32_t *holder)
{
    uint32_t variable;
    if (!compiler_variable(compiler, &compiler->token, &variable))
        return false;
    compiler_note_read(compiler, variable);
    *holder = program_variable(compiler->program, variable)->holder;
    bool is_volatile =
        variable < HOLDER_RECORD || (compiler->program->host.lookup_count &&
                                     memchr(compiler->token.text.data, '.', compiler->token.text.length));
    return (!is_volatile || compiler_copy(compiler, holder)) && compiler_advance(compiler);
}

/* primary = number | string | bytes | variable | call | word | "(" expression ")" */
static bool parse_primary(struct compiler *compiler, uint32_t *holder)
{
    const struct token *token = &compiler->token;
    struct token after = {TOKEN_END};
    if (token->kind == TOKEN_NUMBER)
        return parse_number(compiler, holder);
    if (token->kind == TOKEN_VARIABLE || token->kind == TOKEN_BRACED)
        return parse_variable(compiler, holder);
    if (token_is(token, "("))
        return compiler_advance(compiler) && parse_expression(compiler, holder) &&
               compiler_expect(compiler, ")");
    if (token->kind != TOKEN_STRING && token->kind != TOKEN_BYTES &&
        (token->kind != TOKEN_WORD || compiler_is_keyword(token)))
        return compiler_unexpected(compiler, "a value");
    if (token->kind == TOKEN_WORD && !compiler_peek(compiler, &after))
        return false;
    if (token_is(&after, "("))
        return parse_call(compiler, holder);
    return compiler_holder(compiler,
                           datum_of_text(token->text, token->kind == TOKEN_BYTES ? PAGE_BINARY : PAGE_TEXT),
                           holder) &&
           compiler_advance(compiler);
}

/* signed = ( "-" | "+" ) signed | primary */
static bool parse_signed(struct compiler *compiler, uint32_t *holder)
{
    static const struct operator_spelling signs[] = {{"-", OPERATION_SUBTRACT}, {"+", OPERATION_ADD}, {0}};
    struct instruction instruction;
    if (!find_operator(signs, &compiler->token, &instruction))
        return parse_primary(compiler, holder);
    bool ok = compiler_descend(compiler) && compiler_advance(compiler) &&
              parse_signed(compiler, &instruction.right) &&
              compiler_holder(compiler, datum_of_integer(0), &instruction.left) &&
              compiler_compute(compiler, instruction, holder);
    compiler->depth--;
    return ok;
}

/* product = signed { ( "*" | "/" | "%" | "#" ) signed } */
static bool parse_product(struct compiler *compiler, uint32_t *holder)
{
    static const struct operator_spelling operators[] = {
        {"*", OPERATION_MULTIPLY},
        {"/", OPERATION_DIVIDE, DIVISION_EXACT},
        {"%", OPERATION_DIVIDE, DIVISION_WHOLE},
        {"#", OPERATION_DIVIDE, DIVISION_REMAINDER},
        {0},
    };
    return parse_chain(compiler, operators, parse_signed, holder);
}

/* sum = product { ( "+" | "-" ) product } */
static bool parse_sum(struct compiler *compiler, uint32_t *holder)
{
    static const struct operator_spelling operators[] = {
        {"+", OPERATION_ADD}, {"-", OPERATION_SUBTRACT}, {0}};
    return parse_chain(compiler, operators, parse_product, holder);
}

/* operand = sum { "|" sum } */
bool parse_operand(struct compiler *compiler, uint32_t *holder)
{
    static const struct operator_spelling operators[] = {{"|", OPERATION_JOIN}, {0}};
    return parse_chain(compiler, operators, parse_sum, holder);
}

static const struct operator_spelling comparisons[] = {
    {"=", OPERATION_COMPARE, ORDER_EQUAL},
    {"!=", OPERATION_COMPARE, ORDER_LESS | ORDER_GREATER},
    {"<>", OPERATION_COMPARE, ORDER_LESS | ORDER_GREATER},
    {"\\=", OPERATION_COMPARE, ORDER_LESS | ORDER_GREATER},
    {"<", OPERATION_COMPARE, ORDER_LESS},
    {"<=", OPERATION_COMPARE, ORDER_LESS | ORDER_EQUAL},
    {">", OPERATION_COMPARE, ORDER_GREATER},
    {">=", OPERATION_COMPARE, ORDER_GREATER | ORDER_EQUAL},
    {"@", OPERATION_CONTAINED},
    {"@=", OPERATION_WILDCARD},
    {0},
};

bool token_compares(const struct token *token, struct instruction *instruction)
{
    return find_operator(comparisons, token, instruction);
}

/* negation = NOT negation | operand { comparison operand } */
static bool parse_negation(struct compiler *compiler, uint32_t *holder)
{
    if (!token_is(&compiler->token, "NOT"))
        return parse_chain(compiler, comparisons, parse_operand, holder);
    struct instruction negation = {OPERATION_TRUTH, false, .place = compiler->token.place};
    bool ok = compiler_descend(compiler) && compiler_advance(compiler) &&
              parse_negation(compiler, &negation.left) && compiler_compute(compiler, negation, holder);
    compiler->depth--;
    return ok;
}

/* The first operand whose truth is `decisive` ends it, and the rest are not evaluated. */
static bool parse_logic(struct compiler *compiler, const char *word, bool decisive,
                        rule_parser *parse_tighter, uint32_t *holder)
{
    if (!parse_tighter(compiler, holder))
        return false;
    if (!token_is(&compiler->token, word))
        return true;
    struct instruction truth = {OPERATION_TRUTH, true, .left = *holder, .place = compiler->token.place};
    if (!compiler_compute(compiler, truth, holder))
        return false;
    truth.result = *holder;
    size_t certain = compiler->certain.length;
    uint32_t decided = NO_JUMP;
    while (token_is(&compiler->token, word)) {
        truth.place = compiler->token.place;
        if (!compiler_jump(compiler, (struct instruction){OPERATION_JUMP_IF, decisive, .left = *holder},
                           &decided) ||
            !compiler_advance(compiler) || !parse_tighter(compiler, &truth.left) ||
            !compiler_emit(compiler, truth))
            return false;
    }
    compiler_land(compiler, decided);
    compiler_forget(compiler, certain);
    return true;
}

/* conjunction = negation { AND negation } */
static bool parse_conjunction(struct compiler *compiler, uint32_t *holder)
{
    return parse_logic(compiler, "AND", false, parse_negation, holder);
}

/* expression = conjunction { OR conjunction } */
bool parse_expression(struct compiler *compiler, uint32_t *holder)
{
    bool ok = compiler_descend(compiler) && parse_logic(compiler, "OR", true, parse_conjunction, holder);
    compiler->depth--;
    return ok;
}

// NOLINTEND(misc-no-recursion)
