#include "markers/regions.h"

bool ct_regions_reject(ct_regions *regions, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&regions->problem, format, arguments);
    va_end(arguments);
    return false;
}

bool ct_regions_give_up(ct_regions *regions, const char *why) {
    regions->is_our_failure = true;
    return ct_regions_reject(regions, "%s", why);
}

void ct_regions_free(ct_regions *regions) {
    CT_EACH (name, &regions->names)
        free(*name);
    free(regions->names.items);
    free(regions->list.items);
    ct_text_free(&regions->problem);
    *regions = (ct_regions){0};
}
