/* One reading of a regular expression: what in it would be misread, and how hard it is to match. */
#ifndef CT_INSPECT_PATTERN_SYNTAX_H
#define CT_INSPECT_PATTERN_SYNTAX_H

#include "base/text.h"

enum { CT_LARGEST_PATTERN = 5000 };

/* How a pattern is respelled. Each way, it can stand between parentheses. */
enum {
    CT_SPELL_FOR_TRE = 1,
    CT_SPELL_DOT_AS_ANY_BYTE = 2, /* for TRE */
    CT_SPELL_WITHIN_LINE = 4,     /* for TRE, whose [^a] takes a line feed despite REG_NEWLINE */
    CT_SPELL_CARET_AS_START = 8,  /* for glibc: a leading ^ is the start of the whole text */
};

typedef struct {
    ct_text respelled;
    const char *mistake; /* the first, or NULL */
    size_t size;         /* in atoms, with each {m,n} written out */
    size_t choices;      /* the classes, alternatives and repeats among them */
    bool has_empty_alternative;
    bool has_back_reference;
    bool has_anchor;
    bool has_inner_anchor; /* as in first.*^second */
} ct_pattern_syntax;

/* Takes any string; regcomp is the judge of what is malformed. The caller frees `respelled`. */
ct_pattern_syntax ct_pattern_scan(const char *pattern, unsigned spelling);

#endif
