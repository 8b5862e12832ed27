#include "library/body.h"

#include "base/msan.h"
#include "library/cmocka_jump.h"
#include "library/host.h"
#include "observe/child/child.h"
#include "run/clause_watch.h"

#include <pthread.h>
#include <stdio.h>
#include <unwind.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
/* glibc's older kind of cleanup handler, which longjmp runs too as it leaves the handler's frame.
 */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *arg);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

__attribute__((weak)) void *__cxa_begin_catch(void *exception);
__attribute__((weak)) void
describe_exception_and_abort(void) __asm__("_ZN9__gnu_cxx27__verbose_terminate_handlerEv");
/* NOLINTEND(bugprone-reserved-identifier) */

/* In the adapters' headers. */
__attribute__((weak)) void ct_gtest_enter_child(void);
__attribute__((weak)) void ct_catch2_enter_child(void);
__attribute__((weak)) void ct_doctest_enter_child(void);

__attribute__((weak)) extern bool
    gtest_throws_on_failure __asm__("_ZN7testing28FLAGS_gtest_throw_on_failureE");
__attribute__((weak)) extern bool
    gtest_breaks_on_failure __asm__("_ZN7testing28FLAGS_gtest_break_on_failureE");

_Static_assert(sizeof(struct _pthread_cleanup_buffer) <= CT_BODY_GUARD_SIZE, "the guard must fit");

static void on_jump_out(void *unused) {
    (void)unused;
    ct_msan_enter_harness();
    ct_cmocka_explain_jump();
    ct_child_escape("the body was left by longjmp or pthread_exit");
}

static bool is_skipped;

void ct_body_skip(void) {
    is_skipped = true;
}

int ct_body_guard(void *stack_space) {
    if (is_skipped) {
        ct_wipe_unused_stack();
        ct_child_return();
    }
    _pthread_cleanup_push(stack_space, on_jump_out, NULL);
    return 0;
}

void ct_body_threw(void) {
    static const char remark[] = "the body was left by a C++ exception";
    ct_msan_enter_harness();
    ct_child_mark_escape(remark);
    /* It prints the type and what(), which then show in the output. */
    if (describe_exception_and_abort) {
        (void)signal(SIGABRT, SIG_DFL);
        describe_exception_and_abort();
    }
    ct_child_escape(remark);
}

int ct_body_personality(int version, int actions, uint64_t language, void *exception, void *frame) {
    (void)version, (void)language, (void)frame;
    if (actions & _UA_FORCE_UNWIND)
        on_jump_out(NULL);
    if (__cxa_begin_catch)
        __cxa_begin_catch(exception);
    ct_body_threw();
}

void ct_body_call(void (*function)(void *), void *arg) {
    /* alloca, because ASan may put a local variable on a stack of its own. */
    struct _pthread_cleanup_buffer *guard = __builtin_alloca(CT_BODY_GUARD_SIZE);
    ct_body_guard(guard);
    ct_msan_mark_arguments(1);
    ct_call_behind_barrier(arg, function);
    _pthread_cleanup_pop(guard, 0);
}

/* Without the adapter's header, the only way is to have gtest throw them. */
static void hear_of_gtest_failures(void) {
    if (ct_gtest_enter_child) {
        ct_gtest_enter_child();
    } else if (&gtest_throws_on_failure && &gtest_breaks_on_failure) {
        gtest_throws_on_failure = true;
        gtest_breaks_on_failure = false;
    }
}

void ct_body_prepare(ct_clauses clauses) {
    clauses.count = is_skipped ? 0 : clauses.count;
    ct_cmocka_enter_child();
    ct_take_input(clauses, NULL);
    ct_msan_leave_harness();
    /* In GoogleTest's own death tests, a failed EXPECT is only for the child to know. */
    if (!ct_clauses_matcher(clauses))
        hear_of_gtest_failures();
    if (ct_catch2_enter_child)
        ct_catch2_enter_child();
    if (ct_doctest_enter_child)
        ct_doctest_enter_child();
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count; clause++)
        if (clause->kind == CT_CLAUSE_SETUP)
            ct_body_call((void (*)(void *))clause->first, (void *)clause->second);
    ct_msan_enter_harness();
    ct_child_ready();
}

void ct_body_end(void) {
    ct_child_return();
}

void ct_body_escape(const char *how) {
    ct_child_escape(how ? how : "the body was left");
}
