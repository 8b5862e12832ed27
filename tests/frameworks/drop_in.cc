// Built with ASan and UBSan, and run in both styles. Plain GoogleTest passes the Meaning tests too.
#define NDEBUG

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <climits>
#include <csetjmp>
#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

using testing::ExitedWithCode;
using testing::HasSubstr;

static void die(const std::string &words) {
    fputs(words.c_str(), stderr);
    abort();
}

__attribute__((no_sanitize("undefined"))) static void write_null(int = 0) {
    volatile int *volatile nowhere = nullptr;
    *nowhere = 1;
}

static void use_freed() {
    static int *volatile block;
    block = new int;
    delete block;
    *block = 1;
}

static void overflow() {
    volatile int number = INT_MAX;
    number = number + 1;
}

TEST(Meaning, RegexIsAgainstTheWhole) {
    EXPECT_DEATH(die("one\ntwo\n"), "one.two");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(die("one\ntwo\n"), "^two"), "not with expected error");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(die("one"), testing::Not(HasSubstr("one"))), "one");
}

TEST(Meaning, LongOutputIsWhole) {
    EXPECT_DEATH(die(std::string(1 << 20, 'a') + "middle" + std::string(1 << 20, 'b')),
                 HasSubstr("middle"));
}

TEST(Meaning, AnyPredicateIsAskedOnce) {
    int calls = 0;
    const auto counts = [&calls](int status) { return ++calls && status == 0; };
    EXPECT_EXIT(_exit(0), counts, "");
    EXPECT_EQ(calls, 1);
    EXPECT_EXIT(abort(), WIFSIGNALED, "");
}

TEST(Meaning, FailedExpectIsForTheChildToKnow) {
    EXPECT_EXIT(ADD_FAILURE(); _exit(HasFailure() ? 7 : 0), ExitedWithCode(7), "^$");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(FAIL(), ""), "illegal return");
}

TEST(Meaning, HandlersAreKeptAndMayDieAsTheyLike) {
    EXPECT_EXIT(write_null(), ExitedWithCode(1), "SEGV on unknown address");
    const auto asans = signal(SIGSEGV, write_null);
    EXPECT_EXIT(write_null(), testing::KilledBySignal(SIGSEGV), "");
    signal(SIGSEGV, asans);
}

TEST(Meaning, DebugDeathSeesTheFilesOwnNdebug) {
    int runs = 0;
    EXPECT_DEBUG_DEATH(runs++, "");
    EXPECT_EQ(runs, 1);
}

TEST(Gains, PrematureExitFileSurvives) {
    const char *file = getenv("TEST_PREMATURE_EXIT_FILE");
    EXPECT_EXIT(exit(remove(file)), ExitedWithCode(0), "");
    EXPECT_EQ(access(file, F_OK), 0);
}

TEST(Gains, FindingMustBeNamed) {
    for (const char *vague : {"", ".", "ERROR", "Shadow|address", "overflow"})
        EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(use_freed(), vague), vague);
    for (const char *shape : {"[A-Z][a-z]+", ".+\n.+", "[a-z]+-[a-z]+", ".{100}"})
        EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(use_freed(), shape), "unexpected finding");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(use_freed(), Not(HasSubstr("error"))), "finding");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(overflow(); die("mine"), "mine"), "unexpected finding");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(fputs("mine", stderr); use_freed(), "mine"), "finding");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(fputs("mine", stderr); overflow(); abort(), "mine"),
                            "finding");
    EXPECT_DEATH(fputs("first", stderr); overflow(); die("last"), "first.*integer overflow.*last");
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(overflow(); use_freed(), "after-free"), "signed-integer");
    EXPECT_EXIT(use_freed(), ExitedWithCode(1), "heap-use-after-free");
    EXPECT_DEATH(use_freed(), "AddressSanitizer.*freed by");
    EXPECT_DEATH(overflow(); die("mine"), AllOf(HasSubstr("mine"), HasSubstr("integer overflow")));
}

TEST(Gains, ReportIsCutShortOnlyIfTheRegexAllows) {
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(use_freed(), "after-free[^\n]*\n$"), "");
    EXPECT_NONFATAL_FAILURE(
        EXPECT_DEATH(use_freed(), AllOf(HasSubstr("after-free"), Not(HasSubstr("SUMMARY")))), "");
}

TEST(Gains, EarlierLeaksAreNotTheBodys) {
    static uintptr_t volatile hidden;
    hidden = ~reinterpret_cast<uintptr_t>(new int);
    EXPECT_EXIT(exit(3), ExitedWithCode(3), "");
    delete reinterpret_cast<int *>(~hidden);
}

TEST(Gains, Settings) {
    setenv("CRASHTEST_DEATH_ALLOW_FINDINGS", "1", 1);
    EXPECT_DEATH(use_freed(), "");
    unsetenv("CRASHTEST_DEATH_ALLOW_FINDINGS");
    setenv("CRASHTEST_DEATH_TIMEOUT_MS", "soon", 1);
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(abort(), ""), "must be a number");
    setenv("CRASHTEST_DEATH_TIMEOUT_MS", "300", 1);
    EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(pause(), ""), "timed out after 0.3 s");
    unsetenv("CRASHTEST_DEATH_TIMEOUT_MS");
}

TEST(Gains, JumpOutFails) {
    static jmp_buf out;
    if (setjmp(out) == 0) {
        EXPECT_NONFATAL_FAILURE(EXPECT_DEATH(longjmp(out, 1), ""), "left by longjmp");
    }
}
