/* Hosts whose threads a forked child would lack. */
#define _GNU_SOURCE
#include <crashtest/cmocka.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNS = 20 };

#ifdef _OPENMP
static int count_workers(void) {
    int workers = 0;
#pragma omp parallel num_threads(3) reduction(+ : workers)
    workers++;
    return workers;
}

static void abort_on_a_worker(void) {
#pragma omp parallel num_threads(3)
    if (gettid() != getpid())
        abort();
}

static void body_uses_threads(void **state) {
    (void)state;
    assert_int_equal(count_workers(), 3);
    for (int i = 0; i < RUNS; i++)
        assert_crash(exit(count_workers() + i), ct_reexec(), ct_exits(3 + i));
    assert_crash(abort_on_a_worker(), ct_reexec(), ct_signal(SIGABRT));
}
#else
static int shared;

static void *race(void *unused) {
    shared++;
    return unused;
}

static void start_a_thread(int races) {
    pthread_t thread;
    pthread_create(&thread, NULL, race, NULL);
    while (races && !__atomic_load_n(&shared, __ATOMIC_RELAXED))
        continue;
    pthread_join(thread, NULL);
}

static void body_uses_threads(void **state) {
    (void)state;
    for (int i = 0; i < RUNS; i++)
        assert_crash(start_a_thread(0); abort(), ct_reexec(), ct_signal(SIGABRT));
    assert_survives(start_a_thread(1), ct_reexec(), ct_sanitizer("data-race"));
}
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int is_held, is_wanted;

static void *hold(void *unused) {
    pthread_mutex_lock(&mutex);
    for (is_held = 1; !is_wanted;)
        usleep(100);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void take_mutex(void *unused) {
    (void)unused;
    is_wanted = 1;
    pthread_mutex_lock(&mutex);
}

static void another_thread_holds_a_mutex(void **state) {
    (void)state;
    for (int i = 0; i < RUNS; i++)
        assert_survives(take_mutex(NULL), ct_reexec());
    const ct_clause forked[] = {ct_returns(), ct_timeout_ms(500)};
    ct_result *result = ct_run(take_mutex, NULL, forked, 2);
    assert_non_null(strstr(ct_result_brief(result), "try ct_reexec()"));
    ct_result_free(result);
}

int main(void) {
    pthread_t holder;
    pthread_create(&holder, NULL, hold, NULL);
    while (!is_held)
        usleep(100);
    const struct CMUnitTest tests[] = {cmocka_unit_test(body_uses_threads),
                                       cmocka_unit_test(another_thread_holds_a_mutex)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
