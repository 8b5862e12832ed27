/* Subjects that give their handler no stack for an overflow, or too small a one. */
#include "subjects/parts.h"

#include <unistd.h>

/* The constants of a C library from before AVX-512 and SVE. */
enum { OLD_MINSIGSTKSZ = BY_PROCESSOR(2048, 5120), OLD_SIGSTKSZ = BY_PROCESSOR(8192, 16384) };

SUBJECT(has_no_stack, .has_no_stack = true)
SUBJECT(forgets_sa_onstack, .flip_flags = SA_ONSTACK)
SUBJECT(is_refused_its_stack, .stack_size = OLD_MINSIGSTKSZ / 2)

static void use_stack(size_t size) {
    char buffer[size];
    if (read(-1, buffer, size) >= 0)
        _exit(1);
}

static void report_briefly(const delivery *signal) {
    use_stack(OLD_MINSIGSTKSZ / 2);
    right_die(signal);
}
SUBJECT(has_the_least_stack, .stack_size = OLD_MINSIGSTKSZ, .die = report_briefly)

static void report_at_length(const delivery *signal) {
    use_stack(OLD_SIGSTKSZ);
    right_die(signal);
}
SUBJECT(outgrows_sigstksz, .stack_size = OLD_SIGSTKSZ, .die = report_at_length)

static void report_only_an_overflow(const delivery *signal) {
    use_stack(signal->info->si_addr ? 4 * OLD_SIGSTKSZ : 1);
    right_die(signal);
}
SUBJECT(outgrows_it_on_overflow, .stack_size = 4 * OLD_SIGSTKSZ, .die = report_only_an_overflow)
