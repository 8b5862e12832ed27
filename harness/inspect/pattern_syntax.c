#include "inspect/pattern_syntax.h"

#include "base/array.h"

#include <ctype.h>

enum { DEEPEST = 200, LARGEST_TRE_COUNT = 255 };

/* Escapes of other dialects, each of which regcomp would take for a plain letter. */
static const char *const foreign_escapes[][2] = {
    {"d", "POSIX has no \\d: write [0-9]"},
    {"D", "POSIX has no \\D: write [^0-9]"},
    {"wWsS", "between brackets, write [:alnum:]_ for \\w and [:space:] for \\s"},
    {"nrtfvhR", "POSIX has no \\n, \\t or \\r: write [[:space:]], or the character itself"},
    {"AzZ`'", "POSIX has no \\A, \\z, \\` or \\': write ^ or $, and a quote with no backslash"},
};

/* Where an atom or a group began. */
typedef struct {
    size_t offset, size, choices;
    bool is_leading;
} mark;

typedef struct {
    ct_pattern_syntax *syntax;
    unsigned spelling;
    const char *at;
    bool is_leading; /* nothing can have been matched yet */
    mark atom;
    mark groups[DEEPEST];
    size_t depth;
} scanner;

static void note_mistake(scanner *self, const char *mistake) {
    self->syntax->mistake = self->syntax->mistake ? self->syntax->mistake : mistake;
}

static void note_foreign_escape(scanner *self, char letter) {
    for (size_t i = 0; i < CT_COUNT(foreign_escapes); i++)
        if (strchr(foreign_escapes[i][0], letter))
            note_mistake(self, foreign_escapes[i][1]);
    note_mistake(self, "POSIX gives that letter or digit no meaning after a backslash");
}

static void copy(scanner *self, size_t size) {
    ct_text_append(&self->syntax->respelled, self->at, size);
    self->at += size;
}

static void scan_escape(scanner *self) {
    char letter = self->at[1];
    bool is_back_reference = letter >= '1' && letter <= '9';
    if (letter && strchr("wWsS", letter))
        self->syntax->choices++;
    else if (letter && !is_back_reference && !strchr("bB", letter) &&
             (isalnum((unsigned char)letter) || strchr("`'", letter)))
        note_foreign_escape(self, letter);
    self->syntax->has_back_reference |= is_back_reference;
    /* TRE's own \b holds at either end of the text, even where no word is. */
    if (letter == 'b' && (self->spelling & CT_SPELL_FOR_TRE)) {
        ct_text_add(&self->syntax->respelled, "(?:\\<|\\>)");
        self->at += 2;
    } else {
        copy(self, letter ? 2 : 1);
    }
}

/* [:class:], [.c.] or [=c=]. In the C locale the last two are just c, which TRE does not know. */
static void scan_bracket_name(scanner *self) {
    const char closing[] = {self->at[1], ']', '\0'};
    const char *end = strstr(self->at + 2, closing);
    if (self->at[1] != ':' && end == self->at + 3 && !strchr("]^-[", self->at[2])) {
        ct_text_append(&self->syntax->respelled, self->at + 2, 1);
        self->at = end + 2;
    } else {
        copy(self, end ? (size_t)(end + 2 - self->at) : 1);
    }
}

static void scan_brackets(scanner *self) {
    size_t name = self->at[1] == ':' ? strspn(self->at + 2, "abcdefghijklmnopqrstuvwxyz") : 0;
    if (name > 0 && strncmp(self->at + 2 + name, ":]", 2) == 0)
        note_mistake(self, "a class needs two pairs of brackets, as in [[:digit:]]");
    self->syntax->choices++;
    bool is_negated = self->at[1] == '^';
    copy(self, is_negated ? 2 : 1);
    for (const char *first = self->at; *self->at && (*self->at != ']' || self->at == first);) {
        const char *at = self->at;
        if (*at == '\\' && at[1] && strchr("dDwWsSnrtx", at[1]))
            note_foreign_escape(self, at[1]);
        if (strncmp(at, "\\]]", 3) == 0)
            note_mistake(self, "a backslash escapes nothing between brackets: put ] first");
        if (*at == '[' && at[1] && strchr(":.=", at[1]))
            scan_bracket_name(self);
        else
            copy(self, strncmp(at, "\\\\", 2) == 0 ? 2 : 1);
    }
    if (is_negated && (self->spelling & CT_SPELL_WITHIN_LINE)) {
        bool ends_in_dash = self->at[-1] == '-';
        ct_text_truncate(&self->syntax->respelled, self->syntax->respelled.size - ends_in_dash);
        ct_text_add(&self->syntax->respelled, ends_in_dash ? "\n-" : "\n");
    }
    copy(self, *self->at ? 1 : 0);
}

static size_t least(size_t one, size_t other) {
    return one < other ? one : other;
}

/* TRE takes no large count, and no repeat of a repeat without a group. */
static void respell_repeat(scanner *self, size_t fewest, size_t most, bool is_endless) {
    ct_text *text = &self->syntax->respelled;
    ct_text atom = {0};
    ct_text_add(&atom, "%s", ct_text_string(text) + self->atom.offset);
    ct_text_truncate(text, self->atom.offset);
    do {
        size_t low = least(fewest, LARGEST_TRE_COUNT);
        size_t high = least(most, LARGEST_TRE_COUNT);
        fewest -= low;
        most -= high;
        ct_text_add(text, "(?:%s){%zu,", ct_text_string(&atom), low);
        ct_text_add(text, is_endless && !most ? "}" : "%zu}", high);
    } while (most > 0);
    text->failed |= atom.failed;
    ct_text_free(&atom);
}

static void scan_repeat(scanner *self) {
    ct_pattern_syntax *syntax = self->syntax;
    char *end = (char *)self->at;
    size_t fewest = *end == '+';
    size_t most = *end != '*';
    bool is_endless = *end != '?';
    if (*end == '{') {
        fewest = most = least(strtoul(end + 1, &end, 10), CT_LARGEST_PATTERN + 1);
        is_endless = *end == ',' && !isdigit((unsigned char)end[1]);
        end += *end == ',';
        most = isdigit((unsigned char)*end) ? least(strtoul(end, &end, 10), CT_LARGEST_PATTERN + 1)
                                            : most;
    }
    end += *end != '\0';
    if (*end == '?' && fewest > 0)
        note_mistake(self, "POSIX has no lazy repeats, and the ? makes this one optional: drop it");
    size_t copies = most ? most : 1;
    syntax->size += (syntax->size - self->atom.size) * (copies - 1);
    syntax->choices += (syntax->choices - self->atom.choices) * (copies - 1);
    syntax->choices += (most > fewest ? most - fewest : 0) + is_endless;
    if ((self->spelling & CT_SPELL_FOR_TRE) && syntax->size <= CT_LARGEST_PATTERN)
        respell_repeat(self, fewest, most, is_endless);
    else
        copy(self, (size_t)(end - self->at));
    self->at = end;
}

static void scan_structure(scanner *self) {
    char first = *self->at;
    if (first == '(' && self->depth == DEEPEST)
        note_mistake(self, "its groups are nested deeper than the limit of 200");
    else if (first == '(')
        self->groups[self->depth++] = self->atom;
    else if (first == ')' && self->depth > 0)
        self->atom = self->groups[--self->depth];
    else if (first == ')')
        ct_text_add(&self->syntax->respelled, "\\");
    else
        self->is_leading = self->depth == 0 || self->groups[self->depth - 1].is_leading;
    copy(self, 1);
}

static void scan_anchor(scanner *self) {
    bool is_caret = *self->at == '^';
    self->syntax->has_anchor = true;
    self->syntax->has_inner_anchor |= is_caret ? !self->is_leading : !strchr("|)", self->at[1]);
    if (is_caret && self->is_leading && (self->spelling & CT_SPELL_CARET_AS_START))
        ct_text_add(&self->syntax->respelled, "\\`");
    copy(self, 1);
}

static void scan_atom(scanner *self) {
    ct_pattern_syntax *syntax = self->syntax;
    char first = *self->at;
    self->atom = (mark){syntax->respelled.size, syntax->size, syntax->choices, self->is_leading};
    syntax->size += first != ')';
    syntax->choices += first == '.' || first == '|';
    self->is_leading &= strchr("(^", first) != NULL;
    if (strchr("(|)", first)) {
        scan_structure(self);
    } else if (strchr("^$", first)) {
        scan_anchor(self);
    } else if (first == '\\') {
        scan_escape(self);
    } else if (first == '[') {
        scan_brackets(self);
    } else if (first == '.' && (self->spelling & CT_SPELL_DOT_AS_ANY_BYTE)) {
        ct_text_add(&syntax->respelled, "(?:.|\n)");
        self->at++;
    } else {
        copy(self, 1);
    }
}

ct_pattern_syntax ct_pattern_scan(const char *pattern, unsigned spelling) {
    ct_pattern_syntax syntax = {0};
    scanner self = {&syntax, spelling, pattern, .is_leading = true};
    bool is_branch_empty = true;
    while (*self.at && syntax.size <= CT_LARGEST_PATTERN) {
        char next = *self.at;
        syntax.has_empty_alternative |= is_branch_empty && strchr("|)", next);
        is_branch_empty = strchr("|(", next);
        if (strchr("*+?{", next))
            scan_repeat(&self);
        else
            scan_atom(&self);
        if (syntax.size > CT_LARGEST_PATTERN)
            note_mistake(&self, "with its repeats written out, it is past the limit of 5000 parts");
    }
    syntax.has_empty_alternative |= is_branch_empty && *pattern;
    return syntax;
}
