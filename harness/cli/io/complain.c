#include "cli/io/complain.h"

#include <stdio.h>

bool ct_complain(const char *format, ...) {
    ct_text raw = {0};
    ct_text safe = {0};
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&raw, format, arguments);
    va_end(arguments);
    ct_text_add_printable(&safe, raw.data, raw.size);
    (void)fprintf(stderr, "crashtest: %s\n", safe.size ? safe.data : "out of memory");
    ct_text_free(&raw);
    ct_text_free(&safe);
    return false;
}
