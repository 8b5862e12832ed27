/* Installing and uninstalling, alone and among other handlers. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "testing.h"

/* A fault signal, because TSan delivers only those at once. */
enum { SIGNAL = SIGILL };
enum { MORE_THAN_THE_LAYERS = 50 };

/* A letter for each function that ran. */
static char trail[16];
static size_t trail_length;
static struct sigaction beneath_later;

static void leave(char letter) {
    CT_REQUIRE(trail_length < sizeof trail - 1);
    trail[trail_length++] = letter;
    trail[trail_length] = '\0';
}

static bool signal_leaves(int signo, const char *expected) {
    trail[0] = '\0';
    trail_length = 0;
    __asm__ volatile("" : : : "memory"); /* glibc declares that raise calls nothing of ours. */
    CT_REQUIRE(raise(signo) == 0);
    __asm__ volatile("" : : : "memory");
    return strcmp(trail, expected) == 0;
}

static void earlier(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    leave('e');
}

static void later(int signo, siginfo_t *info, void *context) {
    leave('l');
    beneath_later.sa_sigaction(signo, info, context);
}

static void later_without_siginfo(int signo) {
    later(signo, NULL, NULL);
}

static bool decline(int signo, siginfo_t *info, void *context) {
    leave('d');
    return ct_claim_nothing(signo, info, context);
}

static bool take(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    leave('t');
    errno = EBADF;
    return true;
}

static void install_over_earlier(ct_claim_fn claim) {
    ct_set_handler(SIGNAL, earlier, 0, NULL);
    CT_REQUIRE(ct_chain_install(SIGNAL, claim) == 0);
}

static void install_later(void) {
    ct_set_handler(SIGNAL, later, 0, &beneath_later);
}

CT_CHILD_TEST(rule1_whole_action_is_restored) {
    struct sigaction planted = {.sa_sigaction = earlier,
                                .sa_flags = (int)(SA_SIGINFO | SA_NODEFER | SA_RESETHAND)};
    sigaddset(&planted.sa_mask, SIGHUP);
    sigaddset(&planted.sa_mask, SIGRTMAX);
    CT_REQUIRE(sigaction(SIGNAL, &planted, NULL) == 0);
    const struct sigaction before = ct_current_action(SIGNAL);
    for (int round = 0; round < MORE_THAN_THE_LAYERS; round++)
        CT_REQUIRE(ct_chain_install(SIGNAL, take) == 0 && ct_chain_uninstall(SIGNAL, take) == 0);
    const struct sigaction after = ct_current_action(SIGNAL);
    CT_REQUIRE(after.sa_sigaction == before.sa_sigaction && after.sa_flags == before.sa_flags);
    for (int signo = 1; signo < NSIG; signo++)
        CT_REQUIRE(sigismember(&after.sa_mask, signo) == sigismember(&before.sa_mask, signo));
}

CT_CHILD_TEST(rule1_installing_twice_is_installing_once) {
    install_over_earlier(decline);
    CT_REQUIRE(ct_chain_install(SIGNAL, decline) == 0);
    CT_REQUIRE(signal_leaves(SIGNAL, "de"));
    CT_REQUIRE(ct_chain_uninstall(SIGNAL, decline) == 0);
    CT_REQUIRE(ct_current_action(SIGNAL).sa_sigaction == earlier);
}

CT_CHILD_TEST(rule6_errno_is_kept) {
    install_over_earlier(take);
    errno = EDOM;
    CT_REQUIRE(signal_leaves(SIGNAL, "t") && errno == EDOM);
}

CT_CHILD_TEST(rule6_spent_one_shot_is_restored_as_default) {
    ct_set_handler(SIGNAL, earlier, (int)SA_RESETHAND, NULL);
    CT_REQUIRE(ct_chain_install(SIGNAL, take) == 0 && signal_leaves(SIGNAL, "t"));
    CT_REQUIRE(ct_chain_install(SIGNAL, decline) == 0 && ct_chain_uninstall(SIGNAL, take) == 0);
    CT_REQUIRE(signal_leaves(SIGNAL, "de") && ct_chain_uninstall(SIGNAL, decline) == 0);
    CT_REQUIRE(ct_current_action(SIGNAL).sa_handler == SIG_DFL);
}

CT_CHILD_TEST(rule9_uninstalling_beneath_a_later_handler_only_forwards) {
    ct_set_handler(SIGNAL, earlier, 0, NULL);
    install_later();
    CT_REQUIRE(signal_leaves(SIGNAL, "le"));

    install_over_earlier(take);
    install_later();
    CT_REQUIRE(signal_leaves(SIGNAL, "lt") && ct_chain_uninstall(SIGNAL, take) == 0);
    CT_REQUIRE(signal_leaves(SIGNAL, "le"));

    CT_REQUIRE(ct_chain_install(SIGNAL, take) == 0 && signal_leaves(SIGNAL, "t"));
    CT_REQUIRE(ct_chain_uninstall(SIGNAL, take) == 0 && signal_leaves(SIGNAL, "le"));

    CT_REQUIRE(sigaction(SIGNAL, &beneath_later, NULL) == 0 && signal_leaves(SIGNAL, "e"));
    CT_REQUIRE(ct_chain_install(SIGNAL, take) == 0 && ct_chain_uninstall(SIGNAL, take) == 0);
    CT_REQUIRE(ct_current_action(SIGNAL).sa_sigaction == earlier);
}

CT_CHILD_TEST(installing_over_a_handler_that_chains_to_us_does_not_loop) {
    install_over_earlier(ct_claim_nothing);
    install_later();
    for (int round = 0; round < MORE_THAN_THE_LAYERS; round++) {
        CT_REQUIRE(ct_chain_install(SIGNAL, ct_claim_nothing) == 0 && signal_leaves(SIGNAL, "le"));
        if (round < 3)
            ct_set_handler(SIGNAL, later, 0, NULL);
    }
}

/* A test framework does this around every test. */
CT_CHILD_TEST(being_replaced_again_and_again_does_not_use_up_the_layers) {
    for (int round = 0; round < MORE_THAN_THE_LAYERS; round++) {
        install_over_earlier(decline);
        CT_REQUIRE(signal_leaves(SIGNAL, "de"));
        CT_REQUIRE(signal(SIGNAL, SIG_IGN) != SIG_ERR && ct_chain_install(SIGNAL, decline) == 0);
        CT_REQUIRE(signal_leaves(SIGNAL, "d"));
    }
}

static void take_turns_on_top(void) {
    for (int round = 0; round < MORE_THAN_THE_LAYERS; round++) {
        install_later();
        CT_REQUIRE(ct_chain_install(SIGNAL, ct_claim_nothing) == 0);
    }
    signal_leaves(SIGNAL, "");
}

static void taking_turns_on_top_ends_in_the_default_action(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(take_turns_on_top), SIGNAL);
}

CT_CHILD_TEST(a_later_handler_may_have_no_siginfo) {
    install_over_earlier(take);
    const struct sigaction plain = {.sa_handler = later_without_siginfo};
    CT_REQUIRE(sigaction(SIGNAL, &plain, &beneath_later) == 0 && signal_leaves(SIGNAL, "le"));
}

CT_CHILD_TEST(installing_repairs_flags_that_signal_dropped) {
    install_over_earlier(decline);
    CT_REQUIRE(signal(SIGNAL, ct_current_action(SIGNAL).sa_handler) != SIG_ERR);
    CT_REQUIRE(ct_chain_install(SIGNAL, decline) == 0);
    CT_REQUIRE((ct_current_action(SIGNAL).sa_flags & SA_SIGINFO) && signal_leaves(SIGNAL, "de"));
}

CT_CHILD_TEST(claims_come_and_go_one_by_one) {
    install_over_earlier(decline);
    CT_REQUIRE(ct_chain_install(SIGNAL, take) == 0 && ct_chain_uninstall(SIGNAL, decline) == 0);
    CT_REQUIRE(signal_leaves(SIGNAL, "t"));
    CT_REQUIRE(ct_chain_install(SIGBUS, decline) == 0 && ct_chain_uninstall(SIGNAL, take) == 0);
    CT_REQUIRE(signal_leaves(SIGNAL, "e"));
}

CT_CHILD_TEST(bad_arguments_are_refused) {
    const int uncatchable[] = {-1, 0, SIGKILL, SIGSTOP, SIGRTMIN - 1, NSIG};
    for (size_t i = 0; i < sizeof uncatchable / sizeof *uncatchable; i++)
        CT_REQUIRE(ct_chain_install(uncatchable[i], take) == EINVAL);
    CT_REQUIRE(ct_chain_install(SIGNAL, NULL) == EINVAL);
    CT_REQUIRE(ct_chain_uninstall(SIGKILL, take) == ENOENT);
    CT_REQUIRE(ct_chain_uninstall(SIGNAL, take) == ENOENT);
}

/* No signal arrives here, so any distinct addresses serve as functions. */
CT_CHILD_TEST(a_ninth_claim_or_layer_is_refused) {
    static char addresses[9];
    for (int i = 0; i < 9; i++) {
        int expected = i < 8 ? 0 : ENOSPC;
        CT_REQUIRE(ct_chain_install(SIGUSR1, (ct_claim_fn)(void *)&addresses[i]) == expected);
        const struct sigaction other = {.sa_handler = (sighandler_t)(void *)&addresses[i]};
        CT_REQUIRE(sigaction(SIGUSR2, &other, NULL) == 0);
        CT_REQUIRE(ct_chain_install(SIGUSR2, take) == expected);
    }
}

CT_CHILD_TEST(ignoring_sigchld_still_reaps_children) {
    CT_REQUIRE(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    CT_REQUIRE(ct_chain_install(SIGCHLD, ct_claim_nothing) == 0);
    if (fork() == 0)
        _exit(0);
    CT_REQUIRE(wait(NULL) == -1 && errno == ECHILD);
}

/* SIGTSTP does not stop the leader of a new session, whose group is orphaned. */
CT_CHILD_TEST(claims_outlive_a_default_stop) {
    if (fork() == 0) {
        CT_REQUIRE(setsid() > 0 && ct_chain_install(SIGTSTP, decline) == 0);
        CT_REQUIRE(signal_leaves(SIGTSTP, "d") && signal_leaves(SIGTSTP, "d"));
        _exit(0);
    }
    int status = -1;
    CT_REQUIRE(wait(&status) > 0 && status == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rule1_whole_action_is_restored),
        cmocka_unit_test(rule1_installing_twice_is_installing_once),
        cmocka_unit_test(rule6_errno_is_kept),
        cmocka_unit_test(rule6_spent_one_shot_is_restored_as_default),
        cmocka_unit_test(rule9_uninstalling_beneath_a_later_handler_only_forwards),
        cmocka_unit_test(installing_over_a_handler_that_chains_to_us_does_not_loop),
        cmocka_unit_test(being_replaced_again_and_again_does_not_use_up_the_layers),
        cmocka_unit_test(taking_turns_on_top_ends_in_the_default_action),
        cmocka_unit_test(a_later_handler_may_have_no_siginfo),
        cmocka_unit_test(installing_repairs_flags_that_signal_dropped),
        cmocka_unit_test(claims_come_and_go_one_by_one),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_ninth_claim_or_layer_is_refused),
        cmocka_unit_test(ignoring_sigchld_still_reaps_children),
        cmocka_unit_test(claims_outlive_a_default_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
