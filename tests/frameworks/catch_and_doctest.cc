#ifdef DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <crashtest/doctest.h>
#else
#include <crashtest/catch2.h>
#endif

#include <crashtest/crashers.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

static const int two = 2;

static void helper() {
    CHECK(two == 3);
}

TEST_CASE("right claims") {
    CHECK_CRASH(ct_crash_null_write(), ct_signal(SIGSEGV), ct_code(SEGV_MAPERR));
    REQUIRE_CRASH(std::cerr << "last words " << 1 << '!'; abort(), ct_stderr("last words 1!"));
    CHECK_SURVIVES(CHECK(two == 2));
    REQUIRE_SURVIVES(CHECK_THROWS(throw 1));
}

TEST_CASE("right under the framework's own handlers") {
    CHECK_CRASH(raise(SIGTERM), ct_killed_by(SIGTERM));
    CHECK_CRASH(ct_crash_null_write(), ct_keep_handlers(), ct_killed_by(SIGSEGV));
}

TEST_CASE("right turn") {
    for (int i = 1; i < 4; i++)
        CHECK_CRASH(exit(i), ct_reexec(), ct_exits(i));
    if (getenv("ONLY_IN_THE_CHILD"))
        CHECK_CRASH(exit(5), ct_reexec(), ct_exits(5));
    setenv("ONLY_IN_THE_CHILD", "1", 1);
    CHECK_CRASH(exit(6), ct_reexec(), ct_exits(6));
    unsetenv("ONLY_IN_THE_CHILD");
}

TEST_CASE("survivor") {
    CHECK_CRASH((void)0);
    puts("went on after CHECK");
}

TEST_CASE("death") {
    REQUIRE_SURVIVES(abort());
    puts("went on after REQUIRE");
}

TEST_CASE("inner CHECK") {
    CHECK_CRASH(helper(); abort());
}

TEST_CASE("inner REQUIRE") {
    CHECK_SURVIVES(REQUIRE(two == 4), ct_reexec());
}

static void give_up() {
    FAIL("given up");
}

TEST_CASE("inner FAIL") {
    CHECK_SURVIVES(give_up());
}

TEST_CASE("skip") {
    setenv("CRASHTEST_OBSERVER", "recorder", 1);
    REQUIRE_CRASH(signal(SIGFPE, SIG_IGN); abort(), ct_signal(SIGABRT));
    unsetenv("CRASHTEST_OBSERVER");
    puts("went on after a skip");
}
