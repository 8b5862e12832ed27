#include "library/expect.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/wait.h>

bool is_recorded;

void check_result(ct_result *result, ct_verdict verdict, const char *pattern, const char *file,
                  int line) {
    static const char *const names[] = {"pass", "fail", "skip", "error"};
    static char reason[32768];
    ct_verdict seen = ct_result_verdict(result);
    (void)snprintf(reason, sizeof reason, "%s", ct_result_reason(result));
    ct_result_free(result);
    if (seen != verdict) {
        (void)fprintf(stderr, "expected %s, but saw %s: %s\n", names[verdict], names[seen], reason);
        _fail(file, line);
    }
    check_match(reason, pattern, true, file, line);
}

void check_timeout(ct_result *result, const char *file, int line) {
    if (ct_result_verdict(result) == CT_ERROR)
        check_result(result, CT_ERROR, "^the set-up did not finish: the child timed out", file,
                     line);
    else
        check_result(result, CT_FAIL, "^hang: the child timed out", file, line);
}

size_t count_descriptors(void) {
    DIR *descriptors = opendir("/proc/self/fd");
    size_t count = 0;
    while (descriptors && readdir(descriptors))
        count++;
    if (descriptors)
        closedir(descriptors);
    return count;
}

bool has_children(void) {
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}
