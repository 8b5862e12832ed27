#include "work.h"

#include <gtest/gtest.h>

#include <csignal>

TEST(Bench, Crashes) {
    for (int left = bench_count(); left > 0; left--) {
#ifdef BENCH_USE_AFTER_FREE
        EXPECT_DEATH(crash(), "heap-use-after-free");
#else
        EXPECT_EXIT(crash(), testing::KilledBySignal(SIGSEGV), "");
#endif
    }
}
