#include "markers/marking.h"

#include "base/memory.h"
#include "inspect/address_map.h"
#include "markers/markers.h"

#include <errno.h>

/* Windows overlap, so that each marker is whole in one of them. */
enum { WINDOW = 4096, STEP = WINDOW - CT_MARKER_SIZE };

typedef struct {
    ct_marker_kind kind;
    uintptr_t address;
    bool is_unreadable;
} sighting;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The last marker that lies wholly in the range. */
static sighting look_back(pid_t thread, uintptr_t start, uintptr_t end) {
    uint8_t window[WINDOW];
    for (;; end -= STEP) {
        size_t size = smaller(end - start, WINDOW);
        if (ct_memory_read(thread, end - size, window, size) != size)
            return (sighting){.is_unreadable = true};
        sighting last = {0};
        for (ct_marker each = ct_marker_next(CT_OWN_PROCESSOR, window, size, 0); each.kind;
             each = ct_marker_next(CT_OWN_PROCESSOR, window, size, each.offset + CT_MARKER_SIZE))
            last = (sighting){each.kind, end - size + each.offset, false};
        if (last.kind || end - size == start)
            return last;
    }
}

/* The first marker that lies wholly in the range. */
static sighting look_ahead(pid_t thread, uintptr_t start, uintptr_t end) {
    uint8_t window[WINDOW];
    for (;; start += STEP) {
        size_t wanted = smaller(end - start, WINDOW);
        size_t size = ct_memory_read(thread, start, window, wanted);
        ct_marker first = ct_marker_next(CT_OWN_PROCESSOR, window, size, 0);
        if (first.kind || size < wanted || start + size == end)
            return (sighting){first.kind, start + first.offset, !first.kind && size < wanted};
    }
}

static ct_marking read_within(pid_t thread, uintptr_t address, const ct_mapping *mapping) {
    /* Far enough to see a marker that the address itself is in. */
    uintptr_t reach = address + smaller(mapping->end - address, CT_MARKER_SIZE);
    sighting before = look_back(thread, mapping->start, reach);
    if (before.is_unreadable)
        return CT_MARKING_UNKNOWN;
    if (before.kind != CT_BEGIN_MARKER || address < before.address + CT_MARKER_SIZE)
        return CT_MARKING_OUTSIDE;
    sighting after = look_ahead(thread, address, mapping->end);
    if (after.is_unreadable)
        return CT_MARKING_UNKNOWN;
    return after.kind == CT_END_MARKER ? CT_MARKING_INSIDE : CT_MARKING_UNCLOSED;
}

ct_marking ct_marking_read(pid_t thread, uintptr_t address) {
    ct_text map = {0};
    ct_mapping mapping;
    int error = ct_address_map_read(&map, thread);
    ct_marking marking = error == ENOMEM ? CT_MARKING_OUT_OF_MEMORY : CT_MARKING_UNKNOWN;
    if (!error && ct_address_map_find(&map, address, &mapping))
        marking = read_within(thread, address, &mapping);
    ct_text_free(&map);
    return marking;
}
