/* The library, loaded at run time as a plug-in's would be. */
#include <dlfcn.h>

#include "child.h"
#include "faults.h"
#include "testing.h"

CT_CHILD_TEST(the_handler_outlives_dlclose) {
    void *library = dlopen(HANDLERS_LIBRARY, RTLD_NOW);
    CT_REQUIRE(library != NULL);
    ((void (*)(bool))dlsym(library, "ct_div_limit_threads"))(true);
    ((void (*)(bool))dlsym(library, "ct_div_choose_thread"))(true);
    CT_REQUIRE(((int (*)(void))dlsym(library, "ct_div_install"))() == 0);
    CT_REQUIRE(dlclose(library) == 0 && ct_fault_divide());
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_handler_outlives_dlclose)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
