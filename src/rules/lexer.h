/* Cuts a rule file into tokens, and says where in it a mistake is. */
#pragma once

#include "base/arena.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD, /* a keyword, a function's name or a string, as the parser finds */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_BYTES, /* X'12AB' */
    TOKEN_VARIABLE,
    TOKEN_BRACED,  /* %%{any name} */
    TOKEN_TAG,     /* <OUTPUT> */
    TOKEN_SECTION, /* START: */
    TOKEN_SYMBOL,
};

struct token {
    enum token_kind kind;
    struct text text; /* padded, and without its quotes, brackets, colon or %% */
    uint32_t place;   /* how far into the file it starts */
    uint32_t end;
};

/* A rule file. Its text is padded UTF-8, whose every line ends in LF. */
struct script {
    const char *name;
    struct text text;
};

/* Reads the token at or after `from`. What has to be unescaped goes into `arena`. */
bool lexer_read(const struct script *script, size_t from, struct token *token, struct arena *arena,
                struct error *error);

/* Whether it is this symbol, or in any letter case, this word. */
bool token_is(const struct token *token, const char *spelling);

/* "FILE, line N, column N" */
struct phrase script_locate(const struct script *script, uint32_t place);
/* Puts that before the message, and after it the line, with a mark under the place. Returns false. */
bool script_place(const struct script *script, uint32_t place, struct error *error);
