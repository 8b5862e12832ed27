#include "inspect/sanitizers/runtimes.h"

#include "arch/instruction.h"
#include "base/text.h"
#include "inspect/address_map.h"
#include "inspect/sanitizers/findings.h"
#include "inspect/sanitizers/ubsan_locations.h"
#include "inspect/signals.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define MAYBE __attribute__((weak))
MAYBE void __sanitizer_set_report_fd(void *descriptor);
MAYBE void __sanitizer_set_report_path(const char *prefix);
MAYBE void __sanitizer_set_death_callback(void (*callback)(void));
MAYBE size_t __sanitizer_get_current_allocated_bytes(void);
MAYBE void __asan_set_error_report_callback(void (*callback)(const char *));
MAYBE void __lsan_register_root_region(const void *start, size_t size);
MAYBE int __lsan_do_recoverable_leak_check(void);
MAYBE void __msan_init(void);
MAYBE void __hwasan_init(void);
MAYBE void __rtsan_init(void);
MAYBE void __tysan_init(void);
MAYBE void __tsan_acquire(void *address);
MAYBE void __tsan_on_report(void);
MAYBE void __ubsan_on_report(void);
MAYBE void __ubsan_get_current_report_data(void);
MAYBE void __ubsan_handle_cfi_bad_icall(void); /* only gcc's has this */
MAYBE void __ubsan_handle_add_overflow_minimal(void);
MAYBE const char *__asan_default_options(void);
MAYBE void __gcov_dump(void);
MAYBE void __gcov_reset(void);
/* NOLINTEND(bugprone-reserved-identifier) */

static ct_runtimes linked;
static bool has_shared_ubsan;

static struct sigaction sanitizer_actions[SIGSYS + 1];

static void *module_of(void *address) {
    Dl_info module;
    return dladdr(address, &module) ? module.dli_fbase : NULL;
}

/* By the first run, a test framework may have replaced them. */
__attribute__((constructor(101))) static void remember_sanitizer_actions(void) {
    /* The others start before any constructor. */
    if (__msan_init)
        __msan_init();
    for (size_t i = 0; __sanitizer_set_report_fd && i < CT_FAULT_SIGNAL_COUNT; i++) {
        struct sigaction action = {0};
        __sigaction(ct_fault_signals[i], NULL, &action);
        if (module_of(action.sa_sigaction) == module_of(__sanitizer_set_report_fd))
            sanitizer_actions[ct_fault_signals[i]] = action;
    }
}

const struct sigaction *ct_sanitizer_action(int signo) {
    return sanitizer_actions[signo].sa_sigaction ? &sanitizer_actions[signo] : NULL;
}

bool ct_has_leak_checker(void) {
    return __lsan_do_recoverable_leak_check != NULL;
}

static void add_sanitizer(ct_sanitizer_runtime runtime) {
    for (size_t i = 0; i < linked.sanitizer_count; i++)
        if (linked.sanitizers[i].set_report_fd == runtime.set_report_fd)
            return;
    if (runtime.set_report_fd && linked.sanitizer_count < CT_COUNT(linked.sanitizers))
        linked.sanitizers[linked.sanitizer_count++] = runtime;
}

/* gcc's UBSan starts up at its first report, and then points reports back at stderr or log_path.
 * A vptr check that is marked as already reported makes it start now, and prints nothing. */
static void start_ubsan(void *library) {
    void (*check)(void *, void *, uintptr_t) =
        dlsym(library, "__ubsan_handle_dynamic_type_cache_miss");
    void *polymorphic = dlsym(library, "_ZTISt9exception");
    struct {
        const char *file;
        uint32_t line, column;
        const void *type, *type_info;
        unsigned char kind;
    } reported = {"", 0, UINT32_MAX, NULL, polymorphic, 0};
    if (check && polymorphic)
        check(&reported, polymorphic, 1);
}

static void add_shared_ubsan(const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    start_ubsan(library);
    add_sanitizer((ct_sanitizer_runtime){dlsym(library, "__sanitizer_set_report_fd"),
                                         dlsym(library, "__sanitizer_set_death_callback"),
                                         dlsym(library, "__sanitizer_set_report_path")});
    linked.tools |= CT_TOOL_UBSAN;
    has_shared_ubsan = true;
}

static int look_at_module(struct dl_phdr_info *module, size_t size, void *ubsan_path) {
    (void)size;
    if (strstr(module->dlpi_name, "/libubsan.so"))
        *(const char **)ubsan_path = module->dlpi_name;
    linked.under_valgrind |= strstr(module->dlpi_name, "/vgpreload_core") != NULL;
    return 0;
}

static uintptr_t if_empty(void (*hook)(void)) {
    uintptr_t code = linked.sanitizer_count ? (uintptr_t)hook : 0;
    return code && ct_instruction_only_returns((const uint8_t *)code) ? code : 0;
}

/* Private memory has no name in the map. */
static bool heap_is_shared(void) {
    ct_text map = {0};
    ct_mapping heap;
    bool is_shared = ct_address_map_read(&map, getpid()) == 0 &&
                     ct_address_map_find(&map, (uintptr_t)map.data, &heap) && heap.path[0] == '/';
    ct_text_free(&map);
    return is_shared;
}

static void look_up(void) {
    linked.set_asan_report_callback = __asan_set_error_report_callback;
    linked.add_leak_root = __lsan_register_root_region;
    linked.check_for_leaks = __lsan_do_recoverable_leak_check;
    linked.allocated_bytes = __sanitizer_get_current_allocated_bytes;
    linked.dump_coverage = __gcov_dump;
    linked.reset_coverage = __gcov_reset;
    linked.tools = (__asan_set_error_report_callback ? CT_TOOL_ASAN : 0U) |
                   (__lsan_do_recoverable_leak_check ? CT_TOOL_LSAN : 0U) |
                   (__msan_init ? CT_TOOL_MSAN : 0U) | (__tsan_acquire ? CT_TOOL_TSAN : 0U) |
                   (__ubsan_get_current_report_data ? CT_TOOL_UBSAN : 0U) |
                   (__ubsan_handle_add_overflow_minimal ? CT_TOOL_UBSAN : 0U);
    linked.tools |= (__hwasan_init ? CT_TOOL_HWASAN : 0U) | (__rtsan_init ? CT_TOOL_RTSAN : 0U) |
                    (__tysan_init ? CT_TOOL_TYSAN : 0U);
    if (!linked.tools && __sanitizer_set_report_fd)
        linked.tools = CT_TOOL_OTHER;
    linked.shares_heap_with_children = __hwasan_init && heap_is_shared();
    add_sanitizer((ct_sanitizer_runtime){__sanitizer_set_report_fd, __sanitizer_set_death_callback,
                                         __sanitizer_set_report_path});
    const char *ubsan_path = NULL;
    dl_iterate_phdr(look_at_module, &ubsan_path);
    if (ubsan_path)
        add_shared_ubsan(ubsan_path);
    linked.empty_ubsan_hook = if_empty(__ubsan_on_report);
    linked.empty_tsan_hook = if_empty(__tsan_on_report);
}

bool ct_names_shared_ubsan(const char *text) {
    return strstr(text, "/libubsan.so") || strstr(text, "/libclang_rt.ubsan_");
}

static int count_module(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    ct_modules *modules = argument;
    modules->count++;
    modules->has_ubsan |= ct_names_shared_ubsan(module->dlpi_name);
    return 0;
}

ct_modules ct_loaded_modules(void) {
    ct_modules modules = {0};
    dl_iterate_phdr(count_module, &modules);
    if (modules.has_ubsan || (ct_linked_runtimes()->tools & CT_TOOL_UBSAN))
        modules.has_ubsan_marks = ct_ubsan_marked_locations(getpid(), false) > 0;
    return modules;
}

bool ct_ubsan_reports_on_stderr(ct_modules at_fork) {
    if (has_shared_ubsan)
        return false;
    /* dl_iterate_phdr takes a lock, which another thread may have held at the fork. New modules
     * go at the end, and the others' names would each cost a page fault to read. */
    size_t position = 0;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if (position++ >= at_fork.count && ct_names_shared_ubsan(module->l_name))
            return true;
    return at_fork.has_ubsan || __ubsan_handle_cfi_bad_icall || __ubsan_handle_add_overflow_minimal;
}

/* After an abort, a handler of the body's decides how it ends. */
static bool may_change_the_end(const char *options) {
    return strstr(options, "exitcode") || strstr(options, "abort_on_error") ||
           strstr(options, "include");
}

static bool may_keep_asan_going(const char *options) {
    return strstr(options, "halt_on_error") || may_change_the_end(options);
}

/* UBSan's halt_on_error is its own, but the other options are common to all. */
static bool variable_may_keep_asan_going(const char *entry) {
    if (strstr(entry, "ASAN_OPTIONS=") == entry || strstr(entry, "LSAN_OPTIONS=") == entry)
        return may_keep_asan_going(entry);
    return strstr(entry, "UBSAN_OPTIONS=") == entry && may_change_the_end(entry);
}

/* Options come from a function of the program's, and then from the environment that the process
 * started with. The host may have changed its own since. */
static bool asan_always_halts(void) {
    const char *defaults = __asan_default_options ? __asan_default_options() : NULL;
    if (defaults && may_keep_asan_going(defaults))
        return false;
    ct_text first = {0};
    bool halts = ct_text_add_file(&first, "/proc/self/environ") == 0 && !first.failed;
    for (size_t at = 0; halts && at < first.size; at += strlen(first.data + at) + 1)
        halts = !variable_may_keep_asan_going(first.data + at);
    ct_text_free(&first);
    return halts;
}

const ct_runtimes *ct_linked_runtimes(void) {
    static bool known;
    if (!known) {
        look_up();
        linked.asan_always_halts = (linked.tools & CT_TOOL_ASAN) && asan_always_halts();
        known = true;
    }
    return &linked;
}
