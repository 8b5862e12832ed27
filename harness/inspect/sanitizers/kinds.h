/* The kinds of finding that are known by name, and which sanitizers report each. */
#ifndef CT_INSPECT_SANITIZERS_KINDS_H
#define CT_INSPECT_SANITIZERS_KINDS_H

#include <stddef.h>

typedef struct {
    const char *name;
    unsigned tools;     /* ct_tool bits */
    const char *phrase; /* in a headline that does not begin with the name, or NULL */
} ct_kind;

/* The first whose phrase fits a headline is its kind. */
extern const ct_kind ct_kinds[];
extern const size_t ct_kind_count;

/* What a sanitizer's handler calls a fatal signal. The last has no name. */
typedef struct {
    const char *name;
    int signo;
} ct_signal_kind;

extern const ct_signal_kind ct_signal_kinds[];

#endif
