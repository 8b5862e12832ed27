#include "markers/assembly_markers.h"

#include "base/array.h"

#include <ctype.h>

enum { KEPT_TOKENS = 11 };

/* Only the start of a long one is kept. */
typedef struct {
    ct_token tokens[KEPT_TOKENS];
    size_t count;
} statement;

typedef struct {
    const char *tokens[KEPT_TOKENS]; /* "N" stands for the marker's number */
    ct_processor processor;
    bool has_no_tail;
} move_form;

static const move_form forms[] = {
    {{"movl", "$", "N", ",", "%ebx"}, CT_X86_64, false},
    {{"mov", "$", "N", ",", "%ebx"}, CT_X86_64, false},
    {{"mov", "ebx", ",", "N"}, CT_X86_64, false},
    {{"mov", "%ebx", ",", "N"}, CT_X86_64, false},
    {{"mov", "byte", "ptr", "gs", ":", "N", ",", "N"}, CT_X86_64, true},
    {{"mov", "byte", "ptr", "gs", ":", "[", "N", "]", ",", "N"}, CT_X86_64, true},
    {{"mov", "x1", ",", "#", "N"}, CT_AARCH64, false},
    {{"mov", "x1", ",", "N"}, CT_AARCH64, false},
    {{"movz", "x1", ",", "#", "N"}, CT_AARCH64, false},
    {{"movz", "x1", ",", "N"}, CT_AARCH64, false},
};

typedef struct {
    ct_lexer lexer;
    bool (*found)(void *context, const ct_text_marker *marker);
    void *context;
    ct_text_marker pending; /* a move whose tail is still to come */
    ct_processor processor;
    size_t tail_bytes_seen;
} scanner;

static ct_marker_kind match_form(const ct_lexer *lexer, const statement *line,
                                 const move_form *form) {
    int number = CT_NO_MARKER;
    size_t i = 0;
    for (; form->tokens[i] && i < line->count; i++) {
        if (*form->tokens[i] != 'N') {
            if (!ct_token_is(line->tokens[i], form->tokens[i]))
                return CT_NO_MARKER;
            continue;
        }
        int value = ct_token_byte(lexer, line->tokens[i]);
        if ((value != CT_BEGIN_MARKER && value != CT_END_MARKER) || (number && value != number))
            return CT_NO_MARKER;
        number = value;
    }
    return !form->tokens[i] && i == line->count ? (ct_marker_kind)number : CT_NO_MARKER;
}

static bool complete(scanner *scan, size_t last_line) {
    ct_text_marker marker = scan->pending;
    marker.last_line = last_line;
    scan->pending.kind = CT_NO_MARKER;
    return scan->found(scan->context, &marker);
}

static bool take_instruction(scanner *scan, const statement *line) {
    scan->pending = (ct_text_marker){.style = CT_STYLE_BYTES, .first_line = line->tokens[0].line};
    if (!ct_token_starts_with(line->tokens[0], "mov"))
        return true;
    for (const move_form *form = forms; form < forms + CT_COUNT(forms); form++) {
        scan->pending.kind = match_form(&scan->lexer, line, form);
        if (!scan->pending.kind)
            continue;
        scan->processor = form->processor;
        scan->tail_bytes_seen = 0;
        return !form->has_no_tail || complete(scan, line->tokens[line->count - 1].line);
    }
    return true;
}

static bool take_bytes(scanner *scan, const statement *line) {
    for (size_t i = 1; scan->pending.kind && i < line->count; i += 2) {
        bool stands_alone = i + 1 == line->count || ct_token_is(line->tokens[i + 1], ",");
        int wanted = ct_marker_tail_byte(scan->processor, scan->tail_bytes_seen++);
        if (!stands_alone || ct_token_byte(&scan->lexer, line->tokens[i]) != wanted)
            scan->pending.kind = CT_NO_MARKER;
        else if (scan->tail_bytes_seen == ct_marker_tail_size(scan->processor))
            return complete(scan, line->tokens[i].line);
    }
    return true;
}

/* With -g, a compiler puts these between two statements of inline assembly. */
static bool emits_no_code(ct_token first) {
    return ct_token_is(first, ".loc") || ct_token_is(first, ".file") ||
           ct_token_starts_with(first, ".cfi_");
}

static bool take_statement(scanner *scan, const statement *line) {
    if (line->count == 0 || emits_no_code(line->tokens[0]))
        return true;
    if (ct_token_is(line->tokens[0], ".byte") || ct_token_is(line->tokens[0], "db"))
        return take_bytes(scan, line);
    return take_instruction(scan, line);
}

static ct_token without_first(ct_token token, size_t count) {
    token.text += count;
    token.size -= count;
    return token;
}

static ct_token trimmed(ct_token token, const char *signs) {
    while (token.size && (isspace((unsigned char)*token.text) || strchr(signs, *token.text)))
        token = without_first(token, 1);
    while (token.size && (isspace((unsigned char)token.text[token.size - 1]) ||
                          strchr(signs, token.text[token.size - 1])))
        token.size--;
    return token;
}

static bool take_comment(scanner *scan, ct_token comment) {
    static const struct {
        const char *word;
        ct_marker_kind kind;
        ct_marker_style style;
    } keywords[] = {{"osaca-begin", CT_BEGIN_MARKER, CT_STYLE_OSACA},
                    {"osaca-end", CT_END_MARKER, CT_STYLE_OSACA},
                    {"llvm-mca-begin", CT_BEGIN_MARKER, CT_STYLE_LLVM_MCA},
                    {"llvm-mca-end", CT_END_MARKER, CT_STYLE_LLVM_MCA}};
    ct_token text = trimmed(comment, "#/*;");
    for (size_t i = 0; i < CT_COUNT(keywords); i++) {
        if (!ct_token_starts_with(text, keywords[i].word))
            continue;
        ct_token rest = without_first(text, strlen(keywords[i].word));
        if (rest.size && isalnum((unsigned char)*rest.text))
            break;
        ct_token name = trimmed(rest, "");
        const ct_text_marker marker = {
            keywords[i].kind, keywords[i].style,
            comment.line,     scan->lexer.line,
            name.text,        keywords[i].style == CT_STYLE_LLVM_MCA ? name.size : 0};
        return scan->found(scan->context, &marker);
    }
    return true;
}

static void add_token(statement *line, ct_token token) {
    bool ends_label = line->count == 1 && ct_token_is(token, ":");
    if (ends_label)
        line->count = 0;
    else if (line->count < KEPT_TOKENS)
        line->tokens[line->count++] = token;
}

/* Only GNU syntax has .byte, and no marker of another syntax needs a semicolon to part it. */
static bool has_byte_directive(const char *text, size_t size) {
    for (const char *dot = text; (dot = memchr(dot, '.', size - (size_t)(dot - text))); dot++) {
        ct_token rest = {.text = dot, .size = size - (size_t)(dot - text)};
        bool starts_word = dot == text || isspace((unsigned char)dot[-1]) || strchr(";:", dot[-1]);
        if (starts_word &&
            (ct_token_starts_with(rest, ".byte ") || ct_token_starts_with(rest, ".byte\t")))
            return true;
    }
    return false;
}

bool ct_assembly_each_marker(const char *text, size_t size,
                             bool (*found)(void *context, const ct_text_marker *marker),
                             void *context) {
    scanner scan = {.lexer = {.at = text,
                              .end = text + size,
                              .line = 1,
                              .semicolon_is_comment = !has_byte_directive(text, size)},
                    .found = found,
                    .context = context};
    statement line = {0};
    for (bool goes_on = true; goes_on;) {
        ct_token token = ct_lexer_next(&scan.lexer);
        if (token.kind == CT_TOKEN_END_OF_TEXT)
            return take_statement(&scan, &line);
        if (token.kind == CT_TOKEN_COMMENT) {
            goes_on = take_comment(&scan, token);
        } else if (token.kind == CT_TOKEN_END_OF_STATEMENT) {
            goes_on = take_statement(&scan, &line);
            line.count = 0;
        } else {
            add_token(&line, token);
        }
    }
    return false;
}
