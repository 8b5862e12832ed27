/* Reading what the sanitizers print. It takes the text as it comes, in fixed memory. */
#ifndef CT_INSPECT_FINDINGS_H
#define CT_INSPECT_FINDINGS_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CT_TOOL_ASAN = 1,
    CT_TOOL_LSAN = 2,
    CT_TOOL_MSAN = 4,
    CT_TOOL_TSAN = 8,
    CT_TOOL_UBSAN = 16,
} ct_tool;

#define CT_KIND_LEAK "memory-leak"
#define CT_KIND_UNKNOWN "unknown"

typedef struct {
    ct_tool tool; /* 0 if not known */
    char kind[64];
    char headline[192];
    char location[256];
    int signo; /* if it only reports a fatal signal, which is no finding of its own */
    bool in_setup;
    uint64_t leaked_bytes;
} ct_finding;

typedef CT_ARRAY(ct_finding) ct_findings;

/* All zeroes is a new reader. */
typedef struct {
    char line[1024];
    size_t size;
    bool in_escape_code;
    bool has_open_finding; /* the last one, whose frames and summary are still to come */
    bool is_located;
    bool in_setup; /* the reader's user sets this, and a CT_END_OF_SETUP byte clears it */
} ct_finding_reader;

enum { CT_END_OF_SETUP = 1 };

/* Adds the findings in the next piece of text. After the first few, it adds only new kinds. Returns
 * false when memory runs out. */
bool ct_findings_read(ct_finding_reader *reader, const char *bytes, size_t size,
                      ct_findings *findings);

/* "AddressSanitizer", ... */
const char *ct_tool_name(ct_tool tool);

#endif
