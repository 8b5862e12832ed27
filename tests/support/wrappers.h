/* TSan and MSan put a handler of their own around every other. This is what tests have to say
 * differently in such a build. */
#ifndef CT_TESTS_SUPPORT_WRAPPERS_H
#define CT_TESTS_SUPPORT_WRAPPERS_H

#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif

#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define IF_TSAN(then, otherwise) then
#else
#define IF_TSAN(then, otherwise) otherwise
#endif

#if __has_feature(memory_sanitizer)
#define IF_MSAN(then, otherwise) then
#else
#define IF_MSAN(then, otherwise) otherwise
#endif

#define IF_WRAPPED(then, otherwise) IF_TSAN(then, IF_MSAN(then, otherwise))

/* The cases that such a build may skip on a library, and the reason. */
#define WRAPPED_CHECKS                                                                             \
    "after-dlclose|alignment-check|chain-@(default|ignore|leaves|mask|resethand)|install-race|"    \
    "nested-fault|thread-masks|two-threads|uninstall" IF_TSAN("|errno", "")
#define WRAPPED_CASES IF_WRAPPED("@(async/*|*/@(" WRAPPED_CHECKS "))", "")
#define WRAPPED_REASON "sanitizer stands between kernel and handlers"

#endif
