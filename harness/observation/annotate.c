#include "observation/annotate.h"

#include "base/lazy.h"
#include "inspect/address_map.h"

#include <unistd.h>

const char *ct_annotate_instructions(ct_observation *seen) {
    for (const ct_story *story = seen->stories; story; story = story->next)
        CT_EACH (fault, &story->faults)
            if (!ct_instruction_decode(fault->bytes, fault->byte_count, &fault->instruction))
                return ct_lazy_error();
    return NULL;
}

static const char *keep(ct_observation *seen, const char *string) {
    return string ? ct_observation_keep(seen, string, strlen(string)) : NULL;
}

static bool is_unnamed(const ct_place *place, size_t map) {
    return place->pc && place->map == map && !place->where.module;
}

/* Segments that are aligned to more than a page leave gaps, in which other code may be mapped. */
static bool is_in_no_file(const ct_observation *seen, const ct_place *place) {
    ct_mapping mapping;
    return place->map &&
           ct_address_map_find(&seen->maps.items[place->map - 1], place->pc, &mapping) &&
           mapping.executable && !mapping.path_size;
}

static void name_place(ct_observation *seen, ct_symbols *symbols, ct_place *place) {
    ct_location found = ct_symbols_locate(symbols, place->pc - place->is_after);
    if (!found.function && is_in_no_file(seen, place))
        return;
    place->where = (ct_location){
        .module = keep(seen, found.module),
        .offset = found.offset + place->is_after,
        .function = keep(seen, found.function),
        .inlined = keep(seen, found.inlined),
        .file = keep(seen, found.file),
        .line = found.line,
    };
}

/* A loop or a recursion repeats the same few places many times. */
static void share_name(ct_place *const *places, size_t count, const ct_place *named) {
    for (size_t i = 0; i < count; i++)
        if (is_unnamed(places[i], named->map) && places[i]->pc == named->pc &&
            places[i]->is_after == named->is_after)
            places[i]->where = named->where;
}

static ct_symbols *open_map(const ct_observation *seen, size_t map, const char **error) {
    if (map > 0)
        return ct_symbols_open(&seen->maps.items[map - 1], error);
    ct_text own = {0};
    *error = "cannot read /proc";
    ct_symbols *symbols = ct_address_map_read(&own, gettid()) ? NULL : ct_symbols_open(&own, error);
    ct_text_free(&own);
    return symbols;
}

const char *ct_annotate_these(ct_observation *seen, ct_place *const *places, size_t count) {
    for (size_t map = 0; map <= seen->maps.count; map++) {
        ct_symbols *symbols = NULL;
        const char *error = NULL;
        for (size_t i = 0; i < count; i++) {
            if (!is_unnamed(places[i], map) || (map && seen->maps.items[map - 1].size == 0))
                continue;
            if (!symbols && !(symbols = open_map(seen, map, &error)))
                return error;
            name_place(seen, symbols, places[i]);
            share_name(places + i, count - i, places[i]);
        }
        ct_symbols_close(symbols);
    }
    return NULL;
}

typedef struct {
    CT_ARRAY(ct_place *) places;
    bool is_short;
} place_list;

static void add(place_list *list, ct_place *place) {
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    ct_place **slot = CT_PUSH(&list->places);
    list->is_short |= !slot;
    if (slot)
        *slot = place;
}

static void add_story(place_list *list, const ct_story *story) {
    CT_EACH (fault, &story->faults) {
        add(list, &fault->at);
        add(list, &fault->caller);
        add(list, &fault->handler.at);
        add(list, &fault->resumed.at);
        add(list, &fault->landing);
    }
    CT_EACH (call, &story->calls) {
        add(list, &call->at);
        add(list, &call->caller);
    }
}

const char *ct_annotate_places(ct_observation *seen) {
    place_list list = {0};
    for (const ct_story *story = seen->stories; story; story = story->next)
        add_story(&list, story);
    CT_EACH (event, &seen->events)
        add(&list, &event->at);
    CT_EACH (backtrace, &seen->backtraces)
        for (size_t i = 0; i < backtrace->count; i++)
            add(&list, &backtrace->frames[i]);
    const char *error = list.is_short
                            ? "out of memory"
                            : ct_annotate_these(seen, list.places.items, list.places.count);
    free(list.places.items);
    return error;
}
