#include "vm.h"

#include <crashtest/attributes.h>
#include <crashtest/handlers.h>

#include <stdio.h>
#include <stdlib.h>

int vm_install_handlers(void) {
    return ct_div_install();
}

/* These two fault on purpose. CT_NO_SANITIZE keeps the sanitizers out of the way, and volatile the
 * optimiser. */
CT_NO_SANITIZE int vm_divide(int dividend, int divisor) {
    volatile int left = dividend;
    volatile int right = divisor;
    volatile int quotient = left / right;
    return quotient;
}

CT_NO_SANITIZE int vm_load(const int *address) {
    const volatile int *volatile source = address;
    return *source;
}

void vm_execute(int opcode) {
    if (opcode != 0) {
        (void)fprintf(stderr, "vm: unknown opcode %d\n", opcode);
        abort();
    }
}
