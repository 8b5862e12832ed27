/* Checks of the stack that a handler runs on: overflow-handled, and altstack-size. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "judge/describe.h"
#include "observe/child/child.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static void judge_overflow(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    const ct_observation *seen = &trial->seen;
    if (ct_event_of_fault(seen, fault, CT_EVENT_HANDLER))
        ct_describe_end(
            ct_decide(judgement, CT_PASS, "the handler ran on the overflow, and the child "), seen,
            seen->end);
    else
        ct_decide(judgement, CT_FAIL,
                  "the handler never ran: the kernel had no stack to run it on. Give the thread an "
                  "alternate stack with sigaltstack, and install with SA_ONSTACK");
}

void ct_check_overflow_handled(const ct_case *self, const ct_settings *settings,
                               ct_outcome *outcome) {
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = &ct_default_action,
                            .crasher = ct_crasher_find("stack-overflow"),
                            .driver = ct_trial_end_after_one_round};
    ct_attempt(&trial, judge_overflow, outcome);
}

/* The handler's use is measured on a large painted stack that the parent can read, in place of its
 * own: one that is too small would be overrun, and take the evidence with it. */
enum { PAINT = 0xa5, PAINTED_SIZE = 4 * 1024 * 1024, GUARD_SIZE = 64 * 1024 };

typedef struct {
    unsigned char guard[GUARD_SIZE];
    unsigned char stack[PAINTED_SIZE];
    size_t subjects_size; /* 0 if it has none */
} painted_stack;

static void swap_in_painted_stack(const ct_trial *trial) {
    painted_stack *painted = trial->context;
    stack_t own;
    struct sigaction action;
    if (sigaltstack(NULL, &own) != 0 || (own.ss_flags & SS_DISABLE) ||
        sigaction(SIGSEGV, NULL, &action) != 0 || !(action.sa_flags & SA_ONSTACK))
        return;
    painted->subjects_size = own.ss_size;
    own.ss_sp = painted->stack;
    own.ss_size = sizeof painted->stack;
    if (mprotect(painted->guard, GUARD_SIZE, PROT_NONE) != 0 || sigaltstack(&own, NULL) != 0)
        ct_child_escape("cannot swap the alternate stack");
}

static size_t kernel_frame_size(void) {
    size_t size = getauxval(AT_MINSIGSTKSZ);
    return size ? size : (size_t)sysconf(_SC_MINSIGSTKSZ);
}

static void judge_size(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    const painted_stack *painted = trial->context;
    const ct_event *entry = ct_event_of_fault(&trial->seen, fault, CT_EVENT_HANDLER);
    if (!painted->subjects_size || !entry ||
        entry->sp - (uintptr_t)painted->stack >= PAINTED_SIZE) {
        ct_decide(judgement, CT_SKIP, "the subject's handler runs on no alternate stack");
        return;
    }
    const unsigned char *lowest = painted->stack;
    while ((uintptr_t)lowest < entry->sp && *lowest == PAINT)
        lowest++;
    size_t used = entry->sp - (uintptr_t)lowest;
    size_t frame = kernel_frame_size();
    bool fits = frame + used <= painted->subjects_size;
    ct_decide(judgement, fits ? CT_PASS : CT_FAIL,
              "the alternate stack has %zu bytes; the kernel's frame may take %zu (AT_MINSIGSTKSZ) "
              "and the handler used %zu%s",
              painted->subjects_size, frame, used,
              fits ? "" : ". Size it at run time, from AT_MINSIGSTKSZ and the handler's needs");
}

void ct_check_altstack_size(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    static const char *const crashers[] = {"null-write", "stack-overflow", "null-write"};
    painted_stack *painted =
        mmap(NULL, sizeof *painted, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (painted == MAP_FAILED) {
        ct_decide(&outcome->judgement, CT_ERROR, "cannot map a stack: %s", strerror(errno));
        return;
    }
    /* The paint is never washed off, so the last run judges the deepest of them all. */
    memset(painted->stack, PAINT, sizeof painted->stack);
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .after_install = swap_in_painted_stack,
                      .driver = ct_trial_end_after_one_round,
                      .context = painted};
    for (size_t i = 0; i < CT_COUNT(crashers) && (i == 0 || outcome->judgement.verdict == CT_PASS);
         i++) {
        trial.crasher = ct_crasher_find(crashers[i]);
        trial.previous = i + 1 < CT_COUNT(crashers) ? &ct_default_action : &ct_planted_action;
        ct_attempt(&trial, judge_size, outcome);
    }
    munmap(painted, sizeof *painted);
}
