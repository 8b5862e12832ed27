/* A long audit shows each cause once, on the console and in JSON. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 35 quick cases, which is too many to list. */
#define LONG_RUN "--filter=sig[!u]*/chain-[dmps]*", "--filter=*/keeps-siginfo"
#define EVERY_SIGNAL "\\{sigfpe,sigsegv,sigbus,sigill,sigtrap,sigabrt,sigsys\\}"
#define NEVER_CHAINS HANDLER("chaining", "never_chains")
#define NO_CHAIN_MASK                                                                              \
    IF_WRAPPED("a " WRAPPED_REASON, "the subject never calls the previous handler")
#define RESETHAND IF_WRAPPED("", "sigfpe/chain-resethand ")
#define NO_HANDLER                                                                                 \
    IF_WRAPPED("28", "35") "  the subject has no handler for SIGFPE, SIGSEGV, [A-Z, ]*"

static void expect(process run, int status, const char *pattern) {
    assert_exit(&run, status);
    assert_matches(run.out, pattern);
    process_free(&run);
}

/* `expected` has "ID: CASE CASE; " for each finding. */
static void expect_findings(process run, const char *expected) {
    json_t *report = report_parse(run.out);
    const json_t *findings = json_object_get(report, "findings");
    assert_true(json_is_array(findings));
    char *seen = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&seen, &size);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const json_t *cases = json_object_get(finding, "cases");
        (void)fprintf(out, "%s:", string_at(finding, "id"));
        for (size_t k = 0; k < json_array_size(cases); k++)
            (void)fprintf(out, " %s", json_string_value(json_array_get(cases, k)));
        (void)fprintf(out, "; ");
        assert_non_null(strstr(string_at(finding, "replay"), string_at(finding, "example")));
    }
    assert_int_equal(fclose(out), 0);
    assert_string_equal(seen, expected);
    free(seen);
    json_decref(report);
    process_free(&run);
}

#define FINDINGS(library, symbol, ...)                                                             \
    crashtest(HANDLER(library, symbol), "--format=json", __VA_ARGS__)

static void one_cause_is_one_entry(void **state) {
    (void)state;
    expect(crashtest(LONG_RUN, NEVER_CHAINS), 1,
           "^FPE +SEGV +BUS +ILL +TRAP +ABRT +SYS [^\n]*\n"
           "(#1 +){7}chain-siginfo, chain-plain\n"
           "(ok +){7}chain-default, keeps-siginfo\n"
           "(- +){7}chain-mask\n\n"
           "#1  difference: [^\n]*never called: " EVERY_SIGNAL "/\\{chain-siginfo,chain-plain\\}\n"
           "    sigfpe/chain-siginfo: [^\n]*killed by SIGFPE\n"
           "    timeline: SIGFPE (FPE_FLTDIV|SI_USER[^>]*) > entered the handler [^\n]*killed by "
           "SIGFPE\n"
           "    remedy: Save the old action[^\n]*\n"
           "    replay: [^\n]* --filter=sigfpe/chain-siginfo --handler=[^\n]*:never_chains\n\n"
           "SKIP +7  " NO_CHAIN_MASK "[^\n]*\n\n"
           "35 cases: 14 passed, 14 failed, 7 skipped");
}

static void verbose_and_one_mode_list_each_case(void **state) {
    (void)state;
    expect(crashtest(LONG_RUN, NEVER_CHAINS, "--verbose"), 1,
           "\nFAIL  sigsys/chain-plain [^\n]*\\. Save the old action");
    expect(crashtest("--mode=sigill", NEVER_CHAINS), 1, "^PASS  sigill/.*\nFAIL  sigill/chain-");
}

static void a_circumstance_is_blamed_only_if_it_matters(void **state) {
    (void)state;
    expect_findings(FINDINGS("conduct", "loops", "--filter=sigsegv/null-write",
                             "--filter=sigsegv/chain-ignore"),
                    "fault-loop: sigsegv/null-write sigsegv/chain-ignore; ");
    expect_findings(FINDINGS("chaining", "calls_sig_ign", "--filter=sigsegv/null-write",
                             "--filter=sigsegv/chain-ignore"),
                    "under-sig-ign: sigsegv/chain-ignore; ");
    expect_findings(FINDINGS("chaining", "aborts_for_sig_dfl", "--filter=sigfpe/chain-*",
                             "--filter=sigfpe/keeps-siginfo"),
                    "other-death: sigfpe/chain-default " RESETHAND "sigfpe/keeps-siginfo; ");
    expect_findings(FINDINGS("right", "install", "--filter=sigfpe/chain-*"), "");
}

static void a_defect_comes_before_a_difference(void **state) {
    (void)state;
    expect_findings(
        FINDINGS("chaining", "counts_on_a_second_fault", "--filter=sigsegv/sent",
                 ("--filter=" MODE_PAST "/sent"), ("--filter=" MODE_PAST "/recovers-twice")),
        "recovers-once: " MODE_PAST "/recovers-twice; swallows: sigsegv/sent " MODE_PAST "/sent; ");
}

static void a_baseline_shortens_what_is_known(void **state) {
    (void)state;
    expect(crashtest(LONG_RUN, NEVER_CHAINS, "--format=json", "--output=old"), 1, "^FPE ");
    expect(crashtest(LONG_RUN, NEVER_CHAINS, "--baseline=old"), 0,
           "\n#1 [^\n]*\\[known failure]\n\nSKIP.*0 new failures, 14 known");
    expect(crashtest(LONG_RUN, HANDLER("right", "install"), "--baseline=old"), 0,
           "\n" EVERY_SIGNAL "/\\{chain-siginfo,chain-plain\\} \\[mended");
}

static void a_new_failure_stands_out_among_known_ones(void **state) {
    (void)state;
    write_file("old", "{\"format\": 1, \"cases\": ["
                      "{\"name\": \"sigfpe/chain-siginfo\", \"verdict\": \"fail\"},"
                      "{\"name\": \"sigbus/chain-mask\", \"verdict\": \"pass\"}]}");
    expect(crashtest(LONG_RUN, NEVER_CHAINS, "--baseline=old"), 1,
           "\\[new failure]; sigfpe/chain-siginfo \\[known failure]\n"
           ".*replay: [^\n]*--filter=sigsegv/chain-siginfo .*\nsigbus/chain-mask \\[lost");
}

static void errors_and_skips_take_a_line_for_each_reason(void **state) {
    (void)state;
    expect(crashtest(LONG_RUN, HANDLER("right", "installs_nothing")), 77,
           "\n\nSKIP +" NO_HANDLER "SIGSYS\n" IF_WRAPPED("SKIP +7 ", "\n"));
    expect(
        crashtest(LONG_RUN, "--ready=stdout:READY", "--", "sh", "-c", "echo broken >&2; exit 9"), 3,
        "\n(err +){7}chain-siginfo.*\n\nERROR +35 [^\n]*status 9.* broken\n    replay: [^\n]*\n\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_cause_is_one_entry),
        cmocka_unit_test(verbose_and_one_mode_list_each_case),
        cmocka_unit_test(a_circumstance_is_blamed_only_if_it_matters),
        cmocka_unit_test(a_defect_comes_before_a_difference),
        scratch_test(a_baseline_shortens_what_is_known),
        scratch_test(a_new_failure_stands_out_among_known_ones),
        cmocka_unit_test(errors_and_skips_take_a_line_for_each_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
