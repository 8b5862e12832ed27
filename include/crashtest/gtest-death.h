/* Takes over GoogleTest's own death tests: EXPECT_ and ASSERT_ DEATH, EXIT, DEBUG_DEATH and
 * DEATH_IF_SUPPORTED. Link crashtest::gtest_death, or compile with -include
 * crashtest/gtest-death.h.
 *
 * They keep their meaning, but for two settings. Define either as a macro, or set it in the
 * environment, which wins:
 *
 *     CRASHTEST_DEATH_TIMEOUT_MS       a child fails if it takes longer; 10000 by default
 *     CRASHTEST_DEATH_ALLOW_FINDINGS   1 lets a sanitizer's finding pass that the matcher does not
 * name */
#if !defined(CT_GTEST_DEATH_H) && defined(__cplusplus)
#define CT_GTEST_DEATH_H

#include <crashtest/gtest-base.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <sys/wait.h>

#ifndef CRASHTEST_DEATH_TIMEOUT_MS
#define CRASHTEST_DEATH_TIMEOUT_MS 10000
#endif
#ifndef CRASHTEST_DEATH_ALLOW_FINDINGS
#define CRASHTEST_DEATH_ALLOW_FINDINGS 0
#endif

/* Each of GoogleTest's forms expands to this one. */
#undef GTEST_DEATH_TEST_
#define GTEST_DEATH_TEST_(statement, predicate, matcher, fail)                                     \
    CT_DEATH_TEST(statement, #statement, predicate, #predicate, matcher, fail,                     \
                  GTEST_CONCAT_TOKEN_(ct_failed_, __LINE__))

#define CT_DEATH_TEST(statement, source, predicate, predicate_source, matcher, fail, failed)       \
    GTEST_AMBIGUOUS_ELSE_BLOCKER_                                                                  \
    if (::testing::internal::AlwaysTrue()) {                                                       \
        ::std::unique_ptr<::testing::internal::DeathTest> ct_test;                                 \
        if (!::ct_gtest::death_test::create(                                                       \
                {source, predicate_source, __FILE__, __LINE__, CRASHTEST_DEATH_TIMEOUT_MS,         \
                 CRASHTEST_DEATH_ALLOW_FINDINGS},                                                  \
                ::testing::internal::MakeDeathTestMatcher(matcher), ct_test))                      \
            goto failed;                                                                           \
        if (ct_test && ct_test->AssumeRole() == ::testing::internal::DeathTest::EXECUTE_TEST) {    \
            const ::testing::internal::DeathTest::ReturnSentinel ct_sentinel(ct_test.get());       \
            if (::ct_gtest::death_test::in_child())                                                \
                ct_body_guard(__builtin_alloca(CT_BODY_GUARD_SIZE));                               \
            do {                                                                                   \
                GTEST_EXECUTE_DEATH_TEST_STATEMENT_(statement, ct_test);                           \
            } while (false);                                                                       \
            ct_test->Abort(::testing::internal::DeathTest::TEST_DID_NOT_DIE);                      \
        } else if (ct_test && !ct_test->Passed(predicate(ct_test->Wait()))) {                      \
            goto failed;                                                                           \
        }                                                                                          \
    } else                                                                                         \
    failed:                                                                                        \
        fail(::testing::internal::DeathTest::LastMessage())

/* This header comes before the file's own #define or #undef of NDEBUG, so look where it is used. */
#undef EXPECT_DEBUG_DEATH
#undef ASSERT_DEBUG_DEATH
#define EXPECT_DEBUG_DEATH(statement, matcher) CT_UNLESS_NDEBUG(EXPECT_DEATH)(statement, matcher)
#define ASSERT_DEBUG_DEATH(statement, matcher) CT_UNLESS_NDEBUG(ASSERT_DEATH)(statement, matcher)
#define CT_UNLESS_NDEBUG(form)                                                                     \
    CT_SECOND(GTEST_CONCAT_TOKEN_(CT_UNDEFINED_, NDEBUG)(form), GTEST_EXECUTE_STATEMENT_, ~)
#define CT_UNDEFINED_NDEBUG(form) ~, form
#define CT_SECOND(...) CT_SECOND_OF(__VA_ARGS__)
#define CT_SECOND_OF(first, second, ...) second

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

namespace ct_gtest {

class death_test : public ::testing::internal::DeathTest {
  public:
    using matcher = ::testing::Matcher<const std::string &>;

    struct assertion {
        const char *statement, *predicate, *file;
        int line;
        int timeout_ms, allows_findings;
    };

    /* GoogleTest still counts the death tests, checks the style, and gives none for one that a
     * re-executed child passes over. A factory that does not count is a mock, and keeps its own. */
    static bool create(assertion asked, const matcher &of_stderr,
                       std::unique_ptr<DeathTest> &test) {
        if (!current_test())
            return refuse("Cannot run a death test outside of a TEST or TEST_F construct");
        if (!read_setting("CRASHTEST_DEATH_TIMEOUT_MS", 1, INT_MAX, asked.timeout_ms) ||
            !read_setting("CRASHTEST_DEATH_ALLOW_FINDINGS", 0, 1, asked.allows_findings))
            return false;
        const int count = death_test_count();
        DeathTest *own = nullptr;
        if (!Create(asked.statement, of_stderr, asked.file, asked.line, &own))
            return false;
        test.reset(own);
        if (own && death_test_count() > count)
            test.reset(new death_test(asked, of_stderr));
        return true;
    }

    static bool &in_child() {
        static bool is;
        return is;
    }

    TestRole AssumeRole() override {
        const ct_matcher claim = {matches, &matcher_, is_monotonic_, asked_.allows_findings,
                                  std::strstr(asked_.predicate, "ExitedWithCode") != nullptr};
        std::vector<ct_clause> clauses = {ct_matches(&claim), ct_keep_handlers(),
                                          ct_timeout_ms(asked_.timeout_ms)};
        const bool is_threadsafe = style() == "threadsafe" && !in_child();
        if (is_threadsafe) {
            clauses.push_back(ct_reexec());
            run_.begin(clauses, selection(asked_.file, asked_.line).arguments());
        } else {
            run_.begin(clauses, nullptr);
        }
        if (run_.is_child()) {
            enter_child(is_threadsafe);
            return EXECUTE_TEST;
        }
        (void)std::fwrite(ct_result_stdout(result()), 1, ct_result_stdout_size(result()), stdout);
        return OVERSEE_TEST;
    }

    /* A child that was ended at ASan's report was about to exit with 1. */
    int Wait() override {
        const int status = ct_result_exit_status(result());
        return ct_result_killed_by(result()) ? ct_result_killed_by(result())
                                             : (status < 0 ? 1 : status) << 8;
    }

    bool Passed(bool status_is_right) override {
        const std::string mismatch = "died but not with expected error.";
        const std::string reason = ct_result_reason(result());
        const std::string why = reason.substr(0, reason.find('\n'));
        if (reason.empty())
            return true;
        if (run_.verdict() == CT_ERROR || (run_.verdict() == CT_FAIL && why.find(mismatch) != 0))
            return refuse(explain(why + "\n Error msg:"));
        if (!status_is_right)
            return refuse(explain("died but not with expected exit code:" + end()));
        if (run_.verdict() == CT_FAIL ||
            (!is_monotonic_ &&
             !matches(&matcher_, ct_result_stderr(result()), ct_result_stderr_size(result()))))
            return refuse(explain(mismatch + end()));
        if (run_.verdict() == CT_SKIP)
            report_skip(asked_.file, asked_.line, why);
        return true;
    }

    void Abort(AbortReason reason) override {
        ct_body_escape(reason == TEST_DID_NOT_DIE       ? "failed to die."
                       : reason == TEST_THREW_EXCEPTION ? "threw an exception."
                                                        : "illegal return in test statement.");
    }

  private:
    death_test(const assertion &asked, const matcher &of_stderr)
        : asked_(asked), matcher_(of_stderr), is_monotonic_(is_monotonic(description())) {}

    static bool refuse(const std::string &message) {
        set_last_death_test_message(message);
        return false;
    }

    static bool read_setting(const char *name, long least, long most, int &value) {
        const char *text = std::getenv(name);
        char *end = nullptr;
        const long number = text && *text ? std::strtol(text, &end, 10) : value;
        value = static_cast<int>(number);
        return (!(end && *end) && number >= least && number <= most) ||
               refuse(std::string(name) + " must be a number from " + std::to_string(least) +
                      " to " + std::to_string(most));
    }

#ifdef GTEST_FLAG_GET
    static std::string style() {
        return GTEST_FLAG_GET(death_test_style);
    }
#else
    static std::string style() {
        return ::testing::GTEST_FLAG(death_test_style);
    }
#endif

    /* InDeathTestChild takes the two flags' word for it. What it reads otherwise is out of reach.
     */
    static void enter_child(bool is_threadsafe) {
        in_child() = true;
        ::testing::internal::TestEventListenersAccessor::silence(
            ::testing::UnitTest::GetInstance()->listeners());
        if (is_threadsafe)
            return;
#ifdef GTEST_FLAG_SET
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        GTEST_FLAG_SET(internal_run_death_test, "forked");
#else
        ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
        ::testing::internal::GTEST_FLAG(internal_run_death_test) = "forked";
#endif
    }

    static int matches(const void *of_stderr, const char *text, size_t size) {
        return static_cast<const matcher *>(of_stderr)->Matches(std::string(text, size));
    }

    /* A search for one string or regex, with nothing in it that looks at what follows the match. */
    static bool is_monotonic(const std::string &description) {
        for (const char *lookahead : {"$", "\\\\b", "\\\\B", "\\\\>", "\\\\'", "\\\\\\'", "\\\\z"})
            if (description.find(lookahead) != std::string::npos)
                return false;
        const size_t quote = description.find('"');
        const std::string kind = description.substr(0, quote);
        size_t at = quote + 1;
        while (at < description.size() && description[at] != '"')
            at += description[at] == '\\' ? 2U : 1U;
        return (kind == "contains regular expression " || kind == "has substring ") &&
               at + 1 == description.size();
    }

    const ct_result *result() const {
        return run_.result();
    }

    std::string description() const {
        std::ostringstream text;
        matcher_.DescribeTo(&text);
        return text.str();
    }

    std::string end() {
        const int signo = ct_result_killed_by(result());
        return (signo ? "\n            Terminated by signal " + std::to_string(signo)
                      : "\n            Exited with exit status " + std::to_string(Wait() >> 8)) +
               "\nActual msg:";
    }

    /* In GoogleTest's words where it has them, since tests may look for those. */
    std::string explain(const std::string &what_happened) const {
        const char *rest = std::strchr(ct_result_brief(result()), '\n');
        const bool is_any_death = std::strstr(asked_.predicate, "ExitedUnsuccessfully");
        return std::string("Death test: ") + asked_.statement + "\n  Expected: " + description() +
               " on stderr, and " + (is_any_death ? "a death" : asked_.predicate) +
               "\n    Result: " + what_happened + (rest ? rest : "");
    }

    const assertion asked_;
    const matcher matcher_;
    const bool is_monotonic_;
    ct_adapter::run run_;
};

} // namespace ct_gtest

#endif
