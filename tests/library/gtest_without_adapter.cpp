/* ct_run in a gtest program that never includes <crashtest/gtest.h>. */
#include <crashtest/crashtest.h>

#include <gtest/gtest.h>

namespace {

void fail_and_abort(void *) {
    EXPECT_EQ(2 + 2, 5);
    abort();
}

TEST(WithoutAdapter, FailedExpectationIsNotLost) {
    const ct_clause claim = ct_dies();
    ct_result *result = ct_run(fail_and_abort, nullptr, &claim, 1);
    EXPECT_EQ(ct_result_verdict(result), CT_FAIL);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "2 + 2", ct_result_reason(result));
    ct_result_free(result);
}

} // namespace
