/* Takes over GoogleTest's own death tests: EXPECT_ and ASSERT_ DEATH, EXIT, DEBUG_DEATH and
 * DEATH_IF_SUPPORTED. Link crashtest::gtest_death, or compile with -include
 * crashtest/gtest-death.h.
 *
 * They keep their meaning. Define either setting as a macro, or in the environment, which wins:
 *
 *     CRASHTEST_DEATH_TIMEOUT_MS       a child fails if it takes longer; 10000 by default
 *     CRASHTEST_DEATH_ALLOW_FINDINGS   1 allows a sanitizer's report that the matcher does not name
 *
 * The file that follows knows nothing of crashtest. So each name that this adds to GoogleTest's
 * begins with crashtest, and it includes neither <crashtest/crashtest.h> nor <limits.h>. */
#if !defined(CRASHTEST_GTEST_DEATH_H) && defined(__cplusplus)
#define CRASHTEST_GTEST_DEATH_H

#include <crashtest/detail/gtest-base.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <limits>
#include <memory>
#include <sstream>
#include <type_traits>

#ifndef CRASHTEST_DEATH_TIMEOUT_MS
#define CRASHTEST_DEATH_TIMEOUT_MS 10000
#endif
#ifndef CRASHTEST_DEATH_ALLOW_FINDINGS
#define CRASHTEST_DEATH_ALLOW_FINDINGS 0
#endif

/* Not for direct use: the rest of this file serves GoogleTest's macros, and may change. */

/* Each of GoogleTest's forms expands to this one. */
#undef GTEST_DEATH_TEST_
#define GTEST_DEATH_TEST_(statement, predicate, matcher, fail)                                     \
    CRASHTEST_DEATH_TEST(statement, #statement, predicate, #predicate, matcher, fail,              \
                         GTEST_CONCAT_TOKEN_(crashtest_failed_, __LINE__))

#define CRASHTEST_DEATH_TEST(statement, source, predicate, predicate_source, matcher, fail,        \
                             failed)                                                               \
    GTEST_AMBIGUOUS_ELSE_BLOCKER_                                                                  \
    if (::testing::internal::AlwaysTrue()) {                                                       \
        ::std::unique_ptr<::testing::internal::DeathTest> crashtest_test;                          \
        if (!::crashtest_gtest::death_test::create(                                                \
                {source, predicate_source, __FILE__, __LINE__, CRASHTEST_DEATH_TIMEOUT_MS,         \
                 CRASHTEST_DEATH_ALLOW_FINDINGS},                                                  \
                ::crashtest_gtest::expectation(matcher), crashtest_test))                          \
            goto failed;                                                                           \
        if (crashtest_test &&                                                                      \
            crashtest_test->AssumeRole() == ::testing::internal::DeathTest::EXECUTE_TEST) {        \
            const ::testing::internal::DeathTest::ReturnSentinel crashtest_sentinel(               \
                crashtest_test.get());                                                             \
            ::crashtest_gtest::death_test::guard(__builtin_alloca(CRASHTEST_GUARD_SIZE));          \
            do {                                                                                   \
                GTEST_EXECUTE_DEATH_TEST_STATEMENT_(statement, crashtest_test);                    \
            } while (false);                                                                       \
            crashtest_test->Abort(::testing::internal::DeathTest::TEST_DID_NOT_DIE);               \
        } else if (crashtest_test && !crashtest_test->Passed(predicate(crashtest_test->Wait()))) { \
            goto failed;                                                                           \
        }                                                                                          \
    } else                                                                                         \
    failed: /* NOLINT(bugprone-macro-parentheses): it is a label */                                \
        fail(::testing::internal::DeathTest::LastMessage())

/* This header comes before the file's own #define or #undef of NDEBUG, so look where it is used. */
#undef EXPECT_DEBUG_DEATH
#undef ASSERT_DEBUG_DEATH
#define EXPECT_DEBUG_DEATH(statement, matcher)                                                     \
    CRASHTEST_UNLESS_NDEBUG(EXPECT_DEATH)(statement, matcher)
#define ASSERT_DEBUG_DEATH(statement, matcher)                                                     \
    CRASHTEST_UNLESS_NDEBUG(ASSERT_DEATH)(statement, matcher)
#define CRASHTEST_UNLESS_NDEBUG(form)                                                              \
    CRASHTEST_SECOND(GTEST_CONCAT_TOKEN_(CRASHTEST_UNDEFINED_, NDEBUG)(form),                      \
                     GTEST_EXECUTE_STATEMENT_, ~)
#define CRASHTEST_UNDEFINED_NDEBUG(form) ~, form
#define CRASHTEST_SECOND(...) CRASHTEST_SECOND_OF(__VA_ARGS__)
#define CRASHTEST_SECOND_OF(first, second, ...) second

namespace testing {
namespace internal {

/* TestEventListeners has this class for a friend. Only GoogleTest's test of itself defines it. */
class TestEventListenersAccessor {
  public:
    static void silence(TestEventListeners &listeners) {
        call(listeners, &TestEventListeners::SuppressEventForwarding);
    }

  private:
    static void call(TestEventListeners &listeners, void (TestEventListeners::*suppress)()) {
        (listeners.*suppress)();
    }

    static void call(TestEventListeners &listeners, void (TestEventListeners::*suppress)(bool)) {
        (listeners.*suppress)(true);
    }
};

} // namespace internal
} // namespace testing

namespace crashtest_gtest {

/* <crashtest/crashtest.h> describes these. Their pointers are to void here, or link-time
 * optimization would see a conflict with that header. */
namespace library {

struct clause {
    int kind;
    uintptr_t first, second;
};

#pragma GCC visibility push(default)
void *begin(const void *, size_t) __asm__("ct_body_begin");
int guard(void *) __asm__("ct_body_guard");
[[noreturn]] void escape(const char *) __asm__("ct_body_escape");
void dispose(void *) __asm__("ct_result_free");
unsigned verdict(const void *) __asm__("ct_result_verdict");
const void *reason(const void *) __asm__("ct_result_reason");
const void *brief(const void *) __asm__("ct_result_brief");
int killed_by(const void *) __asm__("ct_result_killed_by");
int exit_status(const void *) __asm__("ct_result_exit_status");
const void *out(const void *) __asm__("ct_result_stdout");
size_t out_size(const void *) __asm__("ct_result_stdout_size");
const void *err(const void *) __asm__("ct_result_stderr");
size_t err_size(const void *) __asm__("ct_result_stderr_size");
#pragma GCC visibility pop

#ifndef __clang__
__attribute__((used, no_profile_instrument_function, cold)) static void
link_coverage(const char *path, char *const *arguments) {
    __builtin_execv(path, arguments);
}
#endif

} // namespace library

/* What stderr must match. */
struct expectation {
    using matcher = ::testing::Matcher<const std::string &>;

    explicit expectation(const char *regex) : expectation(std::string(regex)) {}
    explicit expectation(const std::string &regex)
        : of_stderr(::testing::internal::MakeDeathTestMatcher(regex)),
          is_monotonic(!looks_ahead(regex)) {}
    explicit expectation(const ::testing::internal::RE &regex) : expectation(regex.pattern()) {}
    template <typename Any, typename = typename std::enable_if<
                                !std::is_convertible<Any, std::string>::value>::type>
    explicit expectation(const Any &any)
        : of_stderr(::testing::internal::MakeDeathTestMatcher(any)), is_monotonic(is_one_search()) {
    }

    std::string description() const {
        std::ostringstream text;
        of_stderr.DescribeTo(&text);
        return text.str();
    }

    /* Whether something in the regex looks at what follows the match. */
    static bool looks_ahead(const std::string &regex) {
        for (size_t at = 0; at < regex.size(); at++)
            if (regex[at] == '$' || (regex[at] == '\\' && std::strchr("bBz>'", regex[at + 1])))
                return true;
        return false;
    }

    /* Only its description tells HasSubstr and ContainsRegex from the rest. */
    bool is_one_search() const {
        const std::string text = description();
        size_t at = text.find('"') + 1;
        const std::string kind = text.substr(0, at);
        while (at < text.size() && text[at] != '"')
            at += text[at] == '\\' ? 2U : 1U;
        return (kind == "contains regular expression \"" || kind == "has substring \"") &&
               at + 1 == text.size() && !looks_ahead(text);
    }

    matcher of_stderr;
    bool is_monotonic;
};

class death_test : public ::testing::internal::DeathTest {
  public:
    struct assertion {
        const char *statement, *predicate, *file;
        int line;
        int timeout_ms, allows_findings;
    };

    /* GoogleTest still counts the death tests, checks the style, and gives none for one that a
     * re-executed child passes over. A factory that does not count is a mock, and keeps its own. */
    static bool create(assertion asked, const expectation &expected,
                       std::unique_ptr<DeathTest> &test) {
        if (!current_test())
            return refuse("Cannot run a death test outside of a TEST or TEST_F construct");
        const int count = death_test_count();
        DeathTest *own = nullptr;
        if (!Create(asked.statement, expected.of_stderr, asked.file, asked.line, &own))
            return false;
        test.reset(own);
        if (!own || death_test_count() == count)
            return true;
        if (!read_setting("CRASHTEST_DEATH_TIMEOUT_MS", 1, std::numeric_limits<int>::max(),
                          asked.timeout_ms) ||
            !read_setting("CRASHTEST_DEATH_ALLOW_FINDINGS", 0, 1, asked.allows_findings))
            return false;
        test.reset(new death_test(asked, expected));
        return true;
    }

    /* Through a pointer, since binding the call lazily would slow each child. */
    static void guard(void *stack_space) {
        static int (*const volatile bound)(void *) = library::guard;
        if (in_child())
            bound(stack_space);
    }

    /* A forked child pays a page fault for each library that it enters, so it frees nothing. */
    TestRole AssumeRole() override {
        ::testing::TestEventListeners &listeners = ::testing::UnitTest::GetInstance()->listeners();
        const bool is_forked = !is_threadsafe() || in_child();
        if (is_forked)
            begin(nullptr);
        else
            begin(&selection(asked_.file, asked_.line).way());
        if (!result_) {
            in_child() = true;
            ::testing::internal::TestEventListenersAccessor::silence(listeners);
            if (is_forked)
                claim_to_be_a_child();
            return EXECUTE_TEST;
        }
        (void)std::fwrite(library::out(result()), 1, library::out_size(result()), stdout);
        return OVERSEE_TEST;
    }

    /* A child that was ended at ASan's report was about to exit with 1. */
    int Wait() override {
        const int status = library::exit_status(result());
        return library::killed_by(result()) ? library::killed_by(result())
                                            : (status < 0 ? 1 : status) << 8;
    }

    bool Passed(bool status_is_right) override {
        const std::string mismatch = "died but not with expected error.";
        const std::string reason = text(library::reason(result()));
        const std::string why = reason.substr(0, reason.find('\n'));
        const unsigned verdict = library::verdict(result());
        if (reason.empty())
            return true;
        if (verdict == CRASHTEST_ERROR || (verdict == CRASHTEST_FAIL && why.find(mismatch) != 0))
            return refuse(explain(why + "\n Error msg:"));
        if (!status_is_right)
            return refuse(explain("died but not with expected exit code:" + end()));
        if (verdict == CRASHTEST_FAIL ||
            (!expected_.is_monotonic &&
             !matches(&expected_, text(library::err(result())), library::err_size(result()))))
            return refuse(explain(mismatch + end()));
        if (verdict == CRASHTEST_SKIP)
            report_skip(asked_.file, asked_.line, why);
        return true;
    }

    void Abort(AbortReason reason) override {
        library::escape(reason == TEST_DID_NOT_DIE       ? "failed to die."
                        : reason == TEST_THREW_EXCEPTION ? "threw an exception."
                                                         : "illegal return in test statement.");
    }

  private:
    death_test(const assertion &asked, const expectation &expected)
        : asked_(asked), expected_(expected) {}

    void begin(const crashtest_reexec *way) {
        const crashtest_matcher claim = {
            matches, &expected_,
            static_cast<size_t>(
                (expected_.is_monotonic ? CRASHTEST_IS_MONOTONIC : 0) |
                (asked_.allows_findings ? CRASHTEST_ALLOWS_FINDINGS : 0) |
                (std::strstr(asked_.predicate, "ExitedWithCode") ? CRASHTEST_EXPECTS_EXIT : 0))};
        const library::clause clauses[] = {
            {CRASHTEST_CLAUSE_MATCHER, reinterpret_cast<uintptr_t>(&claim), sizeof claim},
            {CRASHTEST_CLAUSE_KEEP_HANDLERS, 0, 0},
            {CRASHTEST_CLAUSE_TIMEOUT_MS, static_cast<uintptr_t>(asked_.timeout_ms), 0},
            {CRASHTEST_CLAUSE_REEXEC, reinterpret_cast<uintptr_t>(way), sizeof *way}};
        /* The child would write again what is still in their buffers. */
        (void)std::fflush(nullptr);
        std::cout.flush();
        std::clog.flush();
        result_.reset(library::begin(clauses, way ? 4 : 3));
    }

    static bool &in_child() {
        static bool is;
        return is;
    }

    static bool refuse(const std::string &message) {
        set_last_death_test_message(message);
        return false;
    }

    static bool read_setting(const char *name, long least, long most, int &value) {
        const char *set = std::getenv(name);
        char *end = nullptr;
        const long number = set && *set ? std::strtol(set, &end, 10) : value;
        value = static_cast<int>(number);
        return (!(end && *end) && number >= least && number <= most) ||
               refuse(std::string(name) + " must be a number from " + std::to_string(least) +
                      " to " + std::to_string(most));
    }

    /* InDeathTestChild takes two flags' word for it. What it reads otherwise is out of reach. */
#ifdef ABSL_FLAGS_FLAG_H_
    static bool is_threadsafe() {
        return GTEST_FLAG_GET(death_test_style) == "threadsafe";
    }

    static void claim_to_be_a_child() {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        GTEST_FLAG_SET(internal_run_death_test, "forked");
    }
#else
    static bool is_threadsafe() {
        return ::testing::GTEST_FLAG(death_test_style) == "threadsafe";
    }

    /* Unlike assignment, this is inlined. The old values were too short to be on the heap. */
    __attribute__((flatten)) static void claim_to_be_a_child() {
        using namespace ::testing;
        using namespace ::testing::internal;
        new (&GTEST_FLAG(death_test_style)) std::string("threadsafe");
        new (&GTEST_FLAG(internal_run_death_test)) std::string("forked");
    }
#endif

    static int matches(const void *expected, const char *bytes, size_t size) {
        return static_cast<const expectation *>(expected)->of_stderr.Matches(
            std::string(bytes, size));
    }

    static const char *text(const void *bytes) {
        return static_cast<const char *>(bytes);
    }

    const void *result() const {
        return result_.get();
    }

    std::string end() {
        const int signo = library::killed_by(result());
        return (signo ? "\n            Terminated by signal " + std::to_string(signo)
                      : "\n            Exited with exit status " + std::to_string(Wait() >> 8)) +
               "\nActual msg:";
    }

    /* In GoogleTest's words where it has them, since tests may look for those. */
    std::string explain(const std::string &what_happened) const {
        const char *rest = std::strchr(text(library::brief(result())), '\n');
        const bool is_any_death = std::strstr(asked_.predicate, "ExitedUnsuccessfully");
        return std::string("Death test: ") + asked_.statement +
               "\n  Expected: " + expected_.description() + " on stderr, and " +
               (is_any_death ? "a death" : asked_.predicate) + "\n    Result: " + what_happened +
               (rest ? rest : "");
    }

    const assertion asked_;
    const expectation expected_;
    std::unique_ptr<void, void (*)(void *)> result_{nullptr, library::dispose};
};

} // namespace crashtest_gtest

#endif
