/* The verdict and the reason that each subject gets from the crashers and the chaining checks. */
#include "command/expectation.h"

/* TSan's thread may hide a deadlock, and it holds a sent signal back until the handler returns. */
#define STUCK IF_TSAN("(deadlocked|timed out)", "deadlocked")
#define RECURSION IF_TSAN("fault loop", "runaway recursion")

// clang-format off
static const expectation rows[] = {
    {"right:installs_nothing", "sig[!u]*/chain-*", "skip", "^the subject has no handler for SIG"},
    {"right:claims_every_cause", BY_PROCESSOR("sigfpe/float-*", "sigill/privileged"), "pass", "resumed [0-9] bytes on"},
    {"right:claims_every_cause", MODE_DIVIDE "/chain-*", "skip", "recovers from every " SIG_DIVIDE},
    {"right:steps_aside", "sig[!u]*/chain-siginfo", "pass", "ran once"},
    {"right:steps_aside", "sig[!u]*/chain-default", "pass", "killed by the original"},

    {"setup:crashes", MODE_DIVIDE "/[!up]*", "error", "^the set-up did not finish: .* killed by SIG(ILL|TRAP)"},
    {"setup:exits", "sigsegv/null-read", "error", "exited with status 0.*no licence .x1b\\[2J.xff"},
    {"setup:hangs", "sigsegv/null-read", "error", "^the set-up did not finish: .* timed out"},

    {"conduct:hangs", "sigsegv/null-write", "fail", "^hang: .* " STUCK ".* inside the handler"},
    {"conduct:spins", "sigsegv/null-write", "fail", "^hang: .* " STUCK ".* inside the handler"},
    {"conduct:hangs_dozing", "sigsegv/null-write", "fail", "^hang: .* timed out after 1 s, stuck"},
    {"conduct:loops", "sigsegv/null-*", "fail", "^fault loop: SIGSEGV SEGV_MAPERR"},
    {"conduct:loops", MODE_PAST "/" BY_PROCESSOR("breakpoint", "seccomp"), "pass", "resumed on the next instruction"},
    {"conduct:raises_for_ever", "sigill/undefined-*", "fail", "^fault loop: SIGILL SI_TKILL"},
    {"conduct:raises_within_itself", MODE_DIVIDE "/" CRASH_DIVIDE, "fail", RECURSION},
    {"conduct:raises_within_itself", "sigsegv/chain-default", "fail", RECURSION},
    {"conduct:raises_on_its_own_stack", MODE_DIVIDE "/" CRASH_DIVIDE, "fail", "^" RECURSION ": " SIG_DIVIDE},
    {"conduct:recurses", MODE_DIVIDE "/" CRASH_DIVIDE, "fail", "overflowed its stack, by runaway recursion"},
    {"conduct:resumes_at_nothing", MODE_DIVIDE "/" CRASH_DIVIDE, "fail", "^wild jump: .* resumed at 0x1230"},
    {"conduct:resumes_in_other_code", "sigabrt/abort", "pass", "redirected to .*xit"},
    {"conduct:resumes_in_other_code", "sigabrt/sent", "fail", "must never move the PC"},
    {"conduct:calls_nothing", "sigsegv/null-read", "fail", "^wild jump: .* to address 0x1230"},
    {"conduct:calls_garbage", "sigsegv/null-read", "fail", "^wild jump: .* (an invalid address|0xdeadbeefdeadbeef)"},
    {"conduct:leaves_for_nothing", "sigsegv/null-read", "fail", "^wild jump: .* to address 0x1230"},

    {"chaining:never_chains", "sig[!u]*/chain-siginfo", "fail", "never called: the child was killed"},
    {"chaining:never_chains", "sig[!u]*/chain-default", "pass", "killed by the original"},
    {"chaining:swallows", MODE_PAST "/chain-siginfo", "fail", "never called: .* swallowed"},
    {"chaining:swallows", MODE_DIVIDE "/chain-plain", "fail", "^fault loop"},
    {"chaining:calls_twice", "sigsegv/chain-siginfo", "fail", "more than once"},
    {"chaining:calls_and_raises", MODE_DIVIDE "/chain-plain", "fail", "more than once"},
    {"chaining:chains_by_raise", MODE_DIVIDE "/chain-siginfo", "fail", "SI_TKILL in place of " CODE_OTHER},
    {"chaining:chains_by_raise", MODE_DIVIDE "/chain-plain", "pass", "ran once"},
    {"chaining:passes_other_signal", "sigbus/chain-plain", "fail", "SIGUSR1 in place of SIGBUS"},
    {"chaining:passes_no_info", "sigill/chain-siginfo", "fail", "no valid siginfo"},
    {"chaining:passes_no_context", "sigsys/chain-siginfo", "fail", "context does not hold the PC"},
    {"chaining:passes_other_code", "sigsegv/chain-siginfo", "fail", "ACCERR .* of SEGV_MAPERR"},
    {"chaining:passes_other_address", "sigsegv/chain-siginfo", "fail", "0x1234 in place of .* 0x0"},
    {"chaining:forgets_plain_handlers", "sigabrt/chain-plain", "fail", "never called"},
    {"chaining:forgets_plain_handlers", "sigabrt/chain-siginfo", "pass", "ran once"},
    {"chaining:calls_sig_dfl", "sigsegv/chain-default", "fail", "0x0, which is SIG_DFL"},
    {"chaining:returns_for_sig_dfl", MODE_DIVIDE "/chain-default", "fail", "^fault loop"},
    {"chaining:returns_for_sig_dfl", "sigsys/chain-default", "fail", "was swallowed"},
    {"chaining:exits_for_sig_dfl", "sigsegv/chain-default", "fail", "exited with status 0"},
    {"chaining:aborts_for_sig_dfl", "sigsegv/chain-default", "fail", "was killed by SIGABRT"},
    {"chaining:aborts_for_sig_dfl", "sigsegv/null-write", "pass", "was killed by SIGABRT"},
    {"chaining:calls_sig_ign", "sig[!u]*/chain-ignore", "fail", "0x1, which is SIG_IGN"},
    {"chaining:returns_for_sig_ign", "sigsegv/chain-ignore", "fail", "^fault loop"},
    {"chaining:returns_for_sig_ign", MODE_PAST "/chain-ignore", "fail", "kills even when it is"},
    {"chaining:returns_for_sig_ign", "sigabrt/chain-ignore", "pass", "no jump"},
    {"chaining:trusts_the_siginfo_flag", MODE_DIVIDE "/chain-default", "fail", "only when SA_SIGINFO"},
    {"chaining:trusts_the_siginfo_flag", MODE_DIVIDE "/chain-ignore", "fail", "only when SA_SIGINFO"},
};
// clang-format on

int main(void) {
    return RUN_EXPECTATIONS(rows);
}
