#include "checks/table.h"

bool ct_cases_add_built_in(ct_cases *cases) {
    return ct_cases_add_signal_checks(cases) && ct_cases_add_sigusr2(cases) &&
           ct_cases_add_async(cases) && ct_cases_add_canaries(cases) && ct_cases_add_copies(cases);
}
