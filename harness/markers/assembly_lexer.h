/* Splits assembly text into tokens, for any of the syntaxes that markers are written in. */
#ifndef CT_MARKERS_ASSEMBLY_LEXER_H
#define CT_MARKERS_ASSEMBLY_LEXER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CT_TOKEN_WORD, /* a name, a number, a directive or a register with its % */
    CT_TOKEN_OTHER,
    CT_TOKEN_COMMENT, /* with the signs that open it */
    CT_TOKEN_END_OF_STATEMENT,
    CT_TOKEN_END_OF_TEXT,
} ct_token_kind;

typedef struct {
    ct_token_kind kind;
    const char *text;
    size_t size;
    size_t line; /* where it starts */
} ct_token;

/* Set the first four, and leave the rest zero. */
typedef struct {
    const char *at;
    const char *end;
    size_t line;
    bool semicolon_is_comment; /* as in MASM and NASM; in GNU as it ends a statement */
    ct_token previous;
    bool is_within_line;
    bool is_att_statement;
} ct_lexer;

ct_token ct_lexer_next(ct_lexer *lexer);

/* `word` is in lower case, and the token may be in any. */
bool ct_token_starts_with(ct_token token, const char *word);
bool ct_token_is(ct_token token, const char *word);

/* The value of a number from 0 to 255, or -1 for any other token. */
int ct_token_byte(const ct_lexer *lexer, ct_token token);

#endif
