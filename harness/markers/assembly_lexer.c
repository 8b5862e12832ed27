#include "markers/assembly_lexer.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '.' || byte == '%';
}

/* The byte so far ahead, or 0 past the end. */
static char peek(const ct_lexer *lexer, size_t ahead) {
    return ahead < (size_t)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

/* On AArch64 it is the sign of an immediate, as in `mov x1, #111` and `svc #0`. */
static bool hash_is_comment(const ct_lexer *lexer) {
    ct_token previous = lexer->previous;
    if (!previous.size || lexer->is_att_statement)
        return true;
    bool follows_name = previous.kind == CT_TOKEN_WORD && isalpha((unsigned char)*previous.text);
    return *previous.text != ',' && !(follows_name && isdigit((unsigned char)peek(lexer, 1)));
}

/* At the start of a line it has nothing to part, so there it is a comment in any syntax. */
static bool semicolon_is_comment(const ct_lexer *lexer) {
    return lexer->semicolon_is_comment || !lexer->is_within_line;
}

static bool starts_line_comment(const ct_lexer *lexer) {
    char first = peek(lexer, 0);
    return (first == '/' && peek(lexer, 1) == '/') || (first == '#' && hash_is_comment(lexer)) ||
           (first == ';' && semicolon_is_comment(lexer));
}

static void skip_to_end_of_line(ct_lexer *lexer) {
    const char *end = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at));
    lexer->at = end ? end : lexer->end;
}

static void skip_block_comment(ct_lexer *lexer) {
    for (lexer->at += 2; lexer->at < lexer->end; lexer->at++) {
        lexer->line += *lexer->at == '\n';
        if (*lexer->at == '*' && peek(lexer, 1) == '/') {
            lexer->at += 2;
            return;
        }
    }
}

/* GNU as lets a character constant go without its closing quote. */
static void skip_character(ct_lexer *lexer) {
    lexer->at += peek(lexer, 0) == '\\';
    lexer->at += lexer->at < lexer->end && *lexer->at != '\n';
    lexer->at += peek(lexer, 0) == '\'';
}

/* A string ends with its line at the latest, so that a lone quote hides no more than that. */
static void skip_string(ct_lexer *lexer, char quote) {
    while (lexer->at < lexer->end && *lexer->at != '\n') {
        char byte = *lexer->at++;
        if (byte == quote)
            return;
        if (byte == '\\' && (peek(lexer, 0) == quote || peek(lexer, 0) == '\\'))
            lexer->at++;
    }
}

static ct_token_kind skip_token(ct_lexer *lexer) {
    if (lexer->at == lexer->end)
        return CT_TOKEN_END_OF_TEXT;
    if (starts_line_comment(lexer)) {
        skip_to_end_of_line(lexer);
        return CT_TOKEN_COMMENT;
    }
    if (peek(lexer, 0) == '/' && peek(lexer, 1) == '*') {
        skip_block_comment(lexer);
        return CT_TOKEN_COMMENT;
    }
    char first = *lexer->at++;
    lexer->line += first == '\n';
    if (first == '\n' || first == ';')
        return CT_TOKEN_END_OF_STATEMENT;
    if (first == '\'' && !lexer->semicolon_is_comment)
        skip_character(lexer);
    else if (first == '"' || first == '\'')
        skip_string(lexer, first);
    if (!is_word_byte(first))
        return CT_TOKEN_OTHER;
    while (is_word_byte(peek(lexer, 0)))
        lexer->at++;
    return CT_TOKEN_WORD;
}

ct_token ct_lexer_next(ct_lexer *lexer) {
    while (peek(lexer, 0) != '\n' && isspace((unsigned char)peek(lexer, 0)))
        lexer->at++;
    ct_token token = {.text = lexer->at, .line = lexer->line};
    token.kind = skip_token(lexer);
    token.size = (size_t)(lexer->at - token.text);
    lexer->is_within_line = token.size && *token.text != '\n';
    if (token.kind == CT_TOKEN_END_OF_STATEMENT) {
        lexer->previous = (ct_token){0};
        lexer->is_att_statement = false;
    } else if (token.kind == CT_TOKEN_WORD || token.kind == CT_TOKEN_OTHER) {
        lexer->previous = token;
        lexer->is_att_statement |= *token.text == '%';
    }
    return token;
}

bool ct_token_starts_with(ct_token token, const char *word) {
    for (size_t i = 0; word[i]; i++)
        if (i == token.size || tolower((unsigned char)token.text[i]) != word[i])
            return false;
    return true;
}

bool ct_token_is(ct_token token, const char *word) {
    return ct_token_starts_with(token, word) && token.size == strlen(word);
}

static int digits_value(const char *digits, size_t count, int base) {
    int value = count ? 0 : -1;
    for (size_t i = 0; i < count; i++) {
        int byte = tolower((unsigned char)digits[i]);
        int digit = isdigit(byte) ? byte - '0' : isalpha(byte) ? byte - 'a' + 10 : base;
        value = value * base + digit;
        if (digit >= base || value > UINT8_MAX)
            return -1;
    }
    return value;
}

int ct_token_byte(const ct_lexer *lexer, ct_token token) {
    if (token.kind != CT_TOKEN_WORD || !isdigit((unsigned char)*token.text))
        return -1;
    if (tolower((unsigned char)token.text[token.size - 1]) == 'h')
        return digits_value(token.text, token.size - 1, 16);
    if (ct_token_starts_with(token, "0x"))
        return digits_value(token.text + 2, token.size - 2, 16);
    if (ct_token_starts_with(token, "0b"))
        return digits_value(token.text + 2, token.size - 2, 2);
    bool is_octal = *token.text == '0' && !lexer->semicolon_is_comment;
    return digits_value(token.text, token.size, is_octal ? 8 : 10);
}
