/* Each check of a handler's habits, on subjects that are wrong in just that way. */
#include "command/expectation.h"

#include <dlfcn.h>
#include <stdbool.h>

#define NAMES(call, caller) "^the handler calls .*" call "[a-z_]* from [^.]*" caller
#define ALLOCATES(call, caller) IF_TSAN("reported signal-unsafe-call.*" caller, NAMES(call, caller))

// clang-format off
static const expectation rows[] = {
    {"chaining:ignores_sa_mask", "sigabrt/chain-mask", "fail", "with SIGWINCH not blocked\\. Before"},
    {"chaining:ignores_nodefer", "sigsegv/chain-mask", "fail", "with SIGSEGV blocked\\."},
    {"chaining:leaks_its_full_mask", MODE_DIVIDE "/chain-mask", "fail", "SIGHUP, .* more blocked"},
    {"chaining:drops_the_interrupted_mask", "sigill/chain-mask", "fail", "SIGURG not blocked"},
    {"chaining:masks_only_for_siginfo", "sigbus/chain-mask", "fail", "SIGWINCH not blocked"},
    {"chaining:never_chains", "sigsegv/chain-mask", "skip", "never calls the previous"},

    {"chaining:ignores_resethand", "sigabrt/chain-resethand", "fail", "but ran twice"},
    {"chaining:ignores_resethand", MODE_DIVIDE "/chain-resethand", "fail", "but ran twice"},
    {"chaining:ignores_after_resethand", "sigsegv/chain-resethand", "fail", "^fault loop"},
    {"chaining:ignores_after_resethand", MODE_PAST "/chain-resethand", "fail", "was swallowed"},

    {"chaining:counts_on_a_second_fault", "sigsegv/sent", "fail", "sent by kill was swallowed"},
    {"chaining:steps_over_sent_signals", MODE_DIVIDE "/sent", "fail", "must never move the PC"},

    {"chaining:dies_by_raise", "sigsegv/keeps-siginfo", "fail", "SI_TKILL in place of .*MAPERR"},
    {"chaining:dies_by_kill", "sigabrt/keeps-siginfo", "fail", "SI_USER in place of .*SI_TKILL"},
    {"chaining:dies_without_address", "sigbus/keeps-siginfo", "fail", "address 0x0 in place of"},
    {"chaining:aborts_for_sig_dfl", MODE_DIVIDE "/keeps-siginfo", "fail", "killed by SIGABRT"},
    {"chaining:exits_for_sig_dfl", MODE_DIVIDE "/keeps-siginfo", "skip", "^no signal kills"},

    {"chaining:saves_itself", MODE_DIVIDE "/reinstall", "fail", "recursion.* only after a second install"},
    {"chaining:saves_itself", "sigsegv/reinstall", "fail", "only after a second install"},
    {"chaining:restores_itself", "sigill/reinstall", "fail", "^fault loop.* a second install"},

    {"installs:saves_previous_late", "sigsegv/install-race", "fail", "saves_previous_late .*killed"},
    {"installs:prepares_late", "sigsegv/install-race", "fail", "prepares_late .*its own fault"},
    {"installs:ignores_meanwhile", "sigsegv/install-race", "fail", "ignores_meanwhile .*returned"},
    {"installs:blocks_meanwhile", "sigsegv/install-race", "pass", "at each of"},

    {"recovery:spoils_errno", "sigsegv/errno", "fail", "left errno at 9 \\(EBADF\\)"},
    {"recovery:clears_errno", "sigsegv/errno", "fail", "left errno at 0"},
    {"recovery:logs_without_saving_errno", MODE_DIVIDE "/errno", "fail", "stdout and stderr closed"},
    {"recovery:spoils_errno_on_divides", MODE_DIVIDE "/errno", "fail", "after " SIG_DIVIDE " " CODE_DIVIDE},
    {"recovery:spoils_errno_when_sent", "sigbus/errno", "fail", "after SIGBUS SI_USER"},

    {"recovery:is_one_shot", MODE_DIVIDE "/recovers-twice", "fail", "at the second .* killed by " SIG_DIVIDE},
    {"recovery:uninstalls_itself", MODE_DIVIDE "/recovers-twice", "fail", "Stay installed"},
    {"recovery:leaves_the_signal_blocked", MODE_DIVIDE "/recovers-twice", "fail", "Stay installed"},
    {"recovery:never_clears_its_guard", MODE_DIVIDE "/recovers-twice", "fail", "killed by " SIG_DIVIDE},
    {"recovery:accumulates_lengths", MODE_DIVIDE "/recovers-twice", "fail", "^wild jump.* resumed [46] bytes on"},

    {"calls:formats", "sigsegv/safe-calls", "fail", NAMES("snprintf", "in_formats")},
    {"calls:prints", "sigtrap/safe-calls", "fail", NAMES("fprintf", "in_prints")},
    {"calls:warns", "sigabrt/safe-calls", "fail", NAMES("warnx", "in_warns")},
    {"calls:allocates", "sigill/safe-calls", "fail", ALLOCATES("malloc", "in_allocates")},
    {"calls:locks", "sigbus/safe-calls", "fail", NAMES("pthread_mutex_lock", "in_locks")},
    {"calls:asks_the_loader", "sigsegv/safe-calls", "fail", NAMES("dladdr", "in_asks_the")},
    {"calls:tells_the_time", "sigsegv/safe-calls", "fail", ALLOCATES("localtime", "in_tells_the")},
    {"calls:exits", "sigsegv/safe-calls", "fail", NAMES("exit", "in_exits")},
    {"calls:prints_on_divides", MODE_DIVIDE "/safe-calls", "fail", NAMES("puts", "on_divides")},
    {"calls:prints_when_chaining", MODE_DIVIDE "/safe-calls", "fail", NAMES("puts", "when_chaining")},
    {"calls:prints_when_sent", MODE_DIVIDE "/safe-calls", "fail", NAMES("puts", "when_sent")},
    {"calls:prints_on_overflow", "sigsegv/safe-calls", "fail", NAMES("puts", "on_overflow")},
    {"calls:flushes_with_all_blocked", MODE_PAST "/safe-calls", "fail", NAMES("fflush", "")},
    {"calls:ends_in_a_tail_call", "sigsegv/safe-calls", "fail", NAMES("fflush", "end_by_flush")},
    {"calls:locks_in_a_tail_call", "sigabrt/safe-calls", "fail", NAMES("mutex_lock", "end_by_lock")},
    {"calls:locks_after_safe_functions", "sigill/safe-calls", "fail", NAMES("mutex_lock", "in_locks")},

    ON_X86_64({"threads:shares_the_length", "sigfpe/two-threads", "fail", "^wild jump.* Two threads"},)
    {"threads:shares_the_pc", MODE_DIVIDE "/two-threads", "fail", "^wild jump.* Two threads"},
    {"threads:parks_and_recovers", MODE_DIVIDE "/two-threads", "fail", "^hang: .* deadlocked"},
    {"threads:keeps_a_spin_lock", MODE_DIVIDE "/two-threads", "fail", "^hang: .* deadlocked"},
    {"threads:keeps_a_mutex", MODE_DIVIDE "/two-threads", "fail", "^hang: .* deadlocked"},
    {"threads:waits_for_the_other", "sigsegv/two-threads", "fail", "^hang: .* deadlocked"},

    {"stacks:has_no_stack", "sigsegv/overflow-handled", "fail", "never ran"},
    {"stacks:forgets_sa_onstack", "sigsegv/overflow-handled", "fail", "never ran"},
    {"stacks:is_refused_its_stack", "sigsegv/overflow-handled", "fail", "never ran"},
    {"stacks:has_no_stack", "sigsegv/altstack-size", "skip", "no alternate stack"},
    {"stacks:has_the_least_stack", "sigsegv/altstack-size", "fail", "has (2048|5120) bytes"},
    {"stacks:outgrows_sigstksz", "sigsegv/altstack-size", "fail", "has (8192|16384) bytes"},
    {"stacks:outgrows_it_on_overflow", "sigsegv/altstack-size", "fail", "has (32768|65536) bytes"},

    {"right:blocks_everything", "sigtrap/chain-*", "pass", "."},
    {"right:blocks_everything", "sigtrap/safe-calls", "pass", "calls nothing"},
    {"right:uses_thread_locals", MODE_DIVIDE "/safe-calls", "pass", "calls nothing"},
    {"right:uses_thread_locals", MODE_DIVIDE "/two-threads", "pass", "neither hang"},
    {"right:lets_the_fault_kill", "sigsegv/chain-*", "pass", "."},
    {"right:lets_the_fault_kill", "sigsegv/keeps-siginfo", "pass", "by the original"},
    {"right:takes_turns", MODE_DIVIDE "/two-threads", "pass", "neither hang"},
    {"right:parks_later_threads", "sigill/two-threads", "pass", "neither hang"},
    {"right:lets_later_threads_retry", "sigill/two-threads", "pass", "neither hang"},
    {"right:watches_the_clock", "sigsegv/null-read", "pass", "killed by SIGSEGV"},
    {"right:counts_in_memory", "sigsegv/null-read", "pass", "killed by SIGSEGV"},
};

/* A sanitizer brings its own allocator, and has loaded the unwinder already. */
static const expectation rows_for_plain_builds[] = {
    {"calls:allocates", "sigsegv/heap-locked", "fail", "deadlocked.* allocate at install time"},
    {"calls:allocates_much", "sigsegv/heap-locked", "fail", "deadlocked"},
    {"calls:tells_the_time", "sigsegv/heap-locked", "fail", "deadlocked"},
    {"calls:takes_a_first_backtrace", "sigsegv/heap-locked", "fail", "deadlocked"},
    {"calls:takes_a_first_backtrace", "sigill/safe-calls", "fail", "backtrace .* and so .*malloc"},
    {"calls:only_safe_functions", "sigill/safe-calls", "pass", "calls nothing"},
    {"calls:locks_through_libc", "sigill/safe-calls", "fail", "calls textdomain from"},
    {"calls:prints_a_backtrace", "sigsegv/safe-calls", "pass", "calls nothing"},
    {"right:uses_thread_locals", "sigsegv/heap-locked", "pass", "killed by SIGSEGV"},
};
// clang-format on

int main(void) {
    bool is_plain = !dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
    return RUN_EXPECTATIONS(rows) | (is_plain && RUN_EXPECTATIONS(rows_for_plain_builds));
}
