/* ct_in_markers(), on compiled code and on code that only the child has. */
#include "library/expect.h"

#include <crashtest/crashers.h>

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OUTSIDE "^expected the fault between markers, but saw [^\n]*"
#define UNCLOSED OUTSIDE "never closed"

#define PAGE ((size_t)getpagesize())

enum { MARKER = 8, ALIGNMENT = BY_PROCESSOR(1, 4) };

static void inside(void *unused) {
    (void)unused;
    CT_MARK_BEGIN();
    __asm__ volatile(BY_PROCESSOR("ud2", "udf 0"));
    CT_MARK_END();
}

static void between_regions(void *unused) {
    (void)unused;
    CT_MARK_BEGIN();
    CT_MARK_END();
    __asm__ volatile(BY_PROCESSOR("ud2", "udf 0"));
    CT_MARK_BEGIN();
    CT_MARK_END();
}

static void calls_from_inside(void *unused) {
    (void)unused;
    CT_MARK_BEGIN();
    ct_crash_null_call();
    CT_MARK_END();
}

static void does_nothing(void *unused) {
    (void)unused;
}

static void only_a_fault_in_a_region_passes(void **state) {
    (void)state;
    expect_pass(inside, ct_in_markers(), ct_signal(SIGILL));
    expect_fail(OUTSIDE "SIGILL", between_regions, ct_in_markers());
    expect_fail(OUTSIDE "by a jump", calls_from_inside, ct_in_markers());
    expect_fail("no fault", does_nothing, ct_in_markers());
    assert_crash(crash_divide(), ct_in_markers());
}

static void markers_change_no_register_or_flag(void **state) {
    (void)state;
    register uint64_t moved_to __asm__(BY_PROCESSOR("rbx", "x1")) = UINT64_MAX;
    bool carry = false;
    __asm__ volatile(BY_PROCESSOR("stc", "cmp xzr, xzr") "\n\t" CT_MARKER_CODE(111)
                         CT_MARKER_CODE(222) BY_PROCESSOR("setc %1", "cset %w1, cs")
                     : "+r"(moved_to), "=r"(carry));
    assert_true(moved_to == UINT64_MAX && carry);
}

static void step_over_trap(int signo, siginfo_t *info, void *context) {
    (void)info;
    ((ucontext_t *)context)->uc_mcontext.BY_PROCESSOR(gregs[REG_RIP] += 2, pc += 4);
    (void)signal(signo, SIG_DFL);
}

static void survive_one_trap(void *unused) {
    (void)unused;
    const struct sigaction action = {.sa_sigaction = step_over_trap, .sa_flags = SA_SIGINFO};
    sigaction(SIGILL, &action, NULL);
}

static void inside_then_outside(void *unused) {
    inside(unused);
    between_regions(unused);
}

static void outside_then_inside(void *unused) {
    between_regions(unused);
    inside(unused);
}

static void the_judged_fault_is_the_one_that_counts(void **state) {
    (void)state;
    const ct_clause survivor = ct_setup(survive_one_trap, NULL);
    expect_pass(inside_then_outside, survivor, ct_in_markers());
    expect_fail(OUTSIDE, outside_then_inside, survivor, ct_in_markers());
    expect_fail(OUTSIDE, inside_then_outside, survivor, ct_in_markers(), ct_last_fault());
    expect_pass(outside_then_inside, survivor, ct_in_markers(), ct_last_fault());
}

/* One letter for each piece: [ and ] are markers, u raises SIGILL and 3 SIGTRAP, a dot is the gap,
 * and a bar is a page that is not executable, which parts two mappings. The child jumps to the
 * trap. */
typedef struct {
    const char *pieces;
    size_t gap;
    bool is_execute_only;
} layout;

/* By the byte, so that this program holds no stray marker of its own. */
static uint8_t *add_marker(volatile uint8_t *at, uint8_t number) {
    static const volatile uint64_t blank = BY_PROCESSOR(0x90676400000000bb, 0x1f2003d5d2800001);
    uint64_t bytes = blank | (uint64_t)number << BY_PROCESSOR(8, 5);
    for (size_t i = 0; i < MARKER; i++)
        at[i] = (uint8_t)(bytes >> 8 * i);
    return (uint8_t *)at + MARKER;
}

CT_NO_SANITIZE static void generate_and_run(void *argument) {
    const layout *plan = argument;
    size_t size = (strlen(plan->pieces) * (plan->gap + MARKER) / PAGE + 1) * PAGE;
    uint8_t *code = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    code += PAGE;
    mprotect(code, size, PROT_READ | PROT_WRITE | PROT_EXEC);
    uint8_t *at = code;
    uint8_t *entry = code;
    for (const char *piece = plan->pieces; *piece; piece++) {
        if (*piece == '[' || *piece == ']') {
            at = add_marker(at, *piece == '[' ? 111 : 222);
        } else if (*piece == '.') {
            at += plan->gap;
        } else if (*piece == '|') {
            mprotect(at + (PAGE - (uintptr_t)at % PAGE), PAGE, PROT_READ | PROT_WRITE);
        } else {
            const uint32_t trap =
                *piece == 'u' ? BY_PROCESSOR(0x0b0f, 0) : BY_PROCESSOR(0xcc, 0xd4200000);
            size_t length = BY_PROCESSOR(*piece == 'u' ? 2 : 1, sizeof trap);
            entry = memcpy(at, &trap, length);
            at += length;
        }
    }
    if (plan->is_execute_only)
        mprotect(code, size, PROT_EXEC);
    ((void (*)(void))(uintptr_t)entry)();
}

#define expect_generated(verdict, pattern, ...)                                                    \
    assert_result(                                                                                 \
        ct_run(generate_and_run, &(layout){.pieces = __VA_ARGS__}, CLAUSES(ct_in_markers())),      \
        verdict, pattern)

static void the_nearest_markers_decide(void **state) {
    (void)state;
    expect_generated(CT_PASS, "SIGILL", "[u]");
    expect_generated(CT_PASS, "SIGILL", "[][u][]");
    expect_generated(CT_FAIL, OUTSIDE, "u");
    expect_generated(CT_FAIL, OUTSIDE, "u[]");
    expect_generated(CT_FAIL, OUTSIDE, "[]u");
    expect_generated(CT_FAIL, OUTSIDE, "[]u]");
    expect_generated(CT_FAIL, OUTSIDE, "[]u[]");
    expect_generated(CT_FAIL, UNCLOSED, "[u");
    expect_generated(CT_FAIL, UNCLOSED, "[u[]");
}

static void a_trap_counts_where_it_is_and_not_where_it_resumes(void **state) {
    (void)state;
    expect_generated(CT_PASS, "SIGTRAP", "[3]");
    expect_generated(CT_FAIL, OUTSIDE, "3[]");
    expect_generated(CT_FAIL, OUTSIDE, "[]3");
}

static void a_region_may_have_any_length(void **state) {
    (void)state;
    for (size_t gap = PAGE - 3 * MARKER; gap <= PAGE + MARKER; gap += ALIGNMENT)
        expect_generated(CT_PASS, "SIGILL", ".[.u.].", .gap = gap);
    expect_generated(CT_PASS, "SIGILL", "[.u.]", .gap = 20 << 20);
    expect_generated(CT_FAIL, OUTSIDE, "[].u.]", .gap = 1 << 20);
}

static void a_region_ends_with_its_mapping(void **state) {
    (void)state;
    expect_generated(CT_FAIL, UNCLOSED, "[u|.]", .gap = 3 * PAGE);
    expect_generated(CT_FAIL, OUTSIDE, "[|.u]", .gap = 3 * PAGE);
}

static void code_that_cannot_be_read_is_skipped(void **state) {
    (void)state;
    expect_generated(CT_SKIP, "could not be read", "[u]", .is_execute_only = true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_fault_in_a_region_passes),
        cmocka_unit_test(markers_change_no_register_or_flag),
        cmocka_unit_test(the_judged_fault_is_the_one_that_counts),
        cmocka_unit_test(the_nearest_markers_decide),
        cmocka_unit_test(a_trap_counts_where_it_is_and_not_where_it_resumes),
        cmocka_unit_test(a_region_may_have_any_length),
        cmocka_unit_test(a_region_ends_with_its_mapping),
        cmocka_unit_test(code_that_cannot_be_read_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
