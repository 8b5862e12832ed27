/* Only compiled, as strict C++14. */
#include <crashtest/gtest-death.h>
#include <crashtest/gtest.h>

static void with_info(int, siginfo_t *, void *) {}

void use_the_macros(bool choice);
void use_the_macros(bool choice) {
    EXPECT_CRASH(abort());
    ASSERT_SURVIVES((void)0) << "a remark";
    EXPECT_DEATH(abort(), "") << "a remark";
    ASSERT_DEBUG_DEATH(abort(), "");
    if (choice)
        ASSERT_CRASH(abort(), ct_signal(SIGABRT), ct_address(nullptr), ct_handler(with_info));
    else
        EXPECT_SURVIVES((void)0, ct_stdout("^$"));
}
