/* The kinds of finding that are known by name, and which sanitizers report each. */
#ifndef CT_INSPECT_SANITIZERS_KINDS_H
#define CT_INSPECT_SANITIZERS_KINDS_H

#include <stddef.h>

typedef enum {
    CT_TOOL_ASAN = 1,
    CT_TOOL_LSAN = 2,
    CT_TOOL_MSAN = 4,
    CT_TOOL_TSAN = 8,
    CT_TOOL_UBSAN = 16,
    CT_TOOL_HWASAN = 32,
    CT_TOOL_RTSAN = 64,
    CT_TOOL_TYSAN = 128,
    CT_TOOL_OTHER = 256,
} ct_tool;

#define CT_KIND_LEAK "memory-leak"
#define CT_KIND_UNKNOWN "unknown"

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
