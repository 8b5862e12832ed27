/* On its own processor, `crashtest markers` shows the instructions of a region. */
#include "support/command.h"

static void the_crashers_regions_are_disassembled(void **state) {
    (void)state;
    process run = crashtest("markers", "--verbose", CRASHTEST);
    assert_exit(&run, 0);
    assert_matches(run.out, "ct_text_breakpoint [^\n]*\n +0x[0-9a-f]+  d4200000  brk #0\n");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_crashers_regions_are_disassembled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
