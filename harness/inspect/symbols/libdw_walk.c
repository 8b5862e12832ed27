#include "inspect/symbols/libdw_walk.h"

#include "arch/signal_frame.h"
#include "base/lazy.h"
#include "base/memory.h"
#include "inspect/address_map.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(dwfl_attach_state)                                                                           \
    X(dwfl_getthread_frames)                                                                       \
    X(dwfl_thread_state_registers)                                                                 \
    X(dwfl_thread_state_register_pc)                                                               \
    X(dwfl_frame_pc)                                                                               \
    X(dwfl_addrmodule)                                                                             \
    X(dwfl_module_eh_cfi)                                                                          \
    X(dwarf_cfi_addrframe)
CT_LAZY_LIBRARY(dw, CT_SONAME_DW, FUNCTIONS);

/* From elfutils 0.188 on, which only a processor with a bare trampoline needs. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
int dwfl_frame_reg(Dwfl_Frame *state, unsigned regno, Dwarf_Word *val);
#define NEWER_FUNCTIONS(X) X(dwfl_frame_reg)
CT_LAZY_LIBRARY(newer_dw, CT_SONAME_DW, NEWER_FUNCTIONS);

enum { BLOCK_SIZE = 1024 };

/* More than a stack of 64 MiB can hold. Only a damaged one, which leads in a circle, gets there. */
enum { SEARCH_LIMIT = 1 << 22 };

/* The walk in progress. libdw does not say where a frame lies, but what it reads does. */
static struct {
    pid_t thread;
    ct_registers registers;
    uintptr_t slot;
    uintptr_t return_address;
    bool found_slot;
    bool passed_slot;
    bool failed_to_read;
    int shortage;
    uintptr_t block_start;
    size_t block_size;
    char block[BLOCK_SIZE];
} walked;

/* libdw takes a failed allocation for a lack of unwind data, and goes on by guessing. */
static void note_shortage(void) {
    if (errno == ENOMEM || errno == EMFILE || errno == ENFILE)
        walked.shortage = errno;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *value, void *unused) {
    (void)session, (void)unused;
    note_shortage();
    if (address < walked.block_start ||
        address - walked.block_start + sizeof *value > walked.block_size) {
        walked.block_start = address;
        walked.block_size = ct_memory_read(walked.thread, address, walked.block, BLOCK_SIZE);
    }
    if (walked.block_size < sizeof *value) {
        walked.failed_to_read = true;
        return false;
    }
    memcpy(value, walked.block + (address - walked.block_start), sizeof *value);
    *value = ct_without_signature(*value);
    walked.found_slot |=
        address == walked.slot && *value == ct_without_signature(walked.return_address);
    walked.passed_slot |= address >= walked.slot;
    return true;
}

static bool give_registers(Dwfl_Thread *thread, void *unused) {
    (void)unused;
    uintptr_t value = 0;
    bool given = true;
    for (int number = 0; ct_registers_by_number(&walked.registers, number, &value); number++)
        given &= dw.dwfl_thread_state_registers(thread, number, 1, &(Dwarf_Word){value});
    dw.dwfl_thread_state_register_pc(thread, ct_registers_pc(&walked.registers));
    return given;
}

static pid_t list_no_thread(Dwfl *session, void *unused, void **thread_data) {
    (void)session, (void)unused, (void)thread_data;
    return 0;
}

static bool take_any_thread(Dwfl *session, pid_t thread, void *unused, void **thread_data) {
    (void)session, (void)thread, (void)unused, (void)thread_data;
    return true;
}

static const Dwfl_Thread_Callbacks callbacks = {.next_thread = list_no_thread,
                                                .get_thread = take_any_thread,
                                                .memory_read = read_word,
                                                .set_initial_registers = give_registers};

void ct_stack_walker_free(ct_stack_walker *walker) {
    ct_symbols_close(walker->symbols);
    ct_text_free(&walker->code_map);
    *walker = (ct_stack_walker){0};
}

static ct_text code_in(const ct_text *map) {
    ct_text code = {0};
    ct_mapping each;
    for (const char *line = ct_text_string(map), *next = line; ct_address_map_next(&next, &each);
         line = next)
        if (each.executable && each.path_size)
            ct_text_append(&code, line, (size_t)(next - line));
    return code;
}

/* Returns NULL on failure. Opening takes far longer than a walk, so it is seldom repeated. */
static Dwfl *open_modules(ct_stack_walker *walker, pid_t thread, const ct_text *map) {
    ct_text code = code_in(map);
    if (walker->symbols && strcmp(ct_text_string(&code), ct_text_string(&walker->code_map)) == 0) {
        ct_text_free(&code);
        return ct_symbols_session(walker->symbols);
    }
    ct_stack_walker_free(walker);
    *walker = (ct_stack_walker){ct_symbols_open_live(thread), code};
    Dwfl *session = walker->symbols ? ct_symbols_session(walker->symbols) : NULL;
    if (session && (dw_library.users || ct_lazy_open(&dw_library)) &&
        dw.dwfl_attach_state(session, NULL, thread, &callbacks, NULL))
        return session;
    ct_stack_walker_free(walker);
    return NULL;
}

uintptr_t ct_undo_bad_call(ct_registers *registers, pid_t thread) {
    ct_registers_undo_call(registers, thread);
    uintptr_t caller = ct_registers_pc(registers);
    ct_registers_set_pc(registers, caller - 1);
    return caller;
}

static Dwfl *begin_walk(ct_stack_walker *walker, pid_t thread, const ct_registers *registers) {
    memset(&walked, 0, sizeof walked);
    walked.thread = thread;
    walked.registers = *registers;
    ct_text map = {0};
    errno = ct_address_map_read(&map, thread);
    note_shortage();
    if (!ct_address_map_is_code(&map, ct_registers_pc(registers)))
        ct_undo_bad_call(&walked.registers, thread);
    Dwfl *session = map.size ? open_modules(walker, thread, &map) : NULL;
    note_shortage();
    ct_text_free(&map);
    return session;
}

typedef struct {
    int (*visit)(Dwfl_Frame *frame, void *argument);
    bool (*cross)(uintptr_t trampoline, const ct_signal_frame *frame, void *argument);
    void *argument;
    bool starts_anew;
} visitor;

static int visit_or_cross(Dwfl_Frame *frame, void *argument) {
    visitor *self = argument;
    Dwarf_Addr pc = 0;
    Dwarf_Word sp = 0;
    if (!dw.dwfl_frame_pc(frame, &pc, NULL) || !ct_is_bare_trampoline(walked.thread, pc))
        return self->visit(frame, self->argument);
    if (!(newer_dw_library.users || ct_lazy_open(&newer_dw_library)) ||
        newer_dw.dwfl_frame_reg(frame, CT_DWARF_SP, &sp) != 0)
        return DWARF_CB_ABORT;
    ct_registers_set_sp(&walked.registers, sp);
    const ct_signal_frame signal = ct_signal_frame_at_entry(&walked.registers, walked.thread);
    /* After a frame with no unwind data, the stack pointer is only a guess. */
    self->starts_anew = self->cross(pc, &signal, self->argument) &&
                        ct_memory_word(walked.thread, signal.anchor) == signal.anchor_value &&
                        ct_registers_read_context(&walked.registers, walked.thread, signal.context);
    return DWARF_CB_ABORT;
}

/* libdw cannot step out of a trampoline with no unwind data, so the walk starts anew from the
 * registers in that signal's frame. Returns whether it came to the outermost frame. */
static bool walk(Dwfl *session, visitor self) {
    int status = 0;
    do {
        self.starts_anew = false;
        status = dw.dwfl_getthread_frames(session, walked.thread, visit_or_cross, &self);
    } while (self.starts_anew);
    return status == 0;
}

static bool has_unwind_data(Dwfl *session, uintptr_t pc) {
    Dwfl_Module *module = dw.dwfl_addrmodule(session, pc);
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = module ? dw.dwfl_module_eh_cfi(module, &bias) : NULL;
    Dwarf_Frame *rules = NULL;
    bool has_rules = table && dw.dwarf_cfi_addrframe(table, pc - bias, &rules) == 0;
    free(rules);
    return has_rules;
}

typedef struct {
    Dwfl *session;
    size_t depth;
    uintptr_t pc;
    bool is_guessing; /* that frame has no unwind data, so libdw trusts the frame pointer */
    ct_frame_presence presence;
} search;

/* Returns whether to go on. It does so past the slot, since the calls may have crossed stacks. A
 * guess that leads there proves nothing: the frame pointer may be that of the interrupted code. */
static bool weigh_step(search *wanted) {
    note_shortage();
    if (walked.found_slot)
        wanted->presence = CT_FRAME_LIVE;
    else if (walked.passed_slot && !wanted->is_guessing)
        wanted->presence = CT_FRAME_DEAD;
    return !walked.found_slot && !(walked.passed_slot && wanted->is_guessing);
}

/* libdw steps out of most frames when it is asked for the PC, and out of the others afterwards. */
static int weigh_frame(Dwfl_Frame *frame, void *argument) {
    search *wanted = argument;
    Dwarf_Addr pc = 0;
    bool is_exact = false;
    if (!weigh_step(wanted) || ++wanted->depth > SEARCH_LIMIT ||
        !dw.dwfl_frame_pc(frame, &pc, &is_exact))
        return DWARF_CB_ABORT;
    if (pc != wanted->pc)
        wanted->is_guessing = !has_unwind_data(wanted->session, pc - !is_exact);
    wanted->pc = pc;
    return weigh_step(wanted) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static bool weigh_signal_frame(uintptr_t trampoline, const ct_signal_frame *frame, void *argument) {
    search *wanted = argument;
    (void)trampoline;
    return weigh_step(wanted) && ++wanted->depth <= SEARCH_LIMIT &&
           read_word(NULL, frame->anchor, &(Dwarf_Word){0}, NULL) && weigh_step(wanted);
}

ct_frame_presence ct_stack_find(ct_stack_walker *walker, pid_t thread,
                                const ct_registers *registers, uintptr_t slot,
                                uintptr_t return_address) {
    search wanted = {.session = begin_walk(walker, thread, registers), .is_guessing = true};
    walked.slot = slot;
    walked.return_address = return_address;
    bool ended = wanted.session &&
                 walk(wanted.session, (visitor){weigh_frame, weigh_signal_frame, &wanted, false}) &&
                 !walked.failed_to_read && !wanted.is_guessing;
    note_shortage();
    errno = walked.shortage;
    if (walked.shortage)
        return CT_FRAME_SHORTAGE;
    return ended && wanted.presence == CT_FRAME_UNKNOWN ? CT_FRAME_ELSEWHERE : wanted.presence;
}

typedef struct {
    ct_frame *frames;
    size_t count;
    size_t capacity;
} listing;

static int list_frame(Dwfl_Frame *frame, void *argument) {
    listing *list = argument;
    Dwarf_Addr pc = 0;
    bool is_exact = false;
    if (list->count == list->capacity || !dw.dwfl_frame_pc(frame, &pc, &is_exact))
        return DWARF_CB_ABORT;
    /* After the first, exact PCs come in pairs: the trampoline's, and the interrupted code's. */
    bool is_trampoline = is_exact && list->count && !list->frames[list->count - 1].is_signal_frame;
    list->frames[list->count++] = (ct_frame){pc, !is_exact, is_trampoline};
    return DWARF_CB_OK;
}

static bool list_trampoline(uintptr_t trampoline, const ct_signal_frame *frame, void *argument) {
    listing *list = argument;
    (void)frame;
    if (list->count < list->capacity)
        list->frames[list->count++] = (ct_frame){trampoline, false, true};
    return list->count < list->capacity;
}

size_t ct_libdw_list(pid_t thread, const ct_registers *registers, ct_frame *frames,
                     size_t capacity) {
    ct_stack_walker walker = {0};
    listing list = {frames, 0, capacity};
    Dwfl *session = begin_walk(&walker, thread, registers);
    if (session)
        walk(session, (visitor){list_frame, list_trampoline, &list, false});
    ct_stack_walker_free(&walker);
    return list.count;
}
