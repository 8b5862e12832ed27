/* The checks of threads, uninstalling, unloading and signals that are no faults. */
#include "command/expectation.h"
#include "programs/runs.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

// clang-format off
static const expectation of_both[] = {
    {"lifecycle:has_lazy_thread_local", "sigill/fresh-thread", "fail", "malloc from .* thread-local variable"},
    {"lifecycle:install", MODE_DIVIDE "/fresh-thread", "pass", "allocates nothing"},
    {"lifecycle:worker_inherits_full_mask", "sigsegv/thread-masks", "fail", "SIGSEGV is blocked on 1 of"},
    {"lifecycle:worker_blocks_sigbus", "sigbus/thread-masks", "fail", "SIGBUS is blocked on 1 of"},
    {"lifecycle:worker_unblocks_only_in_ppoll", "sigsegv/thread-masks", "fail", "SIGSEGV is blocked on 1 of"},
    {"lifecycle:worker_blocks_only_in_ppoll", "sigsegv/thread-masks", "pass", "none of the subject's 1"},
    {"lifecycle:worker_unblocks", "sigsegv/thread-masks", "pass", "none of the subject's 1"},
    {"async:profiles", "async/[res]*", "pass", "^SIGPROF"},
    {"async:interrupts", "async/restarts", "fail", "^SIGPROF .* EINTR"},
    {"async:wakes_a_loop", "async/errno", "fail", "^SIGCHLD .*EAGAIN"},
    {"async:allocates", "async/safe-calls", "fail", "calls malloc from in_allocates"},
    {"async:allocates_for_its_posix_timer", "async/safe-calls", "fail", "calls malloc from sample_own"},
    {"async:allocates_for_its_interval_timer", "async/safe-calls", "fail", "calls malloc from sample_own"},
    {"async:reads_the_environment", "async/safe-calls", "fail", "calls getenv from"},
    {"calls:initialises_once", "sigill/safe-calls", "fail", "calls pthread_once from"},
    {"calls:only_harmless_functions", "sigill/safe-calls", "pass", "calls nothing"},
    {"async:stops_the_world", "async/errno", "skip", "SIGPWR .* protocol"},
};

static const expectation of_libraries[] = {
    {"calls:forks", "sigill/safe-calls", "fail", "calls fork from"},
    {"calls:exits", "sigill/safe-calls", "fail", "calls exit from in_exits [^ ]*\\. The code"},
    {"calls:changes_its_user", "sigill/safe-calls", "fail", "calls setreuid from"},
    {"calls:counts_processors", "sigill/safe-calls", "fail", "calls sysconf from"},
    {"calls:allocates", "sigsegv/fresh-thread", "fail", "malloc from in_allocates .* new thread\\. "},
    {"lifecycle:worker_blocks_sigbus", "sigsegv/thread-masks", "pass", "none of the subject's 1"},
    {"lifecycle:worker_awaits_every_signal", "sigsegv/thread-masks", "fail", "is blocked on 1 of"},
    {"lifecycle:install_and_block", "sigsegv/chain-*", "fail", "leaves SIGSEGV blocked"},
    {"lifecycle:install_and_block", "sigsegv/thread-masks", "fail", "leaves SIGSEGV blocked"},
    {"lifecycle:install", "sig*/after-dlclose", "fail", "no --uninstall given, the action of SIG"},
    {"right:install", "sig*/after-dlclose", "pass", "stays mapped"},
    {"lifecycle:install_segv_and_prof", "async/after-dlclose", "fail", "of SIGPROF points"},
    {"right:install", "async/[!l]*", "skip", "no signal besides faults"},
    {"async:profiles", "async/late-tick", "skip", "needs --uninstall"},
    {"async:profiles_on_the_last_signal", "async/[res]*", "pass", "^signal 64"},
    {"async:counts_children", "async/restarts", "fail", "^SIGCHLD .* EINTR"},
    {"async:ticks_by_alarm", "async/restarts", "fail", "^SIGALRM .* EINTR"},
    {"async:ticks_by_posix_timer", "async/restarts", "fail", "^SIGALRM .* EINTR"},
    {"async:rearms_without_restart", "async/restarts", "fail", "^SIGUSR1 .* EINTR"},
    {"async:logs", "async/errno", "fail", "^SIGUSR1 .*EBADF"},
    {"async:crashes_on_a_tick", "async/[res]*", "fail", "died of its own fault"},
    {"async:reaps_any_child", "async/own-children", "fail", "reaps any child"},
    {"async:reaps_by_waitid", "async/own-children", "fail", "reaps any child"},
    {"async:ignores_children", "async/own-children", "fail", "the action SIG_IGN"},
    {"async:wants_no_zombies", "async/own-children", "fail", "has SA_NOCLDWAIT"},
    {"async:reaps_by_id", "async/own-children", "pass", "by their ids"},
    {"async:wakes_a_loop", "async/own-children", "skip", "waited for no child"},
    {"async:is_asked_to_end", "async/[res]*", "skip", "SIGTERM asks a process to end"},
    {"async:ends_on_request", "async/[res]*", "skip", "SIGUSR1 .* does not return"},
    {"async:wakes_itself", "async/restarts", "skip", "signal 62 has an empty handler"},
    {"async:times_a_call_out", "async/restarts", "skip", "SIGALRM has no periodic timer"},
    {"async:interprets", "async/restarts", "skip", "SIGCHLD shares the handler"},
    {"async:stops_the_world", "async/[res]*", "skip", "SIGPWR .* protocol"},
    {"async:expects_a_request", "async/[res]*", "skip", "SIGPWR .* protocol"},
};

#define STACKS "--filter=sigsegv/thread-stacks"
#define UNINSTALL "--filter=sigsegv/uninstall"
#define LATE_TICK "--filter=async/late-tick"
#define DLCLOSE "--filter=sigsegv/after-dlclose"

static const struct {
    const char *install, *filter, *hook;
    int status;
    const char *pattern;
    bool on_a_program_too;
} hooks[] = {
    {"has_lazy_thread_local", "--filter=sigill/fresh-thread", "--thread-init=touch_thread_local", PASSES, "allocates nothing", false},
    {"install", STACKS, "--thread-init=own_stack", PASSES, "its own alternate stack", true},
    {"install", STACKS, "--thread-init=one_stack_for_all", FAILS, "two threads share", false},
    {"install", STACKS, "--thread-init=stack_unmapped_in_use", FAILS, "munmap releases", false},
    {"install", STACKS, "--thread-init=stack_freed_in_use", FAILS, "free releases", true},
    {"install", STACKS, "--thread-init=stack_pooled_in_use", FAILS, "still has registered", false},
    {"install", STACKS, "--thread-init=restore_nothing", SKIPPED, "no alternate stack", false},
    {"install_segv", UNINSTALL, "--uninstall=restore_if_on_top", PASSES, "comes back", true},
    {"install_segv", UNINSTALL, "--uninstall=restore_blindly", FAILS, "SIG_DFL in place of the handler that was installed since", true},
    {"install_segv", UNINSTALL, "--uninstall=restore_default", FAILS, "SIG_DFL in place of the previous handler", false},
    {"install_segv", UNINSTALL, "--uninstall=restore_without_flags", FAILS, "has sa_flags 0x0", false},
    {"install_segv", UNINSTALL, "--uninstall=restore_without_mask", FAILS, "another sa_mask", false},
    {"install_segv", UNINSTALL, "--uninstall=restore_nothing", FAILS, "a handler of the subject's", false},
    {"install_segv", DLCLOSE, "--uninstall=restore_if_on_top", PASSES, "no longer installed", false},
    {"install_segv_and_prof", DLCLOSE, "--uninstall=restore_if_on_top", FAILS, "of SIGPROF points", false},
    {"install_segv_and_prof", LATE_TICK, "--uninstall=stop_ticks_by_default", FAILS, "SIGPROF is still pending", true},
    {"install_segv_and_prof", LATE_TICK, "--uninstall=discard_ticks", PASSES, "does no harm", true},
    {"install_segv_and_prof", LATE_TICK, "--uninstall=restore_nothing", PASSES, "does no harm", false},
};
// clang-format on

#define LIBRARY SUBJECTS "/liblifecycle.so"

/* A library runs under this build's sanitizer, which has its own say on stacks and actions. */
static bool is_plain(void) {
    return !dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
}

static void each_hook_gets_its_verdict(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++) {
        char handler[sizeof LIBRARY + 64];
        (void)snprintf(handler, sizeof handler, "--handler=%s:%s", LIBRARY, hooks[i].install);
        if (is_plain())
            assert_command(hooks[i].status, hooks[i].pattern, hooks[i].filter, hooks[i].hook,
                           handler);
        if (hooks[i].on_a_program_too)
            assert_command(hooks[i].status, hooks[i].pattern, hooks[i].filter, hooks[i].hook,
                           ON_MARKER, "--", HOST, (LIBRARY), hooks[i].install);
    }
}

static void hooks_are_checked_and_replayed(void **state) {
    (void)state;
    const char *handler = "--handler=" LIBRARY ":install_segv";
    assert_command(REFUSED, "undefined symbol: missing", handler, "--uninstall=missing");
    assert_command(REFUSED, "need --handler or", "--thread-init=own_stack");
    assert_command(IN_ERROR, "no function named missing", UNINSTALL, "--uninstall=missing",
                   ON_MARKER, "--", HOST, (LIBRARY), "install_segv");
    assert_command(FAILS, "replay: .* --uninstall=restore_nothing", UNINSTALL,
                   "--uninstall=restore_nothing", ON_MARKER, "--", HOST, (LIBRARY), "install_segv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_hook_gets_its_verdict),
        cmocka_unit_test(hooks_are_checked_and_replayed),
    };
    return RUN_EXPECTATIONS_IN(HOST, of_both) | (is_plain() && RUN_EXPECTATIONS(of_both)) |
           (is_plain() && RUN_EXPECTATIONS(of_libraries)) |
           cmocka_run_group_tests(tests, NULL, NULL);
}
