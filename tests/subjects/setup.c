/* Subjects whose install function goes wrong. */
#include "subjects/parts.h"

#include <stdio.h>
#include <unistd.h>

EXPORT void crashes(void) {
    __builtin_trap();
}

EXPORT void exits(void) {
    (void)fputs("no licence \033[2J\xff\n", stderr);
    _exit(0);
}

EXPORT void hangs(void) {
    hang(NULL);
}

/* Gives a mixture of verdicts: it gives up only where SIGILL has a handler, and never chains. */
EXPORT void exits_over_a_handler(void) {
    struct sigaction before;
    if (sigaction(SIGILL, NULL, &before) != 0 || before.sa_handler != SIG_DFL)
        _exit(1);
    install_parts((parts){.chain = right_die});
}

/* Loops in the one run that manages to remove the file "once", and is right in the others. */
EXPORT void loops_once(void) {
    install_parts((parts){.handle = remove("once") == 0 ? do_nothing : right_handle});
}
