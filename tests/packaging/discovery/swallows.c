#include <signal.h>

static void swallow(int signo) {
    (void)signo;
}

void install(void) {
    signal(SIGILL, swallow);
}
