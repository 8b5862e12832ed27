/* The tracer shares its processor with the child at times, and nobody's code may notice. This is a
 * program of its own because that happens only in a host that has never had a thread. */
#include "library/bodies.h"
#include "library/expect.h"

#include <sched.h>
#include <unistd.h>

static cpu_set_t usual;

static bool has_usual_affinity(void) {
    cpu_set_t now;
    return sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&now, &usual);
}

static void exit_unless_usual(void *unused) {
    if (!has_usual_affinity())
        _exit(1);
}

static void check_in_handler(int signo, siginfo_t *info, void *context) {
    _exit(has_usual_affinity() ? 0 : 1);
}

static void ignore(int signo, siginfo_t *info, void *context) {}

static void body_handler_and_host_keep_their_processors(void **state) {
    expect_pass(exit_unless_usual, ct_returns());
    expect_pass(write_null, on_segv(check_in_handler), ct_exits(0));
    assert_true(has_usual_affinity());
}

static void exit_if_alone(void *unused) {
    cpu_set_t now;
    sched_getaffinity(0, sizeof now, &now);
    if (now.__bits[0] != usual.__bits[0])
        _exit(1);
}

static void stepped_body_keeps_its_processors(void **state) {
    install(SIGPROF, ignore, 0);
    expect_pass(exit_if_alone, ct_returns(), ct_keep_handlers(), ct_interrupt(SIGPROF));
}

int main(void) {
    if (sched_getaffinity(0, sizeof usual, &usual) != 0 || CPU_COUNT(&usual) == 1)
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(body_handler_and_host_keep_their_processors),
        cmocka_unit_test(stepped_body_keeps_its_processors),
    };
    return cmocka_run_group_tests_name("affinity", tests, NULL, NULL);
}
