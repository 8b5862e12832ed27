/* Death tests for GoogleTest.
 *
 *     EXPECT_CRASH(vm.divide(1, 0), ct_signal(SIGFPE), ct_code(FPE_INTDIV));
 *     ASSERT_SURVIVES(vm.divide(1, 0), ct_keep_handlers(), ct_resumes()) << "a remark";
 *
 * The statement runs in a child. A failure or an error is reported at the caller's line, and the
 * ASSERT forms then return. A skip marks the test as skipped, and the test goes on. */
#ifndef CT_GTEST_H
#define CT_GTEST_H

#include <crashtest/detail/adapter.h>
#include <crashtest/detail/gtest-base.h>

#include <gtest/gtest-spi.h>

/* (statement, clause...). The CRASH forms add ct_dies(), and the SURVIVES forms ct_returns(). */
#define EXPECT_CRASH(...) CT_GTEST_RUN(, kNonFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_dies())
#define ASSERT_CRASH(...) CT_GTEST_RUN(return, kFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_dies())
#define EXPECT_SURVIVES(...)                                                                       \
    CT_GTEST_RUN(, kNonFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_returns())
#define ASSERT_SURVIVES(...)                                                                       \
    CT_GTEST_RUN(return, kFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_returns())

/* Not for direct use: the rest of this file serves the macros above, and may change. */

#define CT_GTEST_RUN(leave, severity, source, statement, ...)                                      \
    GTEST_AMBIGUOUS_ELSE_BLOCKER_                                                                  \
    if (const ::ct_gtest::run ct_ran =                                                             \
            ::ct_gtest::run({__VA_ARGS__}, source, __FILE__, __LINE__)) {                          \
        if (ct_ran.is_child())                                                                     \
            CT_BODY(statement)                                                                     \
    } else                                                                                         \
        leave GTEST_MESSAGE_((source "\n" + ct_ran.explanation()).c_str(),                         \
                             ::testing::TestPartResult::severity)

namespace ct_gtest {

/* Ends the child at the first failure or skip that gtest hears of there. */
class reporter : public ::testing::ScopedFakeTestPartResultReporter {
  public:
    explicit reporter(InterceptMode mode) : ScopedFakeTestPartResultReporter(mode, nullptr) {}

    void ReportTestPartResult(const ::testing::TestPartResult &part) override {
        if (!part.passed())
            ct_adapter::escape(part.skipped() ? "GTEST_SKIP was called"
                                              : "a gtest assertion failed",
                               part.file_name(),
                               static_cast<size_t>(part.line_number() < 0 ? 0 : part.line_number()),
                               part.message());
    }
};

} // namespace ct_gtest

/* Not for direct use. The library calls this in each child, if the program has it, so it covers
 * ct_run too. */
extern "C" __attribute__((used, visibility("default"))) inline void ct_gtest_enter_child() {
    /* Never destroyed: the child may exit after gtest's own state has gone. */
    static ct_gtest::reporter *const volatile reporters[] = {
        new ct_gtest::reporter(ct_gtest::reporter::INTERCEPT_ALL_THREADS),
        new ct_gtest::reporter(ct_gtest::reporter::INTERCEPT_ONLY_CURRENT_THREAD)};
    (void)reporters;
}

namespace ct_gtest {

class run : public ct_adapter::run {
  public:
    run(std::initializer_list<ct_clause> clauses, const char *source, const char *file, int line) {
        bool is_fresh = false;
        for (const ct_clause &clause : clauses)
            is_fresh |= clause.kind == CT_CLAUSE_REEXEC;
        /* GoogleTest counts it among its death tests, and gives none for one to pass over. */
        ::testing::internal::DeathTest *counted = nullptr;
        if (!is_fresh || !crashtest_gtest::current_test() ||
            !::testing::internal::DeathTest::Create(source, std::string(), file, line, &counted))
            begin(clauses, {nullptr, nullptr, file, static_cast<size_t>(line)});
        else if (std::unique_ptr<::testing::internal::DeathTest>(counted))
            begin(clauses, crashtest_gtest::selection(file, line).way());
        if (is_child())
            ct_gtest_enter_child();
        if (verdict() == CT_SKIP)
            crashtest_gtest::report_skip(file, line, source + ("\n" + explanation()));
    }

    /* Whether there is no failure to report. */
    explicit operator bool() const {
        return verdict() == CT_PASS || verdict() == CT_SKIP;
    }
};

} // namespace ct_gtest

#endif
