/* <crashtest/gtest.h>, and what only a C++ host can show. */
#include "support/processor.h"

#include <crashtest/crashers.h>
#include <crashtest/gtest.h>

#include <pthread.h>
#include <stdexcept>
#include <thread>

namespace {

using Part = testing::TestPartResult;

/* Holds what gtest is told while `action` runs, in place of the test's own result. */
struct Reports : testing::TestPartResultArray {
    template <typename Action> explicit Reports(Action action) {
        const testing::ScopedFakeTestPartResultReporter catcher(this);
        action();
    }

    void expect_one(Part::Type type, const char *text, int line) const {
        ASSERT_EQ(size(), 1);
        const Part &part = GetTestPartResult(0);
        EXPECT_EQ(part.type(), type);
        EXPECT_STREQ(part.file_name(), __FILE__);
        EXPECT_EQ(part.line_number(), line);
        EXPECT_PRED_FORMAT2(testing::IsSubstring, text, part.message());
    }
};

#define EXPECT_REPORT(type, text, ...)                                                             \
    Reports([&] { __VA_ARGS__; }).expect_one(Part::type, text, __LINE__)

void throw_error() {
    throw std::runtime_error("out of cheese");
}

void fail_expectation() {
    EXPECT_EQ(2 + 2, 5);
}

void skip_test() {
    GTEST_SKIP();
}

void call(void *function) {
    reinterpret_cast<void (*)()>(function)();
}

std::string failure_of(void (*body)(), ct_clause claim) {
    ct_result *result = ct_run(call, reinterpret_cast<void *>(body), &claim, 1);
    std::string reason = ct_result_verdict(result) == CT_FAIL ? ct_result_reason(result) : "";
    ct_result_free(result);
    return reason;
}

TEST(Adapter, RightClaimsReportNothing) {
    EXPECT_CRASH(ct_crash_null_write());
    ASSERT_CRASH(crash_divide(), ct_signal(DIVIDE_SIGNAL), ct_code(DIVIDE_CODE)) << "a remark";
    EXPECT_SURVIVES(std::cout << "text", ct_stdout(std::string("^text$").c_str()));
    ASSERT_SURVIVES(try { throw_error(); } catch (const std::exception &){});
}

TEST(Adapter, FailureIsAtTheCallersLine) {
    bool went_on = false;
    EXPECT_REPORT(kFatalFailure, "its body returned", ASSERT_CRASH((void)0); went_on = true);
    EXPECT_REPORT(kFatalFailure, "SIGABRT", ASSERT_SURVIVES(abort()); went_on = true);
    EXPECT_FALSE(went_on);
    EXPECT_REPORT(kNonFatalFailure, "backtrace", EXPECT_SURVIVES(abort()); went_on = true);
    EXPECT_TRUE(went_on);
    EXPECT_REPORT(kNonFatalFailure, "a remark", EXPECT_CRASH((void)0) << "a remark");
    EXPECT_REPORT(kNonFatalFailure, "error: bad ct_exits", EXPECT_CRASH(abort(), ct_exits(-1)));
}

void ignore_and_abort() {
    (void)signal(DIVIDE_SIGNAL, SIG_IGN);
    abort();
}

TEST(Adapter, SkipIsASkip) {
    const char *chosen = getenv("CRASHTEST_OBSERVER");
    const std::string observer = chosen ? chosen : "";
    setenv("CRASHTEST_OBSERVER", "recorder", 1);
    EXPECT_REPORT(kSkip, "recorder", EXPECT_CRASH(ignore_and_abort(), ct_signal(SIGABRT)));
    bool on = false;
    EXPECT_REPORT(kSkip, "rec", ASSERT_CRASH(ignore_and_abort(), ct_signal(SIGABRT)); on = true);
    EXPECT_TRUE(on);
    setenv("CRASHTEST_OBSERVER", observer.c_str(), 1);
}

TEST(Adapter, LeavingTheStatementFails) {
    const auto throws = [] { throw_error(); };
    EXPECT_REPORT(kNonFatalFailure, "left by return", EXPECT_SURVIVES(return ));
    EXPECT_REPORT(kNonFatalFailure, "left by return", EXPECT_CRASH(break));
    EXPECT_REPORT(kNonFatalFailure, "out of cheese", EXPECT_CRASH(throws()));
    EXPECT_REPORT(kNonFatalFailure, "C++ exception", EXPECT_CRASH(throw 1, ct_signal(SIGABRT)));
    EXPECT_REPORT(kNonFatalFailure, "was left by", EXPECT_CRASH(pthread_exit(nullptr)));
}

TEST(Adapter, AssertionInTheChildIsTheFailure) {
    const auto elsewhere = [] { std::thread(fail_expectation).join(); };
    EXPECT_REPORT(kNonFatalFailure, "2 + 2", EXPECT_CRASH(fail_expectation(); abort()));
    EXPECT_REPORT(kNonFatalFailure, "2 + 2", EXPECT_SURVIVES(elsewhere()));
    EXPECT_REPORT(kNonFatalFailure, "assertion failed", EXPECT_SURVIVES(ASSERT_TRUE(false)));
    EXPECT_REPORT(kNonFatalFailure, "GTEST_SKIP", EXPECT_SURVIVES(skip_test()));
}

TEST(Adapter, ReexecutionFindsItsTurn) {
    for (int i = 1; i < 4; i++)
        EXPECT_CRASH(_exit(i), ct_reexec(), ct_exits(i));
    EXPECT_REPORT(kNonFatalFailure, "2 + 2", EXPECT_SURVIVES(fail_expectation(), ct_reexec()));
}

TEST(PlainRun, EscapesFailToo) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "2 + 2", failure_of(fail_expectation, ct_returns()));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "GTEST_SKIP", failure_of(skip_test, ct_returns()));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "out of cheese", failure_of(throw_error, ct_dies()));
}

struct Machine {
    __attribute__((noinline)) CT_NO_SANITIZE static void store(int *pointer) {
        volatile int *volatile target = pointer;
        *target = 1; // NOLINT(clang-analyzer-core.NullDereference)
    }
};

TEST(Names, ScopeAndParametersAreOptional) {
    EXPECT_CRASH(Machine::store(nullptr), ct_in_function("store"),
                 ct_in_function("Machine::store"));
    EXPECT_REPORT(kNonFatalFailure, "::Machine::store(", EXPECT_SURVIVES(Machine::store(nullptr)));
}

void *exit_past_a_destructor(void *flag) {
    const std::unique_ptr<bool, void (*)(bool *)> guard(static_cast<bool *>(flag),
                                                        [](bool *ran) { *ran = true; });
    pthread_exit(nullptr);
}

/* libunwind, which a backtrace loads, has functions that would take over from the compiler's. */
TEST(Host, DestructorsStillRunOnThreadExit) {
    ASSERT_PRED_FORMAT2(testing::IsSubstring, "#1", failure_of(ct_crash_null_write, ct_returns()));
    bool ran = false;
    pthread_t thread;
    ASSERT_EQ(pthread_create(&thread, nullptr, exit_past_a_destructor, &ran), 0);
    pthread_join(thread, nullptr);
    EXPECT_TRUE(ran);
    EXPECT_THROW(throw_error(), std::runtime_error);
}

} // namespace
