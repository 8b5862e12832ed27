/* The findings reader, on reports that gcc 12's, clang 14's and clang 23's runtimes wrote. */
#include "base/msan.h"
#include "inspect/sanitizers/findings.h"
#include "support/scratch.h"
#include "testing.h"

#include <signal.h>
#include <stdio.h>

#define OVERFLOW_LINE "a.c:1:2: runtime error: signed integer overflow: 2147483647 + 1\n"

static ct_findings read_in_pieces(const char *text, size_t piece) {
    ct_finding_reader reader = {0};
    ct_findings findings = {0};
    for (size_t at = 0, size = strlen(text); at < size; at += piece)
        assert_true(
            ct_findings_read(&reader, text + at, size - at < piece ? size - at : piece, &findings));
    return findings;
}

/* `expected` has a line "TOOL KIND LOCATION" for each finding. */
static void assert_reads(const char *text, size_t piece, const char *expected) {
    ct_findings findings = read_in_pieces(text, piece);
    char seen[1024] = "";
    CT_EACH (finding, &findings)
        (void)snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s %s %s\n",
                       ct_finding_tool_name(finding), finding->kind, finding->location);
    assert_string_equal(seen, expected);
    free(findings.items);
}

#define ASAN "AddressSanitizer "
#define UBSAN "UndefinedBehaviorSanitizer "
#define TYSAN "TypeSanitizer type-aliasing-violation commit /src/ty.c:2:43\n"
#define BOTH_UBSAN                                                                                 \
    UBSAN "signed-integer-overflow bug.c:13:31\n" UBSAN "divide-by-zero bug.c:13:42\n"

static void real_reports_in_pieces_of_any_size(void **state) {
    (void)state;
    static const struct {
        const char *path, *expected;
    } reports[] = {
        {REPORTS "gcc-overflow.txt", ASAN "heap-buffer-overflow commit /src/bug.c:10\n"},
        {REPORTS "gcc-unsymbolized.txt", ASAN "heap-buffer-overflow (/src/bug+0x12e2)\n"},
        {REPORTS "gcc-leak.txt", "LeakSanitizer memory-leak commit /src/bug.c:12\n"},
        {REPORTS "gcc-race.txt", "ThreadSanitizer data-race commit /src/bug.c:15\n"},
        {REPORTS "gcc-ubsan.txt", BOTH_UBSAN},
        {REPORTS "clang-colour.txt", ASAN "heap-buffer-overflow commit /src/bug.c:10:28\n"},
        {REPORTS "clang-double-free.txt", ASAN "double-free commit /src/bug.c:17:5\n"},
        {REPORTS "clang-segv.txt", ASAN "SEGV commit /src/bug.c:16:42\n"},
        {REPORTS "clang-race.txt", "ThreadSanitizer data-race commit /src/bug.c:15:66\n"},
        {REPORTS "clang-msan.txt",
         "MemorySanitizer use-of-uninitialized-value commit /src/bug.c:14:9\n"},
        {REPORTS "clang-ubsan.txt", BOTH_UBSAN UBSAN "FPE commit /src/bug.c:13:42\n"},
        {REPORTS "clang-type.txt", TYSAN TYSAN},
        {REPORTS "clang-realtime.txt",
         "RealtimeSanitizer unsafe-library-call commit /src/rt.c:3:51\n"},
        {REPORTS "clang-hwasan.txt", "HWAddressSanitizer tag-mismatch commit /src/hw.c:2:66\n"},
        {REPORTS "clang-numerical.txt",
         "NumericalStabilitySanitizer inconsistent commit /src/ns.c:2:51\n"},
    };
    for (size_t i = 0; i < CT_COUNT(reports); i++) {
        char *text = read_file(reports[i].path);
        for (size_t piece = 1; piece < 8192; piece += 1 + piece / 8)
            assert_reads(text, piece, reports[i].expected);
        free(text);
    }
}

static void a_signal_report_names_its_signal_and_process(void **state) {
    (void)state;
    ct_findings findings = read_in_pieces("==a.out==75==ERROR: "
                                          "AddressSanitizer: stack-overflow on address 0x1\n",
                                          1);
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items[0].signo, SIGSEGV);
    assert_int_equal(findings.items[0].process, 75);
    free(findings.items);
}

static void a_headline_is_found_wherever_a_flood_is_cut(void **state) {
    (void)state;
    enum { PIECE = 4096 };
    static char text[3 * PIECE];
    for (size_t start = PIECE - 100; start < PIECE + 600; start++) {
        memset(text, 'x', sizeof text - 1);
        memcpy(text + start, "\n" OVERFLOW_LINE, sizeof OVERFLOW_LINE);
        assert_reads(text, PIECE, UBSAN "signed-integer-overflow a.c:1:2\n");
    }
}

static void a_programs_unfinished_line_hides_nothing(void **state) {
    (void)state;
    assert_reads("\r\033[2K" OVERFLOW_LINE, 1, UBSAN "signed-integer-overflow a.c:1:2\n");
    static char text[8192];
    for (size_t size = 900; size < 2100; size += 7) {
        memset(text, 'x', size);
        memcpy(text + size, OVERFLOW_LINE, sizeof OVERFLOW_LINE);
        ct_findings findings = read_in_pieces(text, sizeof text);
        assert_int_equal(findings.count, 1);
        assert_string_equal(findings.items[0].kind, "signed-integer-overflow");
        free(findings.items);
    }
}

static void notices_are_no_findings_but_breakdowns_are(void **state) {
    (void)state;
    assert_reads("==1==WARNING: AddressSanitizer failed to allocate 0xffff bytes\n"
                 "WARNING: ThreadSanitizer: memory layout is incompatible\n"
                 "ThreadSanitizer: reported 1 warnings\n",
                 1, "");
    assert_reads("==1==LeakSanitizer has encountered a fatal error.\n", 1,
                 "a sanitizer unknown \n");
}

static void a_report_of_an_unknown_kind_is_a_finding(void **state) {
    (void)state;
    assert_reads("==1==ERROR: AddressSanitizer: new-kind on address 0x1\n", 1, ASAN "new-kind \n");
    assert_reads("==1==ERROR: NextSanitizer: new-kind\n", 1, "NextSanitizer new-kind \n");
    assert_reads("Oops\nSUMMARY: NextSanitizer: new-kind a.c:1\n", 1, "NextSanitizer new-kind \n");
    assert_reads("ERROR: no input for the HtmlSanitizer: giving up\n", 1, "");
}

static void repeats_do_not_crowd_out_a_new_kind(void **state) {
    (void)state;
    static char text[65536];
    size_t size = 0;
    for (int line = 0; line < 500; line++)
        size += (size_t)sprintf(text + size, "a.c:%d:1: runtime error: division by zero\n", line);
    memcpy(text + size, OVERFLOW_LINE, sizeof OVERFLOW_LINE);
    ct_findings findings = read_in_pieces(text, 100);
    assert_in_range(findings.count, 2, 32);
    assert_string_equal(findings.items[findings.count - 1].kind, "signed-integer-overflow");
    free(findings.items);
}

#define LEAK(bytes, pc) "Direct leak of " #bytes " byte(s)\n    #0 0x10 \n    #1 " #pc " \n\n"
#define LEAKS(list) "==1==ERROR: LeakSanitizer: detected memory leaks\n\n" list

static bool are_among(const char *part, const char *whole) {
    ct_findings some = read_in_pieces(part, 5);
    ct_findings all = read_in_pieces(whole, 5);
    bool among = ct_leaks_are_among(&some.items[0].leaks, &all.items[0].leaks);
    free(some.items);
    free(all.items);
    return among;
}

static void leaks_are_compared_stack_by_stack(void **state) {
    (void)state;
    const char *hosts = LEAKS(LEAK(100, 0x20) LEAK(50, 0x30));
    assert_true(are_among(hosts, hosts));
    assert_true(are_among(LEAKS(LEAK(40, 0x30)), hosts));
    assert_false(are_among(LEAKS(LEAK(60, 0x30)), hosts));
    assert_false(are_among(LEAKS(LEAK(1, 0x40)), hosts));
    assert_false(are_among(LEAKS(""), hosts));
}

int main(void) {
    ct_msan_enter_harness();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_reports_in_pieces_of_any_size),
        cmocka_unit_test(a_signal_report_names_its_signal_and_process),
        cmocka_unit_test(a_headline_is_found_wherever_a_flood_is_cut),
        cmocka_unit_test(a_programs_unfinished_line_hides_nothing),
        cmocka_unit_test(notices_are_no_findings_but_breakdowns_are),
        cmocka_unit_test(a_report_of_an_unknown_kind_is_a_finding),
        cmocka_unit_test(repeats_do_not_crowd_out_a_new_kind),
        cmocka_unit_test(leaks_are_compared_stack_by_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
