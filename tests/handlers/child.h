/* Runs a scenario in a forked child, which starts with default actions and leaves no core file. */
#ifndef CT_TESTS_HANDLERS_CHILD_H
#define CT_TESTS_HANDLERS_CHILD_H

#include <signal.h>
#include <stdbool.h>

#include <crashtest/handlers.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* These runtimes put a handler of their own around each one, and make system calls in it. */
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer) ||                             \
    __has_feature(memory_sanitizer)
#define CT_SANITIZER_WRAPS_HANDLERS true
#else
#define CT_SANITIZER_WRAPS_HANDLERS false
#endif

/* An assertion for the child, where one of cmocka's would go on to run the remaining tests. */
#define CT_REQUIRE(condition) ct_child_require(condition, #condition, __FILE__, __LINE__)

/* Defines a cmocka test whose body runs in a child and must return. */
#define CT_CHILD_TEST(name)                                                                        \
    static void name##_body(void);                                                                 \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        ct_assert_child_returns(name##_body);                                                      \
    }                                                                                              \
    static void name##_body(void)

typedef struct {
    int status;     /* As from waitpid. */
    int stopped_by; /* The signal that stopped the whole process, or 0. */
    siginfo_t last; /* The last signal delivered, if the child was traced. */
} ct_child_end;

/* Both skip the test if the child calls ct_child_skip, and the second if tracing is refused. */
ct_child_end ct_child_run(void (*body)(void));
ct_child_end ct_child_trace(void (*body)(void));

void ct_assert_child_returns(void (*body)(void));
void ct_assert_killed_by(ct_child_end end, int signo);

/* The rest are for the child. */
_Noreturn void ct_child_fail(const char *text, const char *file, int line);
_Noreturn void ct_child_skip(void);
void ct_set_handler(int signo, void (*handler)(int, siginfo_t *, void *), int flags,
                    struct sigaction *displaced);
struct sigaction ct_current_action(int signo);
bool ct_claim_nothing(int signo, siginfo_t *info, void *context);

static inline void ct_child_require(bool holds, const char *text, const char *file, int line) {
    if (!holds)
        ct_child_fail(text, file, line);
}

#endif
