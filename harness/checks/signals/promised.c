#include "checks/signals/promised.h"

#include "base/array.h"
#include "inspect/syscalls.h"

#include <stdio.h>

/* Any function that is named for a system call is a bare wrapper, and safe. These are not. */
static const char more_than_wrappers[] = " exit fork syslog brk timer_create mq_notify setreuid"
                                         " setregid setresuid setresgid setgroups ";

/* Each name has a space on both sides. Most wrappers are left out. */
static const char safe[] =
    /* Wrappers of system calls that newer processors have under other names */
    " access alarm chmod chown creat dup2 epoll_create epoll_wait eventfd futimesat getpgrp"
    " inotify_init lchown link lstat mkdir mknod open pause pipe poll readlink rename rmdir select"
    " signalfd stat symlink time unlink utime utimes vfork"
    /* POSIX, as signal-safety(7) lists them, and the additions of its 2024 edition */
    " abort aio_error aio_return aio_suspend cfgetispeed cfgetospeed cfsetispeed cfsetospeed execl"
    " execle execv fexecve ffs fstatat futimens htonl htons longjmp memccpy memchr memcmp memcpy"
    " memmove memset mkfifo mkfifoat ntohl ntohs pselect pthread_kill pthread_self pthread_sigmask"
    " raise recv sem_post send sigaction sigaddset sigdelset sigemptyset sigfillset sigismember"
    " siglongjmp signal sigpause sigpending sigprocmask sigqueue sigset sigsuspend sleep sockatmark"
    " stpcpy stpncpy strcat strchr strcmp strcpy strcspn strlen strncat strncmp strncpy strnlen"
    " strpbrk strrchr strspn strstr strtok_r tcdrain tcflow tcflush tcgetattr tcgetpgrp tcsendbreak"
    " tcsetattr tcsetpgrp wait waitpid wcpcpy wcpncpy wcscat wcschr wcscmp wcscpy wcscspn wcslen"
    " wcsncat wcsncmp wcsncpy wcsnlen wcspbrk wcsrchr wcsspn wcsstr wcstok wmemchr wmemcmp wmemcpy"
    " wmemmove wmemset Exit Fork killpg pthread_setcancelstate quick_exit strlcat strlcpy"
    /* AS-Safe in glibc's manual. So are getenv, but setenv may be moving what it reads, and
     * sem_wait, but the code that was interrupted may hold the semaphore. */
    " abs labs llabs div ldiv lldiv atoi atol atoll strtol strtoll strtoul strtoull strtoimax"
    " strtoumax isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace"
    " isupper isxdigit tolower toupper bcmp bcopy bzero explicit_bzero index rindex memmem mempcpy"
    " memrchr rawmemchr strchrnul strcasecmp strncasecmp strcasestr strsep strverscmp basename"
    " bsearch lfind rand_r clock difftime getpagesize getauxval gethostname getentropy isatty"
    " fileno pread pwrite posix_madvise sysv_signal strerrorname_np strerrordesc_np sigabbrev_np"
    " sigdescr_np dl_find_object backtrace_symbols_fd pthread_getspecific tss_get sem_init"
    " sem_destroy sem_trywait sem_getvalue getcontext makecontext feclearexcept fetestexcept atof"
    " strtod strtof qsort frexp ldexp modf isnan isinf toascii"
    /* Harmless extras. These only make a system call, or work on their arguments: */
    " syscall usleep sched_getcpu sigwait sigwaitinfo sigtimedwait pthread_sigqueue wait3"
    " eventfd_read eventfd_write sigorset sigandset sigisemptyset setjmp sigsetjmp pkey_get"
    " pkey_set pthread_equal ffsl ffsll timespec_get"
    /* Macros and compilers call these. A thread-local variable's malloc is seen by itself: */
    " errno_location tls_get_addr libc_current_sigrtmin libc_current_sigrtmax ctype_b_loc"
    " cmsg_nxthdr ctype_tolower_loc ctype_toupper_loc fdelt stack_chk_fail dynamic_cast"
    " xpg_basename xstat fxstat lxstat"
    /* It is safe once the unwinder is loaded, and the loading is seen by itself: */
    " backtrace ";

/* Of the C++ library: what only reads a string or a tree, hashes, or tells the time. Then the
 * calls that a sanitizer adds, which are not the handler's own. */
static const char *const safe_prefixes[] = {
    "_ZNKSt7__cxx1112basic_string",
    "_ZNKSs",
    "_ZSt18_Rb_tree_",
    "_ZNSt6chrono",
    "_ZNSt3__16chrono",
    "_ZSt11_Hash_bytes",
    "__asan_",
    "__ubsan_",
    "__tsan_",
    "__msan_",
    "__sanitizer_",
};

static bool is_listed(const char *list, const char *name, size_t size) {
    char word[48];
    return (size_t)snprintf(word, sizeof word, " %.*s ", (int)size, name) < sizeof word &&
           strstr(list, word);
}

/* __read_chk, __open64_2 and __isoc23_strtol go by read, open and strtol. */
static const char *plain_name(const char *symbol, size_t *size) {
    static const char *const suffixes[] = {"_chk", "_2", "64"};
    symbol += strspn(symbol, "_");
    symbol += strncmp(symbol, "isoc23_", strlen("isoc23_")) == 0 ? strlen("isoc23_") : 0;
    *size = strlen(symbol);
    for (size_t i = 0; i < CT_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (*size > length && strncmp(symbol + *size - length, suffixes[i], length) == 0)
            *size -= length;
    }
    return symbol;
}

bool ct_is_safe_in_handler(const char *symbol) {
    for (size_t i = 0; i < CT_COUNT(safe_prefixes); i++)
        if (strncmp(symbol, safe_prefixes[i], strlen(safe_prefixes[i])) == 0)
            return true;
    size_t size;
    const char *name = plain_name(symbol, &size);
    return is_listed(safe, name, size) || strcmp(symbol, "_exit") == 0 ||
           ((ct_syscall_parse(name, size) >= 0 || ct_syscall_parse(name, strlen(name)) >= 0) &&
            !is_listed(more_than_wrappers, name, size));
}
