#include "report/formats.h"

#include "report/console.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/machine.h"
#include "report/tap.h"

const ct_format ct_formats[] = {
    {"console", ct_console_write, ct_console_write_list, ct_console_write_machine,
     ct_console_write_regions},
    {"json", ct_json_write, ct_json_write_list, ct_json_write_machine, ct_json_write_regions},
    {"tap", ct_tap_write, NULL, NULL, NULL},
    {"junit", ct_junit_write, NULL, NULL, NULL},
};
const size_t ct_format_count = CT_COUNT(ct_formats);
