#include "checks/signals/unsafe.h"

#include "base/array.h"
#include "checks/signals/promised.h"
#include "inspect/address_map.h"
#include "inspect/symbols/stack.h"
#include "observe/session.h"

#include <unistd.h>

/* These count even where no import shows them: from inside the runtime, through a pointer from
 * dlsym, or in a static program. */
// clang-format off
static const char *const notorious[] = {
    /* Allocation */
    "malloc", "calloc", "realloc", "reallocarray", "free", "posix_memalign", "aligned_alloc",
    "memalign", "valloc", "strdup", "strndup", "backtrace_symbols", "pvalloc",
    /* stdio */
    "printf", "fprintf", "dprintf", "sprintf", "snprintf", "asprintf", "vprintf", "vfprintf",
    "vdprintf", "vsprintf", "vsnprintf", "vasprintf", "__printf_chk", "__fprintf_chk",
    "__dprintf_chk", "__sprintf_chk", "__snprintf_chk", "__asprintf_chk", "__vprintf_chk",
    "__vfprintf_chk", "__vdprintf_chk", "__vsprintf_chk", "__vsnprintf_chk", "puts", "fputs",
    "putchar", "fputc", "putc", "fwrite", "fwrite_unlocked", "fputs_unlocked", "fflush",
    "fflush_unlocked", "fopen", "fdopen", "freopen", "fclose", "fread", "fgets", "fgetc", "getc",
    "getline", "getdelim", "fseek", "setvbuf", "sscanf", "fscanf", "__isoc99_sscanf",
    "__isoc99_fscanf", "__isoc23_sscanf", "__isoc23_fscanf", "popen", "perror", "psignal",
    "psiginfo", "syslog", "vsyslog", "__syslog_chk", "__vsyslog_chk", "openlog", "__vasprintf_chk",
    "putc_unlocked", "fputc_unlocked", "putchar_unlocked", "__overflow", "__uflow", "wprintf",
    "fwprintf", "swprintf", "vfwprintf", "fputws", "putwc", "ftell", "rewind", "setbuf", "tmpfile",
    "fmemopen", "open_memstream", "warn", "warnx", "vwarn", "vwarnx", "err", "errx", "error",
    /* Locks */
    "pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_timedlock",
    "pthread_mutex_clocklock", "pthread_rwlock_rdlock", "pthread_rwlock_wrlock",
    "pthread_spin_lock", "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_clockwait",
    "pthread_cond_signal", "pthread_cond_broadcast", "mtx_lock", "sem_wait", "flockfile",
    "pthread_create", "pthread_join", "pthread_rwlock_tryrdlock", "pthread_rwlock_trywrlock",
    "pthread_rwlock_timedrdlock", "pthread_rwlock_timedwrlock", "pthread_spin_trylock",
    "pthread_barrier_wait", "sem_timedwait",
    /* The loader */
    "dlopen", "dlmopen", "dlclose", "dlsym", "dlvsym", "dladdr", "dladdr1", "dlinfo", "dlerror",
    "dl_iterate_phdr",
    /* Exit handlers, and functions that lock or allocate within */
    "exit", "__cxa_atexit", "pthread_exit", "system", "setenv", "putenv", "unsetenv", "setlocale",
    "strerror", "strerror_r", "strsignal", "localtime", "localtime_r", "gmtime", "gmtime_r",
    "ctime", "ctime_r", "mktime", "strftime", "tzset", "opendir", "getpwuid", "getpwnam", "rand",
    "random", "srand", "srandom", "asctime", "strerror_l", "__xpg_strerror_r", "readdir",
    "getaddrinfo",
};
// clang-format on

/* The documented safe functions that lock within: from glibc 2.41 the first three take abort's lock
 * with every signal blocked, and the last takes the loader's recursive one. Others, such as signal
 * and fork, lock only through these. */
static bool is_safe(const char *function) {
    static const char *const safe[] = {"abort", "sigaction", "Fork", "backtrace_symbols_fd"};
    for (size_t i = 0; function && i < CT_COUNT(safe); i++)
        if (strcmp(function + strspn(function, "_"), safe[i]) == 0)
            return true;
    return false;
}

/* The search ends at another module, whose sigaction is not the C library's, and at a signal frame,
 * beyond which abort may be what the handler interrupted. */
static bool is_within_safe_function(pid_t thread, const ct_registers *registers) {
    ct_frame frames[6];
    size_t count = ct_stack_list(thread, registers, frames, CT_COUNT(frames));
    ct_symbols *symbols = count ? ct_symbols_open_live(thread) : NULL;
    const char *library = symbols ? ct_symbols_locate(symbols, frames[0].pc).module : NULL;
    bool is_within = false;
    for (size_t i = 1; library && i < count && !frames[i].is_signal_frame && !is_within; i++) {
        ct_location caller = ct_symbols_locate(symbols, frames[i].pc - 1);
        if (!caller.module || strcmp(caller.module, library) != 0)
            break;
        is_within = is_safe(caller.function);
    }
    ct_symbols_close(symbols);
    return is_within;
}

typedef struct {
    ct_watch *watch;
    const ct_stop *stop;
} errand;

static void add_notorious(void *context, size_t index, uintptr_t address) {
    const errand *self = context;
    const char *name = notorious[index];
    ct_call_filter *filter = strstr(name, "pthread_") ? is_within_safe_function : NULL;
    ct_watch_add(self->watch, self->stop, (ct_watched){address, name, .is_ignored = filter});
}

static bool is_runtime(const char *path, size_t size) {
    static const char *const names[] = {"/libc.so",      "/libc-2.",  "/ld-linux",   "/libpthread",
                                        "/libdl.",       "/librt.",   "/libstdc++.", "/libc++.so",
                                        "/libc++abi.so", "/libasan.", "/libtsan.",   "/libubsan.",
                                        "/libclang_rt."};
    for (size_t i = 0; i < CT_COUNT(names); i++)
        if (memmem(path, size, names[i], strlen(names[i])))
            return true;
    return false;
}

/* What the runtime calls on behalf of a safe function is its own affair. So are libgcc's calls. */
static bool is_inner_call(pid_t thread, const ct_registers *registers) {
    ct_text map = {0};
    ct_mapping caller;
    ct_address_map_read(&map, thread);
    uintptr_t address = ct_registers_return_address(registers, thread);
    bool is_inner = ct_address_map_find(&map, address, &caller) &&
                    (is_runtime(caller.path, caller.path_size) ||
                     memmem(caller.path, caller.path_size, "/libgcc_s.", strlen("/libgcc_s.")));
    ct_text_free(&map);
    return is_inner;
}

static bool asks_page_size(pid_t thread, const ct_registers *registers) {
    return (int)ct_registers_argument(registers, 0) == _SC_PAGESIZE ||
           is_inner_call(thread, registers);
}

static void add_import(void *context, const char *name, uintptr_t address) {
    const errand *self = context;
    ct_call_filter *filter = strcmp(name, "sysconf") == 0 ? asks_page_size : is_inner_call;
    if (ct_is_safe_in_handler(name))
        return;
    name = ct_observation_keep(self->stop->session->seen, name, strlen(name));
    ct_watch_add(self->watch, self->stop,
                 (ct_watched){address, name ?: "a function", .is_ignored = filter});
}

/* To watch all of the runtime would take thousands of breakpoints. What is imported is enough. */
void ct_watch_unsafe_functions(ct_watch *watch, const ct_subject_type *type, ct_stop *stop) {
    errand self = {watch, stop};
    type->resolve(stop, (ct_function_search){notorious, CT_COUNT(notorious), add_notorious, &self,
                                             .is_plain_c = true});
    int64_t start = ct_now();
    ct_text map = {0};
    const char *error = "out of memory";
    ct_address_map_read(&map, stop->thread->id);
    ct_symbols *symbols = map.size ? ct_symbols_open(&map, &error) : NULL;
    if (map.size && !(symbols && ct_symbols_find_imports(
                                     symbols, (ct_import_search){is_runtime, add_import, &self})))
        ct_session_fail(stop->session, error, 0);
    ct_symbols_close(symbols);
    ct_text_free(&map);
    ct_session_excuse(stop->session, start);
}
