#include "judge/points.h"

#include "judge/describe.h"
#include "observation/annotate.h"

enum { MOST_GROUPS = 12, DEEPEST = 64 };

typedef struct {
    const ct_place *place;
    size_t first;
    size_t count;
} group;

/* The point itself, and then the earlier ones with ever less on the stack: its callers. */
static size_t list_callers(ct_points *points, size_t index, ct_place *places[DEEPEST]) {
    size_t count = 0;
    uintptr_t sp = 0;
    for (size_t i = index + 1; i-- > 0 && count < DEEPEST;) {
        if (points->items[i].sp > sp) {
            sp = points->items[i].sp;
            places[count++] = &points->items[i].at;
        }
    }
    /* A caller that began before the first point shows only once it is returned to. */
    for (size_t i = index; i < points->count && count < DEEPEST; i++) {
        if (points->items[i].sp > sp) {
            sp = points->items[i].sp;
            places[count++] = &points->items[i].at;
        }
    }
    return count;
}

static void name_places(ct_observation *listing, ct_points *points) {
    ct_place **wanted = calloc(points->count, sizeof(ct_place *));
    if (!wanted)
        return;
    for (size_t i = 0; i < points->count; i++) {
        ct_place *places[DEEPEST];
        size_t count = points->items[i].has_failed ? list_callers(points, i, places) : 0;
        for (size_t j = 0; j < count; j++)
            wanted[(ct_point *)places[j] - points->items] = places[j];
    }
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++)
        if (wanted[i])
            wanted[count++] = wanted[i];
    ct_annotate_these(listing, wanted, count);
    free(wanted);
}

static const ct_place *place_to_show(ct_points *points, size_t index) {
    ct_place *places[DEEPEST];
    size_t count = list_callers(points, index, places);
    for (size_t i = 0; i < count; i++)
        if (places[i]->where.file && !strstr(places[i]->where.module, "/libc.so"))
            return places[i];
    return &points->items[index].at;
}

static bool is_same(const char *one, const char *other) {
    return strcmp(one ?: "", other ?: "") == 0;
}

static bool is_same_line(const ct_location *one, const ct_location *other) {
    return one->line == other->line && is_same(one->file, other->file) &&
           is_same(one->function, other->function) && is_same(one->module, other->module);
}

void ct_describe_failed_points(ct_text *text, ct_observation *listing, ct_points *points) {
    group groups[MOST_GROUPS + 1] = {0}; /* the last takes all that are left */
    name_places(listing, points);
    for (size_t i = 0; i < points->count; i++) {
        if (!points->items[i].has_failed)
            continue;
        const ct_place *place = place_to_show(points, i);
        group *own = groups;
        while (own < groups + MOST_GROUPS && own->count &&
               !is_same_line(&own->place->where, &place->where))
            own++;
        *own = own->count ? *own : (group){place, i + 1, 0};
        own->count++;
    }
    for (const group *each = groups; each < groups + CT_COUNT(groups) && each->count; each++) {
        ct_text_add(text, "%s", each > groups ? "; " : "");
        if (each < groups + MOST_GROUPS)
            ct_describe_place(text, each->place);
        else
            ct_text_add(text, "other lines");
        if (each->count == 1)
            ct_text_add(text, ", point %zu", each->first);
        else
            ct_text_add(text, ", %zu points from %zu", each->count, each->first);
    }
}
