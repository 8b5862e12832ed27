#include "observe/places.h"

#include "inspect/address_map.h"

#include <errno.h>

enum { MAP_LIMIT = 64, BACKTRACE_LIMIT = 8, LOWEST_MAPPABLE = 4096 };

static void read_map(const ct_stop *stop, ct_text *map) {
    int error = ct_address_map_read(map, stop->thread->id);
    if (error == EACCES || error == ENOENT)
        stop->session->seen->unseen |= CT_UNSEEN_MEMORY;
    else if (error && error != ESRCH)
        ct_session_fail(stop->session, "cannot read the child's address map", error);
}

/* The number of a copy of the process's map that knows the address, made now if need be. */
static uint16_t map_for(const ct_stop *stop, uintptr_t pc) {
    ct_session *session = stop->session;
    ct_observation *seen = session->seen;
    if (pc < LOWEST_MAPPABLE || ct_own_code_start(pc, session->shared_modules))
        return 0;
    if (session->mapped_process == stop->thread->process &&
        ct_address_map_is_code(&seen->maps.items[seen->maps.count - 1], pc))
        return (uint16_t)seen->maps.count;
    if (seen->maps.count == MAP_LIMIT)
        ct_text_free(&seen->maps.items[--seen->maps.count]);
    ct_text *map = CT_PUSH(&seen->maps);
    if (map) {
        read_map(stop, map);
        session->mapped_process = stop->thread->process;
    } else {
        ct_session_fail(session, "cannot keep the child's address map", ENOMEM);
    }
    return (uint16_t)seen->maps.count;
}

ct_place ct_stop_place(const ct_stop *stop, uintptr_t pc, bool is_after) {
    return (ct_place){.pc = pc, .is_after = is_after, .map = map_for(stop, pc)};
}

ct_place ct_stop_here(const ct_stop *stop) {
    return ct_stop_place(stop, ct_registers_pc(&stop->registers), false);
}

uintptr_t ct_place_code_start(const ct_session *session, const ct_place *place) {
    ct_mapping mapping;
    if (place->map == 0)
        return ct_own_code_start(place->pc, session->shared_modules);
    const ct_text *map = &session->seen->maps.items[place->map - 1];
    return ct_address_map_find(map, place->pc, &mapping) && mapping.executable ? mapping.start : 0;
}

void ct_stop_take_backtrace(ct_stop *stop) {
    ct_observation *seen = stop->session->seen;
    size_t count = seen->backtraces.count;
    if (count && seen->backtraces.items[count - 1].event == seen->last_serial)
        return;
    /* The latest matters most, so it replaces the one before it when there is no room. */
    seen->backtraces.count -= count == BACKTRACE_LIMIT;
    ct_backtrace *backtrace = CT_PUSH(&seen->backtraces);
    if (!backtrace) {
        ct_session_fail(stop->session, "cannot record a backtrace", ENOMEM);
        return;
    }
    int64_t start = ct_now();
    ct_frame frames[CT_BACKTRACE_DEPTH];
    backtrace->event = seen->last_serial;
    backtrace->count = ct_stack_list(stop->thread->id, &stop->registers, frames, CT_COUNT(frames));
    for (size_t i = 0; i < backtrace->count; i++) {
        backtrace->frames[i] = ct_stop_place(stop, frames[i].pc, frames[i].is_return_address);
        backtrace->is_signal_frame[i] = frames[i].is_signal_frame;
    }
    ct_session_excuse(stop->session, start);
}

void ct_stop_find_functions(ct_stop *stop, uintptr_t address, ct_function_search search) {
    int64_t start = ct_now();
    ct_text map = {0};
    ct_text module = {0};
    read_map(stop, &map);
    if (address)
        ct_address_map_add_module(&module, &map, address);
    const ct_text *searched = address ? &module : &map;
    const char *error = NULL;
    ct_symbols *symbols = searched->size ? ct_symbols_open(searched, &error) : NULL;
    if (symbols)
        ct_symbols_find(symbols, search);
    else if (error)
        ct_session_fail(stop->session, error, 0);
    ct_symbols_close(symbols);
    ct_text_free(&module);
    ct_text_free(&map);
    ct_session_excuse(stop->session, start);
}
