#include "programs/runs.h"

void check_command(const char *const *words, int status, const char *pattern, const char *file,
                   int line) {
    process run = process_run((launch){.argv = words, .environment = WORDS("ASAN_OPTIONS")});
    check_exit(&run, status, file, line);
    check_match(status == REFUSED ? run.err : run.out, pattern, true, file, line);
    if (status == REFUSED)
        check_match(run.out, ".", false, file, line);
    process_free(&run);
}

void check_shell(const char *script, const char *file, int line) {
    process run = process_run((launch){.argv = WORDS("sh", "-ec", script)});
    check_exit(&run, 0, file, line);
    process_free(&run);
}

void need_python(void) {
    if (IS_EMULATED)
        skip();
}
