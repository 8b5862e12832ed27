/* GNU libsigsegv, with a fault handler that declines everything and one that reports an overflow.
 * The library then restores the default action, and lets the fault strike again. */
#include <sigsegv.h>
#include <stdlib.h>
#include <unistd.h>

static int decline(void *address, int is_serious) {
    (void)address, (void)is_serious;
    return 0;
}

static void report_overflow(int is_emergency, stackoverflow_context_t context) {
    static const char message[] = "stack overflow\n";
    (void)is_emergency, (void)context;
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0)
        return;
}

void install(void) {
    static char stack[64 * 1024];
    if (sigsegv_install_handler(decline) != 0 ||
        stackoverflow_install_handler(report_overflow, stack, sizeof stack) != 0)
        abort();
}
