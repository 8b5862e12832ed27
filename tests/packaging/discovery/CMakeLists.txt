# A user's project that makes ctest tests of checks and scenarios.
cmake_minimum_required(VERSION 3.21)
project(discovery C)
find_package(crashtest REQUIRED)
enable_testing()

add_library(swallows MODULE swallows.c)

crashtest_discover_tests(PREFIX "handler." HANDLER swallows:install MODES sigill sigbus
  FILTER "*/sent" "*/keeps-siginfo" SKIP sigbus/keeps-siginfo)
crashtest_discover_tests(PREFIX "program." FILTER sigsegv/null-write
  COMMAND python3 -X faulthandler -c "__import__('time').sleep(600)")
crashtest_discover_tests(SUITES suite.yaml PROPERTIES LABELS scenarios)
crashtest_discover_tests(PREFIX "missing." SUITES missing.yaml)
