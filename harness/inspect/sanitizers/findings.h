/* Reading what the sanitizers print. It takes the text as it comes, in fixed memory. */
#ifndef CT_INSPECT_SANITIZERS_FINDINGS_H
#define CT_INSPECT_SANITIZERS_FINDINGS_H

#include "base/array.h"
#include "inspect/sanitizers/kinds.h"

#include <stdbool.h>
#include <stdint.h>

/* Begins the name of a log file that cannot be opened, so a runtime quotes it before a report. */
#define CT_NO_REPORT_FILE "(no file for a sanitizer's report after vfork or clone)"

/* The leaks of one report, by a hash of the stack that allocated them. */
typedef struct {
    struct {
        uint64_t stack, bytes;
    } items[64];
    size_t count;
    uint64_t total; /* also of those that found no room */
} ct_leaks;

typedef struct {
    ct_tool tool;        /* 0 if not known */
    char other_tool[48]; /* the name of a CT_TOOL_OTHER */
    char kind[64];
    char headline[192];
    char location[256];
    int signo;   /* if it only reports a fatal signal, which is no finding of its own */
    int process; /* that wrote it, or 0 if the headline does not say */
    bool in_setup;
    bool is_cmockas_call; /* its second frame, an interceptor's caller, is in cmocka */
    ct_leaks leaks;
} ct_finding;

typedef CT_ARRAY(ct_finding) ct_findings;

/* All zeroes is a new reader. */
typedef struct {
    char line[1024];
    size_t size;
    bool in_escape_code;
    size_t open; /* 1 + the index of the finding whose frames and summary are to come, or 0 */
    bool is_located;
    uint64_t leak_size; /* of the leak whose stack is being read */
    uint64_t leak_hash;
    bool in_setup; /* the reader's user sets this, and a CT_END_OF_SETUP byte clears it */
} ct_finding_reader;

enum { CT_END_OF_SETUP = 1 };

/* Adds the findings in the next piece of text. After the first few, it adds only new kinds. Returns
 * false when memory runs out. */
bool ct_findings_read(ct_finding_reader *reader, const char *bytes, size_t size,
                      ct_findings *findings);

/* The first report of leaks, or NULL. */
const ct_finding *ct_findings_leak(const ct_findings *findings);

/* Whether `whole` has all of these leaks, from the same stacks. False if `part` is empty. */
bool ct_leaks_are_among(const ct_leaks *part, const ct_leaks *whole);

/* The return address that ASan gives in the headline of a bad access, or 0. */
uintptr_t ct_finding_pc(const ct_finding *finding);

/* "AddressSanitizer", ... */
const char *ct_tool_name(ct_tool tool);
const char *ct_finding_tool_name(const ct_finding *finding);

#endif
