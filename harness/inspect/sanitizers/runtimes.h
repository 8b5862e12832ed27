/* What is linked into this process, and so into a forked child: sanitizers, coverage, valgrind. */
#ifndef CT_INSPECT_SANITIZERS_RUNTIMES_H
#define CT_INSPECT_SANITIZERS_RUNTIMES_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* gcc links ASan and UBSan as two libraries, each with its own idea of where reports go. */
typedef struct {
    void (*set_report_fd)(void *descriptor);
    void (*set_death_callback)(void (*callback)(void));
    void (*set_report_path)(const char *prefix);
} ct_sanitizer_runtime;

typedef struct {
    unsigned tools; /* ct_tool bits */
    ct_sanitizer_runtime sanitizers[4];
    size_t sanitizer_count;
    /* Each of these may be NULL. */
    void (*set_asan_report_callback)(void (*callback)(const char *text));
    int (*check_for_leaks)(void);
    void (*add_leak_root)(const void *start, size_t size);
    size_t (*allocated_bytes)(void);
    void (*dump_coverage)(void);
    void (*reset_coverage)(void);
    /* The functions that are called at each report, or 0 where the program has its own. */
    uintptr_t empty_ubsan_hook;
    uintptr_t empty_tsan_hook;
    bool under_valgrind;
    bool shares_heap_with_children; /* as HWASan does in its aliasing mode */
    bool asan_always_halts;         /* with a status other than 0, after its first report */
} ct_runtimes;

/* The first call looks them up, and must not be made in a child. */
const ct_runtimes *ct_linked_runtimes(void);

/* Needs no look-up, and so no lock. */
bool ct_has_leak_checker(void);

/* The action that a sanitizer installed for a fault signal as the process started, or NULL. */
const struct sigaction *ct_sanitizer_action(int signo);

/* The C library's sigaction, past any sanitizer's. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __sigaction(int signo, const struct sigaction *action, struct sigaction *old);

/* Whether the text holds the path of gcc's or clang's UBSan library. */
bool ct_names_shared_ubsan(const char *text);

/* The modules that were loaded at some moment. */
typedef struct {
    size_t count;
    bool has_ubsan;
    bool has_ubsan_marks; /* of locations that it has reported */
} ct_modules;

ct_modules ct_loaded_modules(void);

/* Whether a UBSan is here that cannot be redirected: gcc's static one, which starts up at its first
 * report, clang's minimal one, or one that was loaded since the look-up. For a child. */
bool ct_ubsan_reports_on_stderr(ct_modules at_fork);

#endif
