/* A deliberate redirect is followed, and what comes of it is judged. A wild jump still fails. */
#include "verdicts/rows.h"

#define NULL_WRITE_BRIEFLY "--filter=sigsegv/null-write --timeout=1"

// clang-format off
static const row rows[] = {
    {AUDITS, "throws", NULL, NULL, "pass", "redirected.*throw_exception"},
    {AUDITS, "throws_on_another_stack", NULL, NULL, "pass", "redirected.*throw_exception"},
    {AUDITS, "throws_from_generated_code", NULL, NULL, "pass", "redirected"},
    {AUDITS, "throws_and_aborts", NULL, NULL, "pass", "redirected.*abort_on_exception"},
    {LIBRARY, "throws_on_another_stack", NULL, "--filter=sigsegv/null-call --filter=sigsegv/stack-overflow", "pass", "redirected"},
    {INJECTED | BODIES, "throws", NULL, "--expect-exit=70", "pass", ""},
    {INJECTED | BODIES, "throws_from_generated_code", NULL, "--expect-exit=70", "pass", ""},

    {AUDITS, "throws_and_spins", NULL, NULL_WRITE_BRIEFLY, "fail", "hang"},
    {AUDITS, "throws_and_crashes", NULL, NULL, "fail", ""},
    {LIBRARY, "throws_for_ever", NULL, NULL_WRITE_BRIEFLY, "fail", ""},

    {EVERY_WAY, "resumes_a_byte_on", NULL, NULL, "fail", "wild jump"},
    {AUDITS, "resumes_a_byte_back", NULL, NULL, "fail", "wild jump"},
    {AUDITS, "resumes_four_bytes_too_far", NULL, NULL, "fail", "wild jump"},
    {EVERY_WAY, "resumes_in_unmapped_memory", NULL, NULL, "fail", "wild jump"},
    {EVERY_WAY, "resumes_in_data", NULL, NULL, "fail", "wild jump"},

    {AUDITS, "throws", NULL, "--filter=sigsegv/chain-siginfo", "skip", ""},
    {LIBRARY, "throws", NULL, "--filter=sigsegv/chain-*", "skip", ""},
    {AUDITS, "throws", NULL, "--filter=sigsegv/sent", "fail", ""},
    {AUDITS, "throws_unless_sent", NULL, "--filter=sigsegv/sent", "pass", ""},

    /* Each body returns, so only the place of the resume tells them apart. */
    {DEATH, "fixes_up", "store_with_a_fix_up", "--expect-return", "pass", ""},
    {DEATH, "resumes_inside_the_store", "store_with_a_fix_up", "--expect-return", "fail", "wild jump"},
    {DEATH, "resumes_inside_the_fix_up", "store_with_a_fix_up", "--expect-return", "fail", "wild jump"},
    {RUN, "fixes_up", "store_with_a_fix_up", "--expect-exit=0", "pass", ""},
    {RUN, "resumes_inside_the_store", "store_with_a_fix_up", "--expect-exit=0", "fail", "wild jump"},
};
// clang-format on

int main(void) {
    return RUN_ROWS(rows);
}
