/* The standing rules, and the choice of the fatal fault. The case's own judge passes anything. */
#include "base/msan.h"
#include "judge/scene.h"
#include "support/match.h"
#include "testing.h"

enum { PC = 0x1000, IN_HANDLER = 0x5000, SP = 0x900000 };

#define SEGV_AT(where) .signo = SIGSEGV, .code = SEGV_MAPERR, .at.pc = (where), .sp = SP
#define REAL(where) SEGV_AT(where), .address = 8, .is_by_processor = true
#define HANDLED .handler.serial = 1
#define RESUMED(how, where) HANDLED, .outcome = (how), .resumed.at.pc = (where)
#define OWN REAL(IN_HANDLER), .within = 1
#define KILLED .end = {CT_END_KILLED, SIGSEGV}
#define EXITED .end = {CT_END_EXITED, 1}

typedef struct {
    ct_story story;
    ct_fault faults[3];
} tale;

typedef struct {
    ct_ruling verdict;
    const char *reason;
    ct_observation seen;
    tale tales[2];
} row;

static const row rows[] = {
    {CT_PASSED, "^the child was killed by SIGSEGV$", {KILLED}, {{.faults = {{REAL(PC)}}}}},
    {CT_FAILED, "^hang: .*timed out", {.end = {CT_END_TIMEOUT, 10}}},
    {CT_FAILED, "^hang: .*deadlocked", {.end = {CT_END_TIMEOUT, 10}, .is_deadlocked = true}},
    {CT_FAILED, "^fault loop: SIGSEGV", {.end = {CT_END_FAULT_LOOP}}, {{.faults = {{REAL(PC)}}}}},
    {CT_FAILED, "^runaway recursion", {.end = {CT_END_RECURSION}}, {{.faults = {{REAL(PC)}}}}},
    {CT_FAILED, "^it left$", {.end = {CT_END_ESCAPED}, .remark = "it left"}},
    {CT_ERRED,
     "^no thread$",
     {.end = {CT_END_ESCAPED}, .remark = "no thread", .note.obstacle = "x"}},
    {CT_ERRED, "^cannot wait$", {KILLED, .error = "cannot wait"}},
    {CT_SKIPPED, "needs the tracer, and why$", {.tracer_obstacle = "why"}},
    {CT_SKIPPED, "may have been missed, because why$", {KILLED, .findings_missed = "why"}},

    {CT_PASSED, "exited", {EXITED}, {{.faults = {{REAL(PC), RESUMED(CT_REDIRECT, 0x3000)}}}}},
    {CT_FAILED,
     "^wild jump: .* 1 byte on",
     {EXITED},
     {{.faults = {{REAL(PC), RESUMED(CT_MISCOUNTED, PC + 1)}}}}},
    {CT_FAILED,
     "^wild jump: .* no code$",
     {EXITED},
     {{.faults = {{REAL(PC), RESUMED(CT_NO_CODE, 0x30)}}}}},
    {CT_FAILED,
     "^wild jump: .* no code$",
     {EXITED},
     {{.faults = {{REAL(PC), RESUMED(CT_RETRY, PC)}}},
      {.faults = {{REAL(PC), RESUMED(CT_NO_CODE, 0x30)}}}}},
    {CT_FAILED,
     "^wild jump: .* SIG_IGN called",
     {KILLED},
     {{.faults = {{REAL(PC), HANDLED},
                  {SEGV_AT(1), .address = 1, .is_by_processor = true, .within = 1}}}}},

    {CT_FAILED,
     "^the handler died of its own fault",
     {KILLED},
     {{.faults = {{REAL(PC), HANDLED}, {OWN}}}}},
    {CT_FAILED,
     "^the handler overflowed its stack",
     {KILLED},
     {{.faults = {{REAL(PC), HANDLED},
                  {SEGV_AT(IN_HANDLER), .address = SP - 8, .is_by_processor = true,
                   .within = 1}}}}},
    {CT_PASSED,
     "killed by SIGSEGV$",
     {KILLED}, /* queued again */
     {{.faults = {{REAL(PC), HANDLED}, {SEGV_AT(IN_HANDLER), .address = 8, .within = 1}}}}},
    {CT_PASSED,
     "recovered from a fault of its own",
     {EXITED},
     {{.faults = {{REAL(PC), HANDLED}, {OWN, RESUMED(CT_NEXT, IN_HANDLER + 2)}}}}},
    {CT_PASSED,
     "caught a fault of its own",
     {EXITED},
     {{.faults = {{REAL(PC), HANDLED}, {OWN, HANDLED}}}}},
    {CT_SKIPPED,
     "cannot tell whether the thread had jumped",
     {KILLED},
     {{{.may_have_jumped = true}, {{REAL(PC), HANDLED}, {OWN}}}}},
    {CT_SKIPPED,
     "or died of its own fault",
     {KILLED, .unseen = CT_UNSEEN_DEATH_IN_HANDLER, .is_recorded = true, .tracer_obstacle = "why"},
     {{.faults = {{REAL(PC), HANDLED}}}}},

    /* A crash after a redirect is the subject's only if nothing else can have run. */
    {CT_FAILED,
     "^the code that the handler went to died",
     {KILLED},
     {{{.is_provoked = true}, {{REAL(PC), RESUMED(CT_REDIRECT, 0x3000)}}},
      {{.is_aftermath = true}, {{REAL(0x3004)}}}}},
    {CT_PASSED,
     "killed",
     {KILLED},
     {{.faults = {{REAL(PC), RESUMED(CT_REDIRECT, 0x3000)}}}, {.faults = {{REAL(0x3004)}}}}},
};

static ct_observation observation_of(const ct_observation *model, const tale tales[2]) {
    ct_observation seen = *model;
    seen.ready = true;
    for (size_t i = 0; i < 2; i++)
        add_story(&seen, tales[i].story, tales[i].faults, CT_COUNT(tales[i].faults));
    return seen;
}

static void assert_judged(ct_claims claims, ct_observation seen, ct_ruling verdict,
                          const char *reason) {
    ct_judgement judgement = {0};
    ct_judge_case(&claims, &seen, &judgement);
    assert_matches(ct_text_string(&judgement.reason), reason);
    assert_int_equal(judgement.verdict, verdict);
    ct_text_free(&judgement.reason);
    ct_observation_free(&seen);
}

static const ct_claims anything = {.judge = ct_judge_nothing_more};

static void each_row_has_its_verdict(void **state) {
    (void)state;
    for (const row *each = rows; each < rows + CT_COUNT(rows); each++)
        assert_judged(anything, observation_of(&each->seen, each->tales), each->verdict,
                      each->reason);
}

static void a_finding_fails_unless_a_clause_expects_it(void **state) {
    (void)state;
    const ct_clause expected[] = {ct_sanitizer("^data-race$"), ct_sanitizer("^leak$")};
    for (size_t i = 0; i < CT_COUNT(expected); i++) {
        ct_observation seen = {EXITED, .ready = true};
        *CT_PUSH(&seen.findings) = (ct_finding){.tool = CT_TOOL_TSAN, .kind = "data-race"};
        assert_judged((ct_claims){.clauses = {&expected[i], 1}, .judge = ct_judge_nothing_more},
                      seen, i ? CT_FAILED : CT_PASSED, i ? "^unexpected finding" : "exited");
    }
}

static void say_nothing(const ct_evidence *evidence, ct_judgement *judgement) {
    (void)evidence, (void)judgement;
}

static void silence_is_an_error(void **state) {
    (void)state;
    assert_judged((ct_claims){.judge = say_nothing}, (ct_observation){EXITED, .ready = true},
                  CT_ERRED, "^nothing decided");
    assert_judged(anything, (ct_observation){0}, CT_ERRED, "^the set-up did not finish");
}

static void a_control_that_misbehaves_never_passes(void **state) {
    (void)state;
    assert_judged((ct_claims){.judge = ct_judge_nothing_more, .is_control = true},
                  (ct_observation){.end = {CT_END_TIMEOUT, 1}, .ready = true}, CT_SKIPPED, "^hang");
}

static void the_fatal_fault_is_the_one_behind_the_end(void **state) {
    (void)state;
    enum { HARMLESS = 0x2000, NONE = 0 };
#define ON_ANOTHER_THREAD                                                                          \
    { .is_familiar = true }
    static const struct {
        uintptr_t fatal;
        ct_observation seen;
        tale tales[2];
    } choices[] = {
        {PC,
         {EXITED},
         {{ON_ANOTHER_THREAD, {{REAL(HARMLESS), HANDLED}}},
          {{.exits = true}, {{REAL(PC), HANDLED}}}}},
        {PC,
         {EXITED},
         {{.faults = {{REAL(HARMLESS), HANDLED}}}, {{.exits = true}, {{REAL(PC), HANDLED}}}}},
        {PC,
         {KILLED},
         {{ON_ANOTHER_THREAD, {{REAL(HARMLESS)}}}, {.faults = {{REAL(PC), HANDLED}}}}},
        {PC,
         {KILLED},
         {{.faults = {{REAL(HARMLESS), RESUMED(CT_RETRY, HARMLESS)}}}, {.faults = {{REAL(PC)}}}}},
        {PC, {KILLED}, {{.faults = {{REAL(PC), RESUMED(CT_RETRY, PC)}, {SEGV_AT(IN_HANDLER)}}}}},
        {HARMLESS, {KILLED}, {{ON_ANOTHER_THREAD, {{REAL(HARMLESS)}}}}},
        {NONE, {EXITED}, {{ON_ANOTHER_THREAD, {{REAL(HARMLESS), HANDLED}}}}},
        {NONE, {EXITED}, {{.faults = {{REAL(PC), RESUMED(CT_JUMP, 0x3000)}}}}},
    };
    for (size_t i = 0; i < CT_COUNT(choices); i++) {
        ct_observation seen = observation_of(&choices[i].seen, choices[i].tales);
        assert_int_equal(ct_fatal_fault(&seen) ? ct_fatal_fault(&seen)->at.pc : NONE,
                         choices[i].fatal);
        ct_observation_free(&seen);
    }
}

int main(void) {
    ct_msan_enter_harness();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_has_its_verdict),
        cmocka_unit_test(a_finding_fails_unless_a_clause_expects_it),
        cmocka_unit_test(silence_is_an_error),
        cmocka_unit_test(a_control_that_misbehaves_never_passes),
        cmocka_unit_test(the_fatal_fault_is_the_one_behind_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
