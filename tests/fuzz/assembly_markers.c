/* The scanner of assembly text: its regions are whole lines of the text, in any letter case. */
#include "markers/assembly_regions.h"
#include "target.h"

#include <ctype.h>

static size_t count_lines(const char *text, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n';
    return count;
}

static void check_region(const char *text, size_t size, const ct_region *region) {
    require(region->start >= 2 && region->start <= region->end);
    require(region->bytes >= text && region->bytes + region->size <= text + size);
    require(count_lines(region->bytes, region->size) == region->end - region->start);
    if (region->size)
        require(count_lines(text, (size_t)(region->bytes - text)) + 1 == region->start);
}

static void check_upper_case(const char *text, size_t size, const ct_regions *expected) {
    char *upper = malloc(size + 1);
    require(upper);
    for (size_t i = 0; i < size; i++)
        upper[i] = (char)toupper((unsigned char)text[i]);
    ct_regions regions = {0};
    require(ct_assembly_regions(upper, size, &regions));
    require(regions.list.count == expected->list.count);
    for (size_t i = 0; i < regions.list.count; i++)
        require(regions.list.items[i].start == expected->list.items[i].start &&
                regions.list.items[i].end == expected->list.items[i].end);
    ct_regions_free(&regions);
    free(upper);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = size ? (const char *)data : "";
    ct_regions regions = {0};
    if (ct_assembly_regions(text, size, &regions)) {
        require(regions.problem.size == 0);
        CT_EACH (region, &regions.list)
            check_region(text, size, region);
        check_upper_case(text, size, &regions);
    } else {
        require(strstr(ct_text_string(&regions.problem), "on line "));
    }
    ct_regions_free(&regions);
    return 0;
}
