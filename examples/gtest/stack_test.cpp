#include <crashtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

// The code under test.
class operand_stack {
  public:
    void push(int value) {
        values_.push_back(value);
    }

    int pop() {
        if (values_.empty()) {
            (void)std::fputs("fatal: stack underflow\n", stderr);
            std::abort();
        }
        int value = values_.back();
        values_.pop_back();
        return value;
    }

    // It faults on purpose. CT_NO_SANITIZE keeps the sanitizers out of the way, and volatile the
    // optimiser.
    CT_NO_SANITIZE void divide() {
        volatile int divisor = pop();
        volatile int dividend = pop();
        push(dividend / divisor);
    }

  private:
    std::vector<int> values_;
};

} // namespace

TEST(OperandStack, AbortsOnUnderflow) {
    operand_stack stack;
    EXPECT_CRASH(stack.pop(), ct_killed_by(SIGABRT), ct_stderr("^fatal: stack underflow"));
}

#ifdef __x86_64__ // on AArch64, a division by zero yields 0
TEST(OperandStack, TrapsOnDivisionByZero) {
    operand_stack stack;
    stack.push(1);
    stack.push(0);
    EXPECT_CRASH(stack.divide(), ct_signal(SIGFPE), ct_code(FPE_INTDIV), ct_in_function("divide"));
}
#endif

TEST(OperandStack, ChangesOnlyInTheChild) {
    operand_stack stack;
    stack.push(7);
    ASSERT_SURVIVES(stack.pop());
    EXPECT_EQ(stack.pop(), 7);
}
