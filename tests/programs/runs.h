/* Runs the command on the programs of this folder. actor/ has the steps that they take. */
#ifndef CT_TESTS_PROGRAMS_RUNS_H
#define CT_TESTS_PROGRAMS_RUNS_H

#include "support/command.h"
#include "support/scratch.h"

#define ACTOR (PROGRAMS "/actor")
#define STATIC_ACTOR (PROGRAMS "/static")
#define STRIPPED_ACTOR (PROGRAMS "/stripped")
#define ASAN_ACTOR (PROGRAMS "/asan")
#define HOST (PROGRAMS "/host")

#define ON_MARKER "--ready=stdout:READY"

/* A wrapper script. Its "$@" is the words that follow. */
#define SHELL(script) "sh", "-c", script, "sh"

/* For a run whose point is that it times out, whatever it had got to by then. */
#define BRIEFLY "--timeout=0.2"

enum { PASSES = 0, FAILS = 1, REFUSED = 2, IN_ERROR = 3, SKIPPED = 77 };

/* The pattern must match its stdout, or its stderr if it is refused. */
#define assert_command(status, pattern, ...)                                                       \
    check_command(WORDS(CRASHTEST, "--timeout=60", __VA_ARGS__), status, pattern, __FILE__,        \
                  __LINE__)
#define assert_run(status, pattern, ...) assert_command(status, pattern, "run", __VA_ARGS__)

void check_command(const char *const *words, int status, const char *pattern, const char *file,
                   int line);

/* Skips the test on the emulated machine, which has no Python. */
void need_python(void);

/* Runs a shell command that must succeed. */
#define assert_shell(script) check_shell(script, __FILE__, __LINE__)
void check_shell(const char *script, const char *file, int line);

#endif
