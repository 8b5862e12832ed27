#include "inspect/backtrace.h"

#include "base/headroom.h"
#include "base/lazy.h"
#include "inspect/address_map.h"
#include "inspect/memory.h"

#include <dlfcn.h>
#include <libunwind-ptrace.h>

#define GENERIC_FUNCTIONS(X)                                                                       \
    X(unw_create_addr_space)                                                                       \
    X(unw_destroy_addr_space)                                                                      \
    X(unw_set_caching_policy)                                                                      \
    X(unw_init_remote)                                                                             \
    X(unw_step)                                                                                    \
    X(unw_get_proc_info)                                                                           \
    X(unw_get_reg)                                                                                 \
    X(unw_is_signal_frame)
CT_LAZY_LIBRARY(unwind, CT_SONAME_UNWIND_GENERIC, GENERIC_FUNCTIONS);

#define PTRACE_FUNCTIONS(X) X(_UPT_create) X(_UPT_destroy) X(_UPT_accessors)
CT_LAZY_LIBRARY(remote, CT_SONAME_UNWIND_PTRACE, PTRACE_FUNCTIONS);

enum { HEADROOM_MEBIBYTES = 16, REMEMBERED_PCS = 64 };

/* More than a stack of 64 MiB can hold. Only a damaged one, which leads in a circle, gets there. */
enum { SEARCH_LIMIT = 1 << 22 };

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

static bool is_code(pid_t thread, uintptr_t address) {
    ct_text map = {0};
    ct_mapping mapping;
    bool code = ct_address_map_read(&map, thread) != 0 ||
                (ct_address_map_find(&map, address, &mapping) && mapping.executable);
    ct_text_free(&map);
    return code;
}

/* Returns false if the walk would not start in code. */
static bool choose_start(pid_t thread, const ct_registers *registers) {
    walked.thread = thread;
    walked.registers = *registers;
    if (is_code(thread, ct_registers_pc(registers)))
        return true;
    /* A call through a bad pointer: there is no unwind data here, but the caller has some. */
    ct_registers_undo_call(&walked.registers, thread);
    uintptr_t caller = ct_registers_pc(&walked.registers);
    ct_registers_set_pc(&walked.registers, caller - 1);
    return is_code(thread, caller);
}

static void walk(void (*follow)(unw_cursor_t *cursor, void *findings), void *findings) {
    if (!ct_has_headroom(HEADROOM_MEBIBYTES) || !load_libunwind())
        return;
    unw_accessors_t accessors = *remote._UPT_accessors;
    accessors.access_mem = read_word;
    accessors.access_reg = read_register;
    unw_addr_space_t space = unwind.unw_create_addr_space(&accessors, 0);
    if (!space)
        return;
    unwind.unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
    void *process = remote._UPT_create(walked.thread);
    unw_cursor_t cursor;
    if (process && unwind.unw_init_remote(&cursor, space, process) == 0)
        follow(&cursor, findings);
    if (process)
        remote._UPT_destroy(process);
    unwind.unw_destroy_addr_space(space);
}

static uintptr_t register_of(unw_cursor_t *cursor, unw_regnum_t number) {
    unw_word_t value = 0;
    return unwind.unw_get_reg(cursor, number, &value) == 0 ? value : 0;
}

typedef struct {
    ct_frame *frames;
    size_t count;
    size_t capacity;
} listing;

static void list_callers(unw_cursor_t *cursor, void *findings) {
    listing *list = findings;
    while (list->count < list->capacity && unwind.unw_step(cursor) > 0) {
        uintptr_t pc = register_of(cursor, UNW_REG_IP);
        if (!pc)
            break;
        /* libunwind says so of the interrupted frame, once it has stepped out of the trampoline. */
        bool interrupted = unwind.unw_is_signal_frame(cursor) > 0;
        list->frames[list->count - 1].is_signal_frame = interrupted;
        list->frames[list->count++] = (ct_frame){.pc = pc, .is_return_address = !interrupted};
    }
}

size_t ct_backtrace_walk(pid_t thread, const ct_registers *registers, ct_frame *frames,
                         size_t capacity) {
    listing list = {frames, 1, capacity};
    frames[0] = (ct_frame){.pc = ct_registers_pc(registers)};
    if (capacity == 1 || !choose_start(thread, registers))
        return list.count;
    uintptr_t start = ct_registers_pc(&walked.registers);
    if (start != frames[0].pc)
        frames[list.count++] = (ct_frame){.pc = start + 1, .is_return_address = true};
    walk(list_callers, &list);
    return list.count;
}

typedef struct {
    uintptr_t pc;
    uintptr_t sp;
    ct_frame_presence presence;
    uintptr_t described[REMEMBERED_PCS]; /* asking is slow, and a recursion would ask many times */
} search;

/* Without unwind data libunwind makes up a function of one byte, and guesses at its caller. */
static bool has_unwind_data(unw_cursor_t *cursor, search *wanted) {
    uintptr_t pc = register_of(cursor, UNW_REG_IP);
    uintptr_t *remembered = &wanted->described[pc % REMEMBERED_PCS];
    unw_proc_info_t function = {0};
    if (*remembered != pc && unwind.unw_get_proc_info(cursor, &function) == 0 &&
        function.end_ip - function.start_ip > 1)
        *remembered = pc;
    return pc && *remembered == pc;
}

/* It goes on after passing the frame's address, since the calls may have crossed other stacks. */
static void find_frame(unw_cursor_t *cursor, void *findings) {
    search *wanted = findings;
    for (size_t depth = 0; depth < SEARCH_LIMIT; depth++) {
        uintptr_t sp = register_of(cursor, UNW_REG_SP);
        if (sp == wanted->sp && register_of(cursor, UNW_REG_IP) == wanted->pc) {
            wanted->presence = CT_FRAME_LIVE;
            return;
        }
        if (sp >= wanted->sp)
            wanted->presence = CT_FRAME_DEAD;
        int stepped = has_unwind_data(cursor, wanted) ? unwind.unw_step(cursor) : -1;
        if (stepped == 0 && wanted->presence == CT_FRAME_UNKNOWN)
            wanted->presence = CT_FRAME_ELSEWHERE;
        if (stepped <= 0)
            return;
    }
}

ct_frame_presence ct_backtrace_find(pid_t thread, const ct_registers *registers, uintptr_t pc,
                                    uintptr_t sp) {
    search wanted = {.pc = pc, .sp = sp, .presence = CT_FRAME_UNKNOWN};
    if (choose_start(thread, registers))
        walk(find_frame, &wanted);
    return wanted.presence;
}
