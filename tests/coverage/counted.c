/* A user's test program, built with --coverage. A line that ends in "runs N" must be counted N
 * times. One that ends in "traced N" may be missed by the recorder. */
#include <crashtest/crashtest.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void library_fault(void *nothing);

static volatile int sink;
static volatile int *volatile nowhere;
static int failures;

CT_NO_SANITIZE static void store_to_null(void) {
    *nowhere = 1;
}

CT_NO_SANITIZE static void faults_midway(void *unused) {
    sink = !unused; /* runs 1 */
    for (int i = 0; i < 3; i++)
        sink = i; /* runs 3 */
    sink = 5;     /* runs 1 */
    *nowhere = 1;
}

static void faults(void *unused) {
    sink = !unused; /* runs 1 */
    store_to_null();
}

static void *on_a_thread(void *unused) {
    sink = 1; /* runs 1 */
    store_to_null();
    return unused;
}

static void faults_on_a_thread(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, on_a_thread, unused);
    pthread_join(thread, NULL);
}

static void aborts(void *unused) {
    sink = !unused; /* runs 1 */
    abort();
}

static void terminates(void *unused) {
    sink = !unused; /* traced 1 */
    (void)raise(SIGTERM);
}

static void exits(void *unused) {
    sink = !unused; /* runs 1 */
    exit(3);
}

static void exits_at_once(void *unused) {
    sink = !unused; /* traced 1 */
    _exit(3);
}

static void returns(void *unused) {
    sink = !unused; /* runs 1 */
}

static void exit_from_handler(int signo) {
    sink = signo; /* traced 1 */
    _exit(4);
}

static void raise_from_handler(int signo) {
    sink = signo; /* runs 1 */
    (void)signal(signo, SIG_DFL);
}

static void install(void *handler) {
    const struct sigaction action = {.sa_handler = (void (*)(int))handler};
    sigaction(SIGSEGV, &action, NULL); /* runs 2 */
}

static void faults_into_a_handler(void *unused) {
    sink = !unused; /* runs 2 */
    store_to_null();
}

static void (*volatile release)(void *) = free;

static void frees_twice(void *unused) {
    void *block = malloc(1);
    sink = !unused; /* runs 1 */
    release(block);
    release(block);
}

static void *idle(void *unused) {
    return unused;
}

/* In a process that has had a thread, this faults inside malloc with the heap's lock held. */
static void faults_with_the_heap_locked(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, unused);
    pthread_join(thread, NULL);
    char *volatile block = malloc(100000);
    char *volatile after = malloc(100000);
    release(block);
    memset(block, 0x41, 32);
    release(malloc(90000));
    release(after);
}

static void faults_in_a_library(void *unused) {
    library_fault(unused);
}

static void check(void (*body)(void *), ct_clause one, ct_clause other) {
    const ct_clause clauses[] = {one, other};
    ct_result *result = ct_run(body, NULL, clauses, 2);
    if (ct_result_verdict(result) != CT_PASS)
        failures += puts(ct_result_reason(result)) != EOF;
    ct_result_free(result);
}

static void in_the_host(void) {
    sink = 1; /* runs 2 */
}

static void in_a_statement(void) {
    sink = 1; /* runs 1 */
    store_to_null();
}

static void check_statement(void) {
    const ct_clause dies = ct_dies();
    ct_result *result = ct_body_begin(&dies, 1);
    if (!result)
        CT_BODY(in_a_statement())
    failures += ct_result_verdict(result) != CT_PASS; /* runs 1 */
    ct_result_free(result);
}

int main(int count, char **words) {
    in_the_host();
    check(faults, ct_code(SEGV_MAPERR), ct_killed_by(SIGSEGV));
    check(faults_on_a_thread, ct_code(SEGV_MAPERR), ct_killed_by(SIGSEGV));
    check(faults_midway, ct_code(SEGV_MAPERR), ct_killed_by(SIGSEGV));
    check(aborts, ct_signal(SIGABRT), ct_killed_by(SIGABRT));
    check(terminates, ct_dies(), ct_killed_by(SIGTERM));
    check(exits, ct_dies(), ct_exits(3));
    check(exits_at_once, ct_dies(), ct_exits(3));
    check(returns, ct_returns(), ct_returns());
    check(faults_into_a_handler, ct_setup(install, exit_from_handler), ct_exits(4));
    check(faults_into_a_handler, ct_setup(install, raise_from_handler), ct_killed_by(SIGSEGV));
    bool has_asan = count > 1 && strstr(words[1], "address");
    check(frees_twice, ct_dies(), has_asan ? ct_sanitizer("double-free") : ct_signal(SIGABRT));
    check(faults_in_a_library, ct_signal(SIGABRT), ct_killed_by(SIGABRT));
    if (count > 2)
        check(faults_with_the_heap_locked, ct_signal(SIGSEGV), ct_killed_by(SIGSEGV));
    library_fault(words);
    check_statement();
    in_the_host();
    return failures > 0;
}
