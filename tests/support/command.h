/* Runs the built command, and reads its JSON report. CRASHTEST is the command's path, and SUBJECTS
 * the folder of the libraries from tests/subjects. */
#ifndef CT_TESTS_SUPPORT_COMMAND_H
#define CT_TESTS_SUPPORT_COMMAND_H

#include "support/match.h"
#include "support/process.h"
#include "support/processor.h"
#include "support/wrappers.h"
#include "testing.h"

#include <jansson.h>

#define crashtest(...) process_run((launch){.argv = WORDS(CRASHTEST, __VA_ARGS__)})

/* HANDLER("conduct", "hangs") is the option for that subject. */
#define HANDLER(library, symbol) ("--handler=" SUBJECTS "/lib" library ".so:" symbol)

/* Each fails the test if what it is asked for is not there. Release a report with json_decref. */
json_t *parse_json(const char *text);
json_t *report_parse(const char *text);
json_t *report_case(const json_t *report, const char *name);
const char *string_at(const json_t *object, const char *key);
json_int_t integer_at(const json_t *object, const char *key);

/* The cases' names in order, each followed by a space. The caller frees it. */
char *report_names(const json_t *report);

/* `pattern` must match "REASON\nDETAIL". */
void assert_verdict(const json_t *item, const char *verdict, const char *pattern);

/* A case that may be skipped: a glob for its name, and a pattern for the reason. */
typedef struct {
    const char *cases;
    const char *reason;
} accepted_skip;

/* Every case passed, or was skipped as a row accepts. The rows end in one that is all NULL. */
/* Faults that no AArch64 processor has, or only some. */
#define SKIPS_OF_AARCH64                                                                           \
    {"*/@(int-div|int-overflow|x87-div|misaligned-sse|alignment-check)", "AArch64"},               \
        {"sigfpe/@(advance|registers)", "AArch64"},                                                \
        {"sigfpe/float-*", "cannot unmask floating-point exceptions"},                             \
        {"*/pointer-auth*", "no pointer authentication|which pointer-auth(-trap)? tries"}, {       \
        "sigsegv/tag-mismatch", "no memory tagging"                                                \
    }

void assert_passed_or_accepted(const json_t *report, const accepted_skip *skips);

#endif
