/* The suite loader: it runs no program, accepts only scenarios that claim something, and refuses
 * the rest with the file's name. */
#include "cli/suite/suite.h"

#include "observe/observe.h"
#include "target.h"

/* The linker sends every fork here. Only the probe's children, for `requires`, may be asked for. */
bool refuse_to_fork(const ct_plan *plan, ct_subscribers *subscribers,
                    ct_observation *seen) __asm__("__wrap_ct_observe_fork");

bool refuse_to_fork(const ct_plan *plan, ct_subscribers *subscribers, ct_observation *seen) {
    (void)subscribers;
    require(!plan->whole_tree);
    ct_observation_fail(seen, "nothing is forked here", 0);
    return false;
}

static void check_case(const ct_cases *cases, const ct_case *item) {
    const ct_scenario *scenario = item->data;
    require(*item->name);
    require(scenario->command.words && scenario->command.words[0]);
    require(scenario->clauses.count > 0);
    for (const ct_case *earlier = cases->items; earlier < item; earlier++)
        require(strcmp(earlier->name, item->name) != 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const ct_options options = {.settings = {.timeout_ms = 1000, .sysfs = "/dev/null"}};
    ct_text bytes = {0};
    ct_text why = {0};
    ct_suites suites = {0};
    ct_cases cases = {0};
    ct_text_append(&bytes, data, size);
    if (ct_suites_read(&suites, "fuzzed.yaml", &bytes, &options, &cases, &why)) {
        require(why.size == 0 && cases.count > 0);
        CT_EACH (item, &cases)
            check_case(&cases, item);
    } else {
        require(strncmp(ct_text_string(&why), "fuzzed.yaml:", strlen("fuzzed.yaml:")) == 0);
    }
    ct_cases_free(&cases);
    ct_suites_free(&suites);
    ct_text_free(&why);
    ct_text_free(&bytes);
    return 0;
}
