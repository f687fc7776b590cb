#include "rules/lexer.h"

#include "value/characters.h"

#include <stdio.h>

struct lexer {
    const struct script *script;
    const char *start; /* of the token */
    struct text rest;
    struct arena *arena;
    struct error *error;
};

bool token_is(const struct token *token, const char *spelling)
{
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) && text_is_word(token->text, spelling);
}

static struct text line_before(const struct script *script, uint32_t place)
{
    const char *previous = memrchr(script->text.data, '\n', place);
    return text_between(previous ? previous + 1 : script->text.data, script->text.data + place);
}

struct phrase script_locate(const struct script *script, uint32_t place)
{
    size_t line = 1;
    for (size_t i = 0; i < place; i++)
        line += script->text.data[i] == '\n';
    struct phrase phrase;
    size_t name_length = strlen(script->name);
    snprintf(phrase.text, sizeof phrase.text, "%s, line %zu, column %zu",
             script->name + name_length - MIN(name_length, 200), line,
             characters_count(line_before(script, place)) + 1);
    return phrase;
}

bool script_place(const struct script *script, uint32_t place, struct error *error)
{
    enum { BEFORE = 60, SHOWN = 160 };
    error_place(error, "%s", script_locate(script, place).text);
    struct text before = line_before(script, place);
    size_t count = characters_count(before);
    const char *from = before.data + characters_first(before, count - MIN(count, BEFORE)).length;
    struct text rest = text_after(script->text, (size_t)(from - script->text.data));

    char shown[SHOWN + SPELT_CHARACTER + PADDING] = "";
    size_t length = 0, indent = 0;
    while (rest.length && *rest.data != '\n' && length < SHOWN) {
        if (*rest.data == '\t' || *rest.data == '\\') {
            shown[length++] = *rest.data == '\t' ? ' ' : '\\';
            rest = text_after(rest, 1);
        } else {
            length += (size_t)spell_character(&rest, shown + length);
        }
        if (rest.data <= script->text.data + place)
            indent = characters_count((struct text){shown, length});
    }
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "\n    %.*s\n    %*s^", (int)length, shown,
             (int)indent, "");
    return false;
}

static bool refuse(const struct lexer *lexer, const char *message, const char *hint)
{
    fail_usage(lexer->error, "%s", message);
    error_hint(lexer->error, "%s", hint);
    return script_place(lexer->script, (uint32_t)(lexer->start - lexer->script->text.data), lexer->error);
}

static bool take(struct lexer *lexer, const char *prefix)
{
    bool found = text_starts_with(lexer->rest, text_of(prefix));
    lexer->rest = text_after(lexer->rest, found ? strlen(prefix) : 0);
    return found;
}

static bool take_through(struct lexer *lexer, const char *closing)
{
    const char *found = memmem(lexer->rest.data, lexer->rest.length, closing, strlen(closing));
    if (found)
        lexer->rest = text_after(lexer->rest, (size_t)(found - lexer->rest.data) + strlen(closing));
    return found != NULL;
}

/* A no-break space comes with text that is pasted from a page. */
static bool skip_space(struct lexer *lexer)
{
    for (;;) {
        lexer->start = lexer->rest.data;
        if (take(lexer, "/*")) {
            if (!take_through(lexer, "*/"))
                return refuse(lexer, "this comment is never closed", "end it with */");
        } else if (take(lexer, "<!")) {
            if (!take_through(lexer, ">"))
                return refuse(lexer, "this comment is never closed", "end it with >");
        } else if (take(lexer, "//")) {
            take_through(lexer, "\n");
        } else if (!take(lexer, " ") && !take(lexer, "\n") && !take(lexer, "\t") && !take(lexer, "\f") &&
                   !take(lexer, "\x1A") && !take(lexer, "\u00A0")) {
            return true;
        }
    }
}

/* Letters beyond ASCII count, but not the quotes and spaces there. */
static struct text take_name(struct lexer *lexer, bool with_colons)
{
    const char *start = lexer->rest.data;
    for (struct text *rest = &lexer->rest; rest->length; *rest = text_after(*rest, 1)) {
        char byte = *rest->data;
        bool is_letter = byte & 0x80 ? !text_starts_with(*rest, TEXT("\xE2\x80")) &&
                                           !text_starts_with(*rest, TEXT("\u00A0"))
                                     : (unsigned)((byte | ' ') - 'a') < 26;
        if (!is_letter && !is_digit(byte) && byte != '_' && !(with_colons && byte == ':'))
            break;
    }
    return text_between(start, lexer->rest.data);
}

/* A straight quote is closed by itself, and a curly one by either of its pair. */
static const char *const quotes[][2] = {{"'", "'"}, {"\"", "\""}, {"\u2018", "\u2019"}, {"\u201C", "\u201D"}};

static bool take_quote(struct lexer *lexer, size_t kind)
{
    return take(lexer, quotes[kind][0]) || take(lexer, quotes[kind][1]);
}

static bool take_opening(struct lexer *lexer, size_t *kind)
{
    for (*kind = 0; *kind < COUNT_OF(quotes); ++*kind) {
        if (take_quote(lexer, *kind))
            return true;
    }
    return false;
}

static bool read_string(struct lexer *lexer, size_t kind, struct text *text)
{
    struct buffer value = {0};
    bool ok = true;
    for (const char *at; ok && *(at = lexer->rest.data) != '\n';) {
        if (!take_quote(lexer, kind)) {
            lexer->rest = text_after(lexer->rest, 1);
        } else if (at = lexer->rest.data, !take_quote(lexer, kind)) {
            *text = (struct text){arena_copy(lexer->arena, buffer_text(&value), lexer->error), value.length};
            buffer_release(&value);
            return text->data != NULL;
        }
        ok = buffer_append_text(&value, text_between(at, lexer->rest.data), lexer->error);
    }
    buffer_release(&value);
    return ok && refuse(lexer, "this quote is not closed on its line", "a quote inside a string is doubled");
}

static bool read_bytes(struct lexer *lexer, size_t kind, struct text *text)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    if (!read_string(lexer, kind, text))
        return false;
    char *bytes = arena_array(lexer->arena, text->length, 1, lexer->error);
    for (size_t i = 0; bytes && i < text->length; i++) {
        const char *digit = memchr(digits, text->data[i], sizeof digits - 1);
        if (!digit || text->length % 2)
            return refuse(lexer, "these are not pairs of hexadecimal digits", "write them like X'12AB'");
        bytes[i / 2] = (char)(bytes[i / 2] << 4 | (digit - digits) % 16);
    }
    *text = (struct text){bytes, text->length / 2};
    return bytes != NULL;
}

static bool read_variable(struct lexer *lexer, struct token *token)
{
    token->kind = take(lexer, "{") ? TOKEN_BRACED : TOKEN_VARIABLE;
    if (token->kind == TOKEN_VARIABLE) {
        token->text = take_name(lexer, false);
    } else {
        token->text = (struct text){lexer->rest.data, strcspn(lexer->rest.data, "}\n")};
        lexer->rest = text_after(lexer->rest, token->text.length);
    }
    return (token->text.length && (token->kind == TOKEN_VARIABLE || take(lexer, "}"))) ||
           refuse(lexer, "expected a variable's name after %%", "write %%name, or %%{any name}");
}

/* If a word between angle brackets is not a tag, they are comparisons. */
static bool read_tag(struct lexer *lexer, struct token *token)
{
    struct lexer ahead = *lexer;
    if (!take(&ahead, "<") || !(token->text = take_name(&ahead, false)).length ||
        is_digit(*token->text.data) || !take(&ahead, ">"))
        return false;
    token->kind = TOKEN_TAG;
    *lexer = ahead;
    return true;
}

static bool read_section(struct lexer *lexer, struct token *token)
{
    struct lexer ahead = *lexer;
    struct text name = token->text = take_name(&ahead, false);
    if (!take(&ahead, ":") ||
        !(text_is_word(name, "START") || text_is_word(name, "DOCUMENT") || text_is_word(name, "FINISH")))
        return false;
    token->kind = TOKEN_SECTION;
    *lexer = ahead;
    return true;
}

static bool read_word(struct lexer *lexer, struct token *token)
{
    static const char digits[] = "0123456789";
    struct text word = take_name(lexer, true);
    size_t kind;
    if (text_is_word(word, "X") && take_opening(lexer, &kind)) {
        token->kind = TOKEN_BYTES;
        return read_bytes(lexer, kind, &token->text);
    }
    token->kind = strspn(word.data, digits) == word.length ? TOKEN_NUMBER : TOKEN_WORD;
    if (token->kind == TOKEN_NUMBER && lexer->rest.data[0] == '.' && is_digit(lexer->rest.data[1]))
        lexer->rest = text_after(lexer->rest, 1 + strspn(lexer->rest.data + 1, digits));
    token->text = text_between(lexer->start, lexer->rest.data);
    return token->text.length ||
           refuse(lexer, "this character has no meaning here", "text with such characters goes in quotes");
}

static bool read_token(struct lexer *lexer, struct token *token)
{
    static const char *const symbols[] = {"!=", "<>", "\\=", "<=", ">=", "@=", "=", "<", ">", "@",
                                          "|",  "+",  "-",   "*",  "/",  "%",  "#", "(", ")", ","};
    size_t kind;
    if (take_opening(lexer, &kind)) {
        token->kind = TOKEN_STRING;
        return read_string(lexer, kind, &token->text);
    }
    if (!text_starts_with(lexer->rest, TEXT("%%%")) && take(lexer, "%%"))
        return read_variable(lexer, token);
    if (read_tag(lexer, token) || read_section(lexer, token))
        return true;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (take(lexer, symbols[i])) {
            token->kind = TOKEN_SYMBOL;
            token->text = text_between(lexer->start, lexer->rest.data);
            return true;
        }
    }
    return read_word(lexer, token);
}

bool lexer_read(const struct script *script, size_t from, struct token *token, struct arena *arena,
                struct error *error)
{
    struct lexer lexer = {script, NULL, text_after(script->text, from), arena, error};
    *token = (struct token){TOKEN_END, TEXT(""), (uint32_t)from, (uint32_t)from};
    if (!skip_space(&lexer))
        return false;
    if (!lexer.rest.length)
        return true;
    token->place = (uint32_t)(lexer.start - script->text.data);
    bool ok = read_token(&lexer, token);
    token->end = (uint32_t)(lexer.rest.data - script->text.data);
    return ok;
}
