/* Clauses: what a test claims about a child, and the settings of its run. <crashtest/crashtest.h>
 * includes this. What a clause points to is borrowed until the run ends.
 *
 * A fault is a SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS or SIGABRT, real or sent. The body
 * is the code under test, the host is the test program, and a finding is a sanitizer's report. */
#ifndef CT_CLAUSES_H
#define CT_CLAUSES_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

/* Make one with the functions below, and leave its members alone. */
typedef struct {
    int kind;
    uintptr_t first;
    uintptr_t second;
} ct_clause;

/* Not for direct use. These are compiled into users' programs, so new kinds go at the end. */
enum {
    CT_CLAUSE_SIGNAL = 1,
    CT_CLAUSE_CODE,
    CT_CLAUSE_ADDRESS,
    CT_CLAUSE_IN_FUNCTION,
    CT_CLAUSE_RESUMES,
    CT_CLAUSE_HANDLER,
    CT_CLAUSE_DIES,
    CT_CLAUSE_KILLED_BY,
    CT_CLAUSE_EXITS,
    CT_CLAUSE_RETURNS,
    CT_CLAUSE_STDOUT,
    CT_CLAUSE_STDERR,
    CT_CLAUSE_SANITIZER,
    CT_CLAUSE_TIMEOUT_MS,
    CT_CLAUSE_SETUP,
    CT_CLAUSE_KEEP_HANDLERS,
    CT_CLAUSE_LAST_FAULT,
    CT_CLAUSE_IN_MARKERS,
    CT_CLAUSE_IN_STACK,
    CT_CLAUSE_REEXEC,
    CT_CLAUSE_MATCHER, /* only the adapters make this one */
    CT_CLAUSE_RECOVERY,
    CT_CLAUSE_RESUMES_IN,
    CT_CLAUSE_FAULTS,
    CT_CLAUSE_AFTER,
    CT_CLAUSE_THEN,
    CT_CLAUSE_THEN_AT,
    CT_CLAUSE_FAIL_CALL,
    CT_CLAUSE_STDIN,
    CT_CLAUSE_INTERRUPT
};

/* What a thread does after a fault that it survives. */
enum {
    CT_RECOVERY_NEXT = 1, /* it resumes on the next instruction */
    CT_RECOVERY_RETRY,    /* it resumes on the same instruction, and gets past it */
    CT_RECOVERY_REDIRECT, /* it resumes in other code, as when a VM throws an exception */
    CT_RECOVERY_JUMP      /* it leaves the handler without returning, as by siglongjmp */
};

#ifdef __cplusplus
#define CT_WORD(pointer) reinterpret_cast<uintptr_t>(pointer)
#define CT_NUMBER(number) static_cast<uintptr_t>(number)
#else
#define CT_WORD(pointer) ((uintptr_t)(pointer))
#define CT_NUMBER(number) ((uintptr_t)(number))
#endif

/* Not for direct use. */
static inline ct_clause ct_make_clause(int kind, uintptr_t first, uintptr_t second) {
    ct_clause clause = {kind, first, second};
    return clause;
}

/* The first fault is this signal, whoever handles it afterwards. */
static inline ct_clause ct_signal(int signo) {
    return ct_make_clause(CT_CLAUSE_SIGNAL, CT_NUMBER(signo), 0);
}

/* That fault has this si_code. Signals share their codes' numbers, so give ct_signal too. */
static inline ct_clause ct_code(int code) {
    return ct_make_clause(CT_CLAUSE_CODE, CT_NUMBER(code), 0);
}

/* That fault has this si_addr. A sent signal has none. */
static inline ct_clause ct_address(const volatile void *address) {
    return ct_make_clause(CT_CLAUSE_ADDRESS, CT_WORD(address), 0);
}

/* That fault happened in this function. A C++ one may be named without its scope or parameters. */
static inline ct_clause ct_in_function(const char *name) {
    return ct_make_clause(CT_CLAUSE_IN_FUNCTION, CT_WORD(name), 0);
}

/* That fault, or a sanitizer's finding, happened in this function or in something that it called.
 */
static inline ct_clause ct_in_stack(const char *name) {
    return ct_make_clause(CT_CLAUSE_IN_STACK, CT_WORD(name), 0);
}

/* That fault's PC lies between a CT_MARK_BEGIN and its CT_MARK_END, or the same bytes in any code.
 */
static inline ct_clause ct_in_markers(void) {
    return ct_make_clause(CT_CLAUSE_IN_MARKERS, 0, 0);
}

/* A handler returned from that fault to exactly the next instruction. */
static inline ct_clause ct_resumes(void) {
    return ct_make_clause(CT_CLAUSE_RESUMES, 0, 0);
}

/* That fault was recovered from in this way: one of CT_RECOVERY_*. */
static inline ct_clause ct_recovery(int recovery) {
    return ct_make_clause(CT_CLAUSE_RECOVERY, CT_NUMBER(recovery), 0);
}

/* After that fault, the thread went on in this function. */
static inline ct_clause ct_resumes_in(const char *name) {
    return ct_make_clause(CT_CLAUSE_RESUMES_IN, CT_WORD(name), 0);
}

/* There were this many faults. A handler's own abort or re-raise is not one more. */
static inline ct_clause ct_faults(size_t count) {
    return ct_make_clause(CT_CLAUSE_FAULTS, count, count);
}

static inline ct_clause ct_faults_between(size_t least, size_t most) {
    return ct_make_clause(CT_CLAUSE_FAULTS, least, most);
}

/* The handler ran, even if another handler called it. Repeat the clause to give an order. It takes
 * a void (*)(int) or a void (*)(int, siginfo_t *, void *). */
#ifdef __cplusplus
extern "C++" {
static inline ct_clause ct_handler(void (*handler)(int)) {
    return ct_make_clause(CT_CLAUSE_HANDLER, CT_WORD(handler), 0);
}

static inline ct_clause ct_handler(void (*handler)(int, siginfo_t *, void *)) {
    return ct_make_clause(CT_CLAUSE_HANDLER, CT_WORD(handler), 0);
}
}
#else
#define ct_handler(handler) ct_make_clause(CT_CLAUSE_HANDLER, (uintptr_t)(handler), 0)
#endif

/* The body did not return, and the child ended by a signal or with a status other than 0. */
static inline ct_clause ct_dies(void) {
    return ct_make_clause(CT_CLAUSE_DIES, 0, 0);
}

static inline ct_clause ct_killed_by(int signo) {
    return ct_make_clause(CT_CLAUSE_KILLED_BY, CT_NUMBER(signo), 0);
}

static inline ct_clause ct_exits(int status) {
    return ct_make_clause(CT_CLAUSE_EXITS, CT_NUMBER(status), 0);
}

/* The body returned. A call of exit(0) is not a return. */
static inline ct_clause ct_returns(void) {
    return ct_make_clause(CT_CLAUSE_RETURNS, 0, 0);
}

/* A POSIX extended regular expression matches within a line of the output, or within the whole. */
static inline ct_clause ct_stdout(const char *pattern) {
    return ct_make_clause(CT_CLAUSE_STDOUT, CT_WORD(pattern), 0);
}

static inline ct_clause ct_stderr(const char *pattern) {
    return ct_make_clause(CT_CLAUSE_STDERR, CT_WORD(pattern), 0);
}

/* A sanitizer reported a finding whose kind or headline matches the regular expression. */
static inline ct_clause ct_sanitizer(const char *pattern) {
    /* Each of clang's runtimes contains UBSan's, so only the compiler knows that it is off. */
    uintptr_t lacks_ubsan = 0;
#if defined(__clang__)
#if !__has_feature(undefined_behavior_sanitizer)
    lacks_ubsan = 1;
#endif
#endif
    return ct_make_clause(CT_CLAUSE_SANITIZER, CT_WORD(pattern), lacks_ubsan);
}

/* The rest are settings, and claim nothing. */

/* The child fails if it takes longer. The default is 10,000. */
static inline ct_clause ct_timeout_ms(int milliseconds) {
    return ct_make_clause(CT_CLAUSE_TIMEOUT_MS, CT_NUMBER(milliseconds), 0);
}

/* Calls setup(arg) in the child before the body. If that does not return, the run is an error. */
static inline ct_clause ct_setup(void (*setup)(void *), void *arg) {
    return ct_make_clause(CT_CLAUSE_SETUP, CT_WORD(setup), CT_WORD(arg));
}

/* The child keeps the host's fault handlers, signal mask and alternate stack. */
static inline ct_clause ct_keep_handlers(void) {
    return ct_make_clause(CT_CLAUSE_KEEP_HANDLERS, 0, 0);
}

/* The clauses judge the fault that led to the end, in place of the first. */
static inline ct_clause ct_last_fault(void) {
    return ct_make_clause(CT_CLAUSE_LAST_FAULT, 0, 0);
}

/* Faults count only after this point: "stdout:REGEX", "stderr:REGEX" or "symbol:NAME". */
static inline ct_clause ct_after(const char *point) {
    return ct_make_clause(CT_CLAUSE_AFTER, CT_WORD(point), 0);
}

/* Puts in a second fault, such as "null-write", as the handler of the first begins. If that never
 * happens, the run is an error. */
static inline ct_clause ct_then(const char *crasher) {
    return ct_make_clause(CT_CLAUSE_THEN, CT_WORD(crasher), 0);
}

/* The second fault waits until the handler reaches this function. */
static inline ct_clause ct_then_at(const char *name) {
    return ct_make_clause(CT_CLAUSE_THEN_AT, CT_WORD(name), 0);
}

/* From the first fault on, this system call fails with this error, as in
 * ct_fail_call(SYS_openat, ENOSPC). */
static inline ct_clause ct_fail_call(long number, int error) {
    return ct_make_clause(CT_CLAUSE_FAIL_CALL, CT_NUMBER(number), CT_NUMBER(error));
}

/* The child reads this file as its standard input. */
static inline ct_clause ct_stdin(const char *path) {
    return ct_make_clause(CT_CLAUSE_STDIN, CT_WORD(path), 0);
}

/* The child is a fresh execution of the test program, up to this assertion, and so has its threads.
 */
static inline ct_clause ct_reexec(void) {
    return ct_make_clause(CT_CLAUSE_REEXEC, 0, 0);
}

/* The body is tried with this signal before each of its instructions in turn, callees included, and
 * the other clauses must hold every time. The timeout applies to each try. */
static inline ct_clause ct_interrupt(int signo) {
    return ct_make_clause(CT_CLAUSE_INTERRUPT, CT_NUMBER(signo), 0);
}

/* Replays one of those tries, by the number that a failure gives. 0 means all. */
static inline ct_clause ct_interrupt_at(int signo, size_t point) {
    return ct_make_clause(CT_CLAUSE_INTERRUPT, CT_NUMBER(signo), point);
}

#undef CT_NUMBER
#undef CT_WORD

#endif
