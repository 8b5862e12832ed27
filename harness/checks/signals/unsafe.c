#include "checks/signals/unsafe.h"

#include "base/array.h"
#include "inspect/symbols/stack.h"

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

void ct_watch_unsafe_functions(ct_watch *watch, const ct_subject_type *type, ct_stop *stop) {
    errand self = {watch, stop};
    type->resolve(stop, (ct_function_search){notorious, CT_COUNT(notorious), add_notorious, &self,
                                             .is_plain_c = true});
}
