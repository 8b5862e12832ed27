/* The decoder in PoCL 3.1's SIGFPE handler is wrong on three classes of divide. */
#include "support/command.h"

#include <string.h>

/* Another release may have mended them. */
static bool is_the_known_release(void) {
    process query = process_run(
        (launch){.argv = WORDS("dpkg-query", "--show", "-f=${Version}", "pocl-opencl-icd")});
    bool known = strncmp(query.out, "3.1-", 4) == 0;
    process_free(&query);
    return known;
}

static void three_classes_are_found(void **state) {
    (void)state;
    if (!is_the_known_release())
        skip();
    process run = crashtest(("--handler=" POCL_SUBJECT ":install"), "--filter=sigfpe/advance",
                            "--filter=sigfpe/int-div", "--filter=sigfpe/sent", "--timeout=60",
                            "--format=json");
    if (IF_MSAN(true, false)) { /* it would need an instrumented OpenCL */
        assert_exit(&run, 3);
        assert_matches(run.out, "during the set-up, MemorySanitizer reported");
        process_free(&run);
        skip();
    }
    assert_exit(&run, 1);
    json_t *report = report_parse(run.out);
    assert_verdict(report_case(report, "sigfpe/int-div"), "pass", "resumed");
    assert_verdict(report_case(report, "sigfpe/sent"), "fail", "swallowed");
    const json_t *advance = report_case(report, "sigfpe/advance");
    assert_verdict(advance, "fail", " x  4 bytes too far: displacement on rbp or r13\n");
    assert_verdict(advance, "fail", " x  4 bytes short: SIB with no base\n");
    assert_verdict(advance, "fail", " x  not advanced: four or more prefixes\n");
    assert_no_match(string_at(advance, "detail"), "( x  .*){4}");
    json_decref(report);
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(three_classes_are_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
