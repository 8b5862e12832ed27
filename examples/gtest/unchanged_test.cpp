// Plain GoogleTest. Linking crashtest::gtest_death has crashtest run these.
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

static void give_up() {
    (void)std::fputs("fatal: out of stack\n", stderr);
    std::abort();
}

TEST(Unchanged, DiesWithItsMessage) {
    EXPECT_DEATH(give_up(), "out of stack");
}

TEST(Unchanged, FailureSaysWhere) {
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(give_up(), "out of heap"), "backtrace: ");
}
