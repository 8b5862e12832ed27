/* What gcc and clang make of the macros at -O2. */
#include "markers/parts.h"

static const char source[] = "#include <crashtest/markers.h>\n"
                             "static volatile int dividend = 1, divisor, quotient, other;\n"
                             "int main(int count, char **words) {\n"
                             "    (void)words;\n"
                             "    other = 12345;\n"
                             "    divisor = count > 1;\n"
                             "    CT_MARK_BEGIN();\n"
                             "    quotient = dividend / divisor;\n"
                             "    CT_MARK_END();\n"
                             "    other = 12345;\n"
                             "    return *(volatile int *)(long)other;\n"
                             "}\n";

static void compile(const char *compiler, const char *arguments) {
    write_file("t.c", source);
    shell("%s -O2 -g -Wall -Wextra -Wpedantic -Werror -I'" INCLUDE "' t.c %s", compiler, arguments);
}

static void assert_contains(const char *path, const char *division) {
    json_t *regions = regions_of(path);
    assert_int_equal(json_array_size(regions), 1);
    assert_matches(string_at(json_array_get(regions, 0), "listing"), division);
    assert_no_match(string_at(json_array_get(regions, 0), "listing"), "12345|0x3039");
    json_decref(regions);
}

static void the_volatile_division_stays_between_the_markers(void **state) {
    (void)state;
    static const char *const compilers[] = {
        "gcc -std=c11",          "gcc -masm=intel -fverbose-asm",
        "g++ -std=c++14 -x c++", "clang -std=c11",
        "clang -masm=intel",     "clang++ -std=c++14 -x c++"};
    for (size_t i = 0; i < COUNT(compilers); i++) {
        compile(compilers[i], "-S -o t.s");
        assert_contains("t.s", "idiv");
        compile(compilers[i], "-s -o stripped");
        assert_contains("stripped", "idiv");
        process run = crashtest("run", "--expect-in-markers", "--", "./stripped");
        assert_exit(&run, 0);
        process_free(&run);
        run = crashtest("run", "--expect-in-markers", "--", "./stripped", "past-the-region");
        assert_exit(&run, 1);
        assert_matches(run.out, "expected the fault between markers, but saw SIGSEGV");
        process_free(&run);
    }
}

static void on_aarch64_too_and_each_marker_is_jumped_over(void **state) {
    (void)state;
    compile("clang --target=aarch64-linux-gnu", "-S -o t.s");
    assert_contains("t.s", "sdiv");
    compile("clang --target=aarch64-linux-gnu", "-c -o t.o");
    assert_contains("t.o", " 1ac.0[c-f]..\n.* 14000003\n$"); /* sdiv, and b .+12 */
}

static void a_suite_can_ask_it_of_an_injected_fault(void **state) {
    (void)state;
    write_file("suite.yaml", "scenarios:\n"
                             "  - {name: in, command: [sleep, '60'], crash: " CRASH_DIVIDE ",\n"
                             "     expect-in-markers: true, expect-death: true}\n"
                             "  - {name: out, command: [sleep, '60'], crash: null-call,\n"
                             "     expect-in-markers: true, expect-death: true}\n");
    process run = crashtest("suite", "suite.yaml");
    assert_exit(&run, 1);
    assert_matches(run.out, "PASS +in/" CRASH_DIVIDE
                            " .*FAIL +out/null-call +expected the fault between markers");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_volatile_division_stays_between_the_markers),
        scratch_test(on_aarch64_too_and_each_marker_is_jumped_over),
        scratch_test(a_suite_can_ask_it_of_an_injected_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
