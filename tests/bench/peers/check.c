#include "work.h"

#include <check.h>
#include <signal.h>

START_TEST(crashes) {
    crash();
}
END_TEST

int main(void) {
    Suite *suite = suite_create("bench");
    TCase *test_case = tcase_create("crashes");
    tcase_add_loop_test_raise_signal(test_case, crashes, SIGSEGV, 0, bench_count());
    suite_add_tcase(suite, test_case);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
