/* The library and the command, built with the same flags as their user. */
#include "sanitizers/trials.h"
#include "support/command.h"
#include "support/scratch.h"

static void the_host_passes(void **state) {
    (void)state;
    try_host(HOST, FLAGS, false);
}

static void the_canaries_tell_which_sanitizers_fire(void **state) {
    (void)state;
    try_canaries(COMMAND, FLAGS);
    try_absent_canaries(COMMAND, FLAGS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_host_passes),
        scratch_test(the_canaries_tell_which_sanitizers_fire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
