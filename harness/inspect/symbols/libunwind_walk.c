#include "inspect/symbols/libdw_walk.h"

#include "arch/signal_frame.h"
#include "base/headroom.h"
#include "base/lazy.h"
#include "base/memory.h"
#include "inspect/address_map.h"

#include <dlfcn.h>
#include <libunwind-ptrace.h>
#include <stdlib.h>
#include <string.h>

#define GENERIC_FUNCTIONS(X)                                                                       \
    X(unw_create_addr_space)                                                                       \
    X(unw_destroy_addr_space)                                                                      \
    X(unw_set_caching_policy)                                                                      \
    X(unw_init_remote)                                                                             \
    X(unw_step)                                                                                    \
    X(unw_get_reg)                                                                                 \
    X(unw_is_signal_frame)
CT_LAZY_LIBRARY(unwind, CT_SONAME_UNWIND_GENERIC, GENERIC_FUNCTIONS);

#define PTRACE_FUNCTIONS(X) X(_UPT_create) X(_UPT_destroy) X(_UPT_accessors)
CT_LAZY_LIBRARY(remote, CT_SONAME_UNWIND_PTRACE, PTRACE_FUNCTIONS);

enum { HEADROOM_MEBIBYTES = 16 };

/* The walk in progress. libunwind's one argument to the accessors is taken by its ptrace part. */
static struct {
    pid_t thread;
    ct_registers registers;
} walked;

/* The ptrace part does not name the generic part as a dependency, so that one has to be global. It
 * brings its own _Unwind_* functions, which would break C++ in the host; loading the compiler's
 * first keeps those in front. None is ever unloaded. */
static bool load_libunwind(void) {
    return remote_library.users || (dlopen("libgcc_s.so.1", RTLD_LAZY | RTLD_GLOBAL) &&
                                    dlopen(CT_SONAME_UNWIND_GENERIC, RTLD_LAZY | RTLD_GLOBAL) &&
                                    ct_lazy_open(&unwind_library) && ct_lazy_open(&remote_library));
}

/* The two accessors below replace libunwind's, so that a walk needs no ptrace. */
static int read_word(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                     void *argument) {
    (void)space, (void)argument;
    bool done =
        !write && ct_memory_read(walked.thread, address, value, sizeof *value) == sizeof *value;
    return done ? 0 : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *argument) {
    (void)space, (void)argument;
    return !write && ct_registers_by_number(&walked.registers, number, value) ? 0 : -UNW_EBADREG;
}

static size_t follow(unw_cursor_t *cursor, ct_frame *frames, size_t capacity) {
    size_t count = 1;
    while (count < capacity && unwind.unw_step(cursor) > 0) {
        unw_word_t pc = 0;
        if (unwind.unw_get_reg(cursor, UNW_REG_IP, &pc) != 0 || pc == 0)
            break;
        /* libunwind says so of a bare trampoline itself. After any other, it says so of the
         * interrupted frame. */
        bool is_trampoline = ct_is_bare_trampoline(walked.thread, pc);
        frames[count - 1].is_signal_frame |=
            !is_trampoline && unwind.unw_is_signal_frame(cursor) > 0;
        bool is_exact = is_trampoline || frames[count - 1].is_signal_frame;
        frames[count++] = (ct_frame){pc, !is_exact, is_trampoline};
    }
    return count;
}

static size_t unwind_from_walked(ct_frame *frames, size_t capacity) {
    size_t count = 1;
    /* Later releases with the same soname read more accessors, which may be NULL. */
    struct {
        unw_accessors_t known;
        void *later[8];
    } accessors = {.known = *remote._UPT_accessors};
    accessors.known.access_mem = read_word;
    accessors.known.access_reg = read_register;
    unw_addr_space_t space = unwind.unw_create_addr_space(&accessors.known, 0);
    if (!space)
        return count;
    unwind.unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
    void *process = remote._UPT_create(walked.thread);
    unw_cursor_t cursor;
    if (process && unwind.unw_init_remote(&cursor, space, process) == 0)
        count = follow(&cursor, frames, capacity);
    if (process)
        remote._UPT_destroy(process);
    unwind.unw_destroy_addr_space(space);
    return count;
}

/* libunwind stops short where it finds no unwind data, so libdw may get further. The first frame is
 * filled in already. */
static size_t take_longer_walk(ct_frame *frames, size_t capacity) {
    size_t count = unwind_from_walked(frames, capacity);
    ct_frame *other = count < capacity ? calloc(capacity, sizeof *other) : NULL;
    size_t other_count =
        other ? ct_libdw_list(walked.thread, &walked.registers, other, capacity) : 0;
    if (other_count > count) {
        frames[0].is_signal_frame = false;
        memcpy(frames + 1, other + 1, (other_count - 1) * sizeof *other);
        count = other_count;
    }
    free(other);
    return count;
}

/* The frame that a walk starts from: the second after a call through a bad pointer, or NULL if that
 * is not in code either. */
static ct_frame *choose_start(ct_frame *frames) {
    ct_text map = {0};
    ct_frame *start = frames;
    if (ct_address_map_read(&map, walked.thread) == 0 &&
        !ct_address_map_is_code(&map, frames[0].pc)) {
        uintptr_t caller = ct_undo_bad_call(&walked.registers, walked.thread);
        frames[1] = (ct_frame){.pc = caller, .is_return_address = true};
        start = ct_address_map_is_code(&map, caller) ? &frames[1] : NULL;
    }
    ct_text_free(&map);
    return start;
}

size_t ct_stack_list(pid_t thread, const ct_registers *registers, ct_frame *frames,
                     size_t capacity) {
    walked.thread = thread;
    walked.registers = *registers;
    frames[0] = (ct_frame){.pc = ct_registers_pc(registers)};
    ct_frame *start = capacity > 1 ? choose_start(frames) : NULL;
    if (!start)
        return 1;
    size_t skipped = (size_t)(start - frames);
    if (!ct_has_headroom(HEADROOM_MEBIBYTES) || !load_libunwind())
        return skipped + 1;
    return skipped + take_longer_walk(start, capacity - skipped);
}
