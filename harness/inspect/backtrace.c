#include "inspect/backtrace.h"

#include "base/headroom.h"
#include "base/lazy.h"
#include "inspect/address_map.h"
#include "inspect/callers.h"
#include "inspect/memory.h"

#include <dlfcn.h>
#include <libunwind-ptrace.h>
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

static size_t follow(unw_cursor_t *cursor, ct_frame *frames, size_t count, size_t capacity) {
    while (count < capacity && unwind.unw_step(cursor) > 0) {
        unw_word_t pc = 0;
        if (unwind.unw_get_reg(cursor, UNW_REG_IP, &pc) != 0 || pc == 0)
            break;
        /* libunwind says so of the interrupted frame, once it has stepped out of the trampoline. */
        bool interrupted = unwind.unw_is_signal_frame(cursor) > 0;
        frames[count - 1].is_signal_frame = interrupted;
        frames[count++] = (ct_frame){.pc = pc, .is_return_address = !interrupted};
    }
    return count;
}

static bool is_code(pid_t thread, uintptr_t address) {
    ct_text map = {0};
    ct_mapping mapping;
    bool code = ct_address_map_read(&map, thread) != 0 ||
                (ct_address_map_find(&map, address, &mapping) && mapping.executable);
    ct_text_free(&map);
    return code;
}

static size_t unwind_from_walked(ct_frame *frames, size_t count, size_t capacity) {
    unw_accessors_t accessors = *remote._UPT_accessors;
    accessors.access_mem = read_word;
    accessors.access_reg = read_register;
    unw_addr_space_t space = unwind.unw_create_addr_space(&accessors, 0);
    if (!space)
        return count;
    unwind.unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
    void *process = remote._UPT_create(walked.thread);
    unw_cursor_t cursor;
    if (process && unwind.unw_init_remote(&cursor, space, process) == 0)
        count = follow(&cursor, frames, count, capacity);
    if (process)
        remote._UPT_destroy(process);
    unwind.unw_destroy_addr_space(space);
    return count;
}

/* libunwind stops short where it finds no unwind data. The last of the `known` frames is where the
 * walk began. */
static size_t take_longer_walk(ct_frame *frames, size_t known, size_t count, size_t capacity) {
    ct_frame other[capacity];
    size_t total =
        known - 1 + ct_callers_list(walked.thread, &walked.registers, other, capacity - known + 1);
    if (total <= count)
        return count;
    frames[known - 1].is_signal_frame = false;
    memcpy(frames + known, other + 1, (total - known) * sizeof *other);
    return total;
}

size_t ct_backtrace_walk(pid_t thread, const ct_registers *registers, ct_frame *frames,
                         size_t capacity) {
    size_t count = 0;
    walked.thread = thread;
    walked.registers = *registers;
    frames[count++] = (ct_frame){.pc = ct_registers_pc(registers)};
    if (count < capacity && !is_code(thread, frames[0].pc)) {
        /* A call through a bad pointer: there is no unwind data here, but the caller has some. */
        ct_registers_undo_call(&walked.registers, thread);
        uintptr_t caller = ct_registers_pc(&walked.registers);
        if (!is_code(thread, caller))
            return count;
        frames[count++] = (ct_frame){.pc = caller, .is_return_address = true};
        ct_registers_set_pc(&walked.registers, caller - 1);
    }
    if (!ct_has_headroom(HEADROOM_MEBIBYTES) || !load_libunwind())
        return count;
    size_t found = unwind_from_walked(frames, count, capacity);
    return found < capacity ? take_longer_walk(frames, count, found, capacity) : found;
}
