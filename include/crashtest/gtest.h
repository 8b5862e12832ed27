/* Death tests for GoogleTest.
 *
 *     EXPECT_CRASH(vm.divide(1, 0), ct_signal(SIGFPE), ct_code(FPE_INTDIV));
 *     ASSERT_SURVIVES(vm.divide(1, 0), ct_keep_handlers(), ct_resumes()) << "a remark";
 *
 * The statement runs in a child. A failure or an error is reported at the caller's line, and a skip
 * marks the test as skipped; the ASSERT forms then return. */
#ifndef CT_GTEST_H
#define CT_GTEST_H

#include <crashtest/crashtest.h>

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <iostream>
#include <memory>
#include <string>

/* (statement, clause...). The CRASH forms add ct_dies(), and the SURVIVES forms ct_returns(). */
#define EXPECT_CRASH(...) CT_GTEST_RUN(, kNonFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_dies())
#define ASSERT_CRASH(...) CT_GTEST_RUN(return, kFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_dies())
#define EXPECT_SURVIVES(...)                                                                       \
    CT_GTEST_RUN(, kNonFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_returns())
#define ASSERT_SURVIVES(...)                                                                       \
    CT_GTEST_RUN(return, kFatalFailure, #__VA_ARGS__, __VA_ARGS__, ct_returns())

#define CT_GTEST_RUN(leave, severity, source, statement, ...)                                      \
    GTEST_AMBIGUOUS_ELSE_BLOCKER_                                                                  \
    if (const ::ct_gtest::run ct_ran = ::ct_gtest::run({__VA_ARGS__})) {                           \
        if (ct_ran.is_child())                                                                     \
            CT_BODY(statement)                                                                     \
    } else                                                                                         \
        leave GTEST_MESSAGE_(ct_ran.message(source).c_str(),                                       \
                             ct_ran.type(::testing::TestPartResult::severity))

namespace ct_gtest {

/* Ends the child at the first failure or skip that gtest hears of there. */
class reporter : public ::testing::ScopedFakeTestPartResultReporter {
  public:
    explicit reporter(InterceptMode mode) : ScopedFakeTestPartResultReporter(mode, nullptr) {}

    void ReportTestPartResult(const ::testing::TestPartResult &part) override {
        if (part.passed())
            return;
        std::string how = part.skipped() ? "GTEST_SKIP was called" : "a gtest assertion failed";
        how += std::string(" at ") + (part.file_name() ? part.file_name() : "an unknown file") +
               ":" + std::to_string(part.line_number()) + ": " + part.message();
        ct_body_escape(how.c_str());
    }
};

} // namespace ct_gtest

/* The library calls this in each child, if the program has it, so it covers ct_run too. */
extern "C" __attribute__((used, visibility("default"))) inline void ct_gtest_enter_child() {
    /* Never destroyed: the child may exit after gtest's own state has gone. */
    static ct_gtest::reporter *const volatile reporters[] = {
        new ct_gtest::reporter(ct_gtest::reporter::INTERCEPT_ALL_THREADS),
        new ct_gtest::reporter(ct_gtest::reporter::INTERCEPT_ONLY_CURRENT_THREAD)};
    (void)reporters;
}

namespace ct_gtest {

class run {
  public:
    explicit run(std::initializer_list<ct_clause> clauses) : result_(nullptr, ct_result_free) {
        /* Out of step with stdio, these have buffers of their own, which the child would inherit.
         */
        std::cout.flush();
        std::clog.flush();
        result_.reset(ct_body_begin(clauses.begin(), clauses.size()));
        if (is_child())
            ct_gtest_enter_child();
    }

    bool is_child() const {
        return !result_;
    }

    /* Whether there is nothing to report. */
    explicit operator bool() const {
        return is_child() || verdict() == CT_PASS;
    }

    ::testing::TestPartResult::Type type(::testing::TestPartResult::Type failure) const {
        return verdict() == CT_SKIP ? ::testing::TestPartResult::kSkip : failure;
    }

    std::string message(const char *source) const {
        return std::string(source) + (verdict() == CT_ERROR ? "\nerror: " : "\n") +
               ct_result_reason(result_.get());
    }

  private:
    ct_verdict verdict() const {
        return ct_result_verdict(result_.get());
    }

    std::unique_ptr<ct_result, void (*)(ct_result *)> result_;
};

} // namespace ct_gtest

#endif
