#include "support/match.h"

#include "testing.h"

#include <regex.h>
#include <stdio.h>

void check_match(const char *text, const char *pattern, bool wanted, const char *file, int line) {
    regex_t compiled;
    assert_non_null(text);
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    if (matches == wanted)
        return;
    (void)fprintf(stderr, "/%s/ should %smatch:\n%s\n", pattern, wanted ? "" : "not ", text);
    _fail(file, line);
}
