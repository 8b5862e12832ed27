#include "markers/assembly_regions.h"

#include "markers/assembly_markers.h"

/* Only named regions overlap freely. A limit keeps the time linear. */
enum { MOST_OPEN = 64 };

typedef struct {
    ct_text_marker begin;
    size_t index; /* among the regions */
} open_region;

typedef struct {
    ct_regions *regions;
    open_region open[MOST_OPEN];
    size_t open_count;
} pairing;

static open_region *open_by_name(pairing *pairs, const ct_text_marker *marker) {
    for (open_region *each = pairs->open; each < pairs->open + pairs->open_count; each++)
        if (each->begin.style == marker->style && each->begin.name_size == marker->name_size &&
            (!marker->name_size ||
             strncasecmp(each->begin.name, marker->name, marker->name_size) == 0))
            return each;
    return NULL;
}

static open_region *only_one_open(pairing *pairs, ct_marker_style style) {
    open_region *only = NULL;
    for (open_region *each = pairs->open; each < pairs->open + pairs->open_count; each++) {
        if (each->begin.style != style)
            continue;
        if (only)
            return NULL;
        only = each;
    }
    return only;
}

static bool begin(pairing *pairs, const ct_text_marker *marker) {
    ct_regions *regions = pairs->regions;
    const open_region *earlier = open_by_name(pairs, marker);
    if (earlier)
        return ct_regions_reject(
            regions, "the marker on line %zu is never closed: another opens on line %zu",
            earlier->begin.first_line, marker->first_line);
    if (pairs->open_count == MOST_OPEN)
        return ct_regions_reject(regions,
                                 "the marker on line %zu makes more than %d regions overlap",
                                 marker->first_line, MOST_OPEN);
    ct_region *region = CT_PUSH(&regions->list);
    if (!region)
        return ct_regions_give_up(regions, "out of memory");
    region->start = marker->last_line + 1;
    pairs->open[pairs->open_count++] = (open_region){*marker, regions->list.count - 1};
    return true;
}

static bool end(pairing *pairs, const ct_text_marker *marker) {
    open_region *closed = open_by_name(pairs, marker);
    if (!closed && !marker->name_size)
        closed = only_one_open(pairs, marker->style);
    if (!closed)
        return ct_regions_reject(pairs->regions,
                                 "the end marker on line %zu is stray: it matches no begin marker",
                                 marker->first_line);
    ct_region *region = &pairs->regions->list.items[closed->index];
    region->end = marker->first_line > region->start ? marker->first_line : region->start;
    pairs->open_count--;
    memmove(closed, closed + 1,
            (size_t)(pairs->open + pairs->open_count - closed) * sizeof *closed);
    return true;
}

static bool pair(void *pairs, const ct_text_marker *marker) {
    return marker->kind == CT_BEGIN_MARKER ? begin(pairs, marker) : end(pairs, marker);
}

static const char *skip_lines(const char *at, const char *limit, uint64_t count) {
    for (; count > 0 && at < limit; count--) {
        const char *line_end = memchr(at, '\n', (size_t)(limit - at));
        at = line_end ? line_end + 1 : limit;
    }
    return at;
}

static int by_start(const void *left, const void *right) {
    const ct_region *a = left;
    const ct_region *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static void find_their_lines(const char *text, const char *limit, ct_regions *regions) {
    if (regions->list.count > 1)
        qsort(regions->list.items, regions->list.count, sizeof(ct_region), by_start);
    uint64_t line = 1;
    CT_EACH (region, &regions->list) {
        text = skip_lines(text, limit, region->start - line);
        line = region->start;
        region->bytes = text;
        region->size = (size_t)(skip_lines(text, limit, region->end - region->start) - text);
    }
}

bool ct_assembly_regions(const char *text, size_t size, ct_regions *regions) {
    pairing pairs = {.regions = regions};
    if (!ct_assembly_each_marker(text, size, pair, &pairs))
        return false;
    if (pairs.open_count)
        return ct_regions_reject(regions, "the marker on line %zu is never closed",
                                 pairs.open[0].begin.first_line);
    find_their_lines(text, text + size, regions);
    return true;
}
