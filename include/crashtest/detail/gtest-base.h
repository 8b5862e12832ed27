/* What <crashtest/gtest.h> and <crashtest/gtest-death.h> share. Include one of those. */
#ifndef CRASHTEST_DETAIL_GTEST_BASE_H
#define CRASHTEST_DETAIL_GTEST_BASE_H

#include <crashtest/detail/abi.h>

#include <gtest/gtest.h>

namespace testing {
namespace internal {

/* TestResult has this class for a friend, and only on Windows does GoogleTest define it. */
class WindowsDeathTest {
  public:
    static int count(const TestInfo *test) {
        return test->result()->death_test_count();
    }
};

} // namespace internal
} // namespace testing

namespace crashtest_gtest {

inline const ::testing::TestInfo *current_test() {
    return ::testing::UnitTest::GetInstance()->current_test_info();
}

/* How many death tests the current test has come to. */
inline int death_test_count() {
    return ::testing::internal::WindowsDeathTest::count(current_test());
}

/* GoogleTest's own flags for a re-executed child. With them it runs one test, writes no report, and
 * passes over every death test but the latest. */
class selection {
  public:
    selection(const char *file, int line)
        : filter_(std::string("--" GTEST_FLAG_PREFIX_ "filter=") +
                  current_test()->test_suite_name() + "." + current_test()->name()),
          /* The last field is a descriptor, which GoogleTest will close. */
          death_test_(std::string("--" GTEST_FLAG_PREFIX_ "internal_run_death_test=") + file + "|" +
                      std::to_string(line) + "|" + std::to_string(death_test_count()) +
                      "|2147483647") {}
    selection(const selection &) = delete;
    selection &operator=(const selection &) = delete;

    const crashtest_reexec &way() const {
        return way_;
    }

  private:
    const std::string filter_, death_test_;
    const char *const added_[3] = {filter_.c_str(), death_test_.c_str(), nullptr};
    const crashtest_reexec way_ = {added_, nullptr, nullptr, 0};
};

/* It marks the test as skipped, and the test goes on. */
inline void report_skip(const char *file, int line, const std::string &message) {
    GTEST_MESSAGE_AT_(file, line, message.c_str(), ::testing::TestPartResult::kSkip);
}

} // namespace crashtest_gtest

#endif
