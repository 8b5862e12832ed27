/* A host with a thread that waits for any child. The library remembers that, so these tests get a
 * process of their own. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>

static atomic_bool is_waiting;

static void *wait_for_any_child(void *unused) {
    for (is_waiting = true; is_waiting;)
        if (waitpid(-1, NULL, 0) < 0)
            sched_yield();
    return NULL;
}

static void rival_costs_at_most_one_error(void **state) {
    pthread_t rival;
    assert_int_equal(pthread_create(&rival, NULL, wait_for_any_child, NULL), 0);
    while (!is_waiting)
        sched_yield();
    int errors = 0;
    for (int i = 0; i < 10; i++) {
        ct_result *result = run(write_null, ct_signal(SIGSEGV), ct_dies(), ct_timeout_ms(1000));
        bool is_error = ct_result_verdict(result) == CT_ERROR;
        errors += is_error;
        assert_result(result, is_error ? CT_ERROR : CT_PASS,
                      is_error ? "something else waited" : "");
    }
    is_waiting = false;
    pthread_join(rival, NULL);
    assert_in_range(errors, 0, is_recorded ? 0 : 1);
}

int test_rival(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rival_costs_at_most_one_error)};
    return cmocka_run_group_tests_name("rival", tests, NULL, NULL);
}
