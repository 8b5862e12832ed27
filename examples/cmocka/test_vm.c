#include <crashtest/cmocka.h>

#include "vm.h"

#include <stdlib.h>

static void a_null_load_faults_in_the_vm(void **state) {
    (void)state;
    assert_crash(vm_load(NULL), ct_signal(SIGSEGV), ct_address(NULL), ct_in_function("vm_load"));
}

static void an_unknown_opcode_is_named(void **state) {
    (void)state;
    assert_crash(vm_execute(99), ct_killed_by(SIGABRT), ct_stderr("unknown opcode 99$"));
}

#ifdef __x86_64__ /* on AArch64, a division by zero yields 0 */
static void a_division_by_zero_traps(void **state) {
    (void)state;
    assert_crash(vm_divide(1, 0), ct_signal(SIGFPE), ct_code(FPE_INTDIV));
}

/* It runs in the child, so the other tests never see the handlers. */
static void install_handlers(void *unused) {
    (void)unused;
    if (vm_install_handlers() != 0)
        abort();
}

static void the_handler_steps_over_a_division(void **state) {
    (void)state;
    assert_survives(vm_divide(1, 0), ct_setup(install_handlers, NULL), ct_signal(SIGFPE),
                    ct_resumes());
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_load_faults_in_the_vm),
        cmocka_unit_test(an_unknown_opcode_is_named),
#ifdef __x86_64__
        cmocka_unit_test(a_division_by_zero_traps),
        cmocka_unit_test(the_handler_steps_over_a_division),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
