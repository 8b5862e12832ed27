/* copy/large, and the routines that take their time. */
#include "command/copies/routines.h"

static const routine routines[] = {
    {"--mode=copy", "copy/large", "pass", "^6 copies", NULL},
    {"--copy=libc.so.6:memmove", "copy/large", "pass", "^3 copies", NULL},
    {COPY("size_in_int"), "copy/large", "fail", "length 2147483656, .*byte 0 of the dest", NULL},
    {COPY("size_sign_extended"), "copy/large", "fail", "length 2147483656, .*SIGSEGV.*past its end",
     NULL},
    {COPY("size_in_unsigned"), "copy/large", "fail", "length 4294967304, .*byte 8 of the dest",
     NULL},
    {COPY("size_in_int_downwards"), "copy/large", "fail", "within one mapped buffer", NULL},
    {COPY("skips_the_middle"), "copy/large", "fail", "byte 1073741828 of the destination", NULL},
    {SWAP("swap_size_in_int"), "copy/large", "fail", "length 2147483656, element size 2", NULL},
    {COPY("hangs"), "copy/large", "fail", "length 2147483656, .*hang", "--timeout=1"},
    {COPY("hangs"), "copy/small", "fail", "length 7, .*hang", "--timeout=1"},
    {COPY("dawdles"), "copy/small", "pass", "^75174 copies", "--timeout=2"},
};

int main(void) {
    return run_routines(routines, sizeof routines / sizeof *routines);
}
