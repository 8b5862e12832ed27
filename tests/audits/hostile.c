/* The checks in a hostile process, on libraries and on programs that are wrong in just one way. */
#include "command/expectation.h"
#include "programs/runs.h"

#include <dlfcn.h>

#define CUT_SHORT "cut short: it never got to its last \"end of report\""

// clang-format off
static const expectation rows[] = {
    {"reporters:right", "sig[af]*/second-thread", "pass", "came to its end"},
    {"reporters:right", "sigill/nested-fault", "pass", "no hang or loop"},
    {"reporters:right", "sigsegv/bad-stack", "pass", "came to its end"},
    {"reporters:right", "sigtrap/stderr-*", "pass", "killed by SIGTRAP"},
    {"reporters:right", "sigabrt/forked-child", "pass", "spared, .* killed by SIGABRT"},
    {"reporters:right", "sig[af]*/chain-leaves", "pass", "siglongjmp or by abort"},
    {"runtime:install", "sigsegv/second-thread", "pass", "came to its end"},
    {"runtime:install", "sigill/nested-fault", "pass", "no hang or loop"},
    {"runtime:install", "sigsegv/bad-stack", "pass", "came to its end"},
    {"runtime:install", "sigsegv/stderr-*", "pass", "killed by SIGSEGV"},
    {"runtime:install", "sigsegv/interrupted-write", "pass", "goes on with each|blocks every"},
    {"runtime:install", "sigsegv/forked-child", "pass", "spared"},
    {"runtime:install", "sigsegv/chain-leaves", "pass", "siglongjmp or by abort"},
    {"reporters:spins_while_waiting", "sigsegv/second-thread", "pass", "came to its end"},
    {"reporters:signs_at_random", "sigsegv/second-thread", "pass", "came to its end"},
    {"reporters:sets_a_watchdog", "sigsegv/stderr-full", "pass", "killed by SIGALRM"},
    {"reporters:says_much", "sigabrt/interrupted-write", "pass", "goes on with each write"},
    {"reporters:blocks_signals", "sigsegv/interrupted-write", "pass", "blocks every signal"},
    {"reporters:lets_others_in", "sigbus/second-thread", "fail", CUT_SHORT},
    {"reporters:resets_too_early", "sigsegv/second-thread", "fail", CUT_SHORT},
    {"reporters:exits_if_busy", "sigabrt/second-thread", "fail", CUT_SHORT},
    {"reporters:waits_for_itself", "sigill/nested-fault", "fail", "after write 1 of 3, hang: .* deadlocked"},
    {"reporters:starts_over", "sigsegv/nested-fault", "fail", "runaway recursion"},
    {"reporters:trusts_frame_pointer", "sigsegv/bad-stack", "fail", "as the frame pointer, .* own fault"},
    {"reporters:trusts_return_address", "sigsegv/bad-stack", "fail", "as the return address, .* own fault"},
    {"reporters:trusts_stack_pointer", "sigsegv/bad-stack", "fail", "as the stack pointer, "},
    {"reporters:gives_up_on_a_fault", "sigsegv/bad-stack", "fail", CUT_SHORT},
    {"reporters:takes_sigpipe", "sigtrap/stderr-broken", "fail", "killed by SIGPIPE, but .* SIGTRAP"},
    {"reporters:blocks_on_stderr", "sigsegv/stderr-full", "fail", "hang: .* deadlocked"},
    {"reporters:blocks_with_an_idle_timer", "sigsegv/stderr-full", "fail", "hang: .* deadlocked"},
    {"reporters:drops_on_eintr", "sigill/interrupted-write", "fail", "after EINTR, .* \"crash report"},
    {"reporters:drops_its_last_line", "sigsegv/interrupted-write", "fail", "after EINTR, .* \"end of report"},
    {"reporters:trusts_the_count", "sigsegv/interrupted-write", "fail", "after a short count, .* \"BBB"},
    {"reporters:needs_its_thread", "sigsegv/forked-child", "fail", "hang: .* deadlocked"},
    {"reporters:remembers_its_pid", "sigsegv/forked-child", "fail", "its parent was killed by SIGKILL"},
    {"reporters:chains_while_busy", "sigsegv/chain-leaves", "fail", "siglongjmp, the next fault never reached"},
    {"reporters:cannot_take_an_abort", "sigsegv/chain-leaves", "fail", "called abort, hang"},
    {"chaining:never_chains", "sigsegv/chain-leaves", "skip", "never calls the previous"},
};
// clang-format on

/* A library runs under this build's sanitizer, which has its own say on a handler's signals. */
int main(void) {
    if (dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path"))
        return RUN_EXPECTATIONS_IN(HOST, rows);
    return RUN_EXPECTATIONS(rows) | RUN_EXPECTATIONS_IN(HOST, rows);
}
