#include "checks/unsafe.h"

// clang-format off
const char *const ct_unsafe_functions[] = {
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

const size_t ct_unsafe_function_count = sizeof ct_unsafe_functions / sizeof *ct_unsafe_functions;
