/* What the tests of `crashtest markers` share. They work in a scratch folder. */
#ifndef CT_TESTS_MARKERS_PARTS_H
#define CT_TESTS_MARKERS_PARTS_H

#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define X86_BEGIN "movl $111, %ebx\n.byte 100, 103, 144\n"
#define X86_END "movl $222, %ebx\n.byte 100, 103, 144\n"
#define ARM_BEGIN "mov x1, #111\n.byte 213, 3, 32, 31\n"
#define ARM_END "mov x1, #222\n.byte 213, 3, 32, 31\n"

/* Runs a shell command, which has to succeed. */
__attribute__((format(printf, 1, 2))) void shell(const char *format, ...);

/* The list of regions in the file, which has to have some. Release it with json_decref. */
json_t *regions_of(const char *path);

/* The command gives this status for the file, lists nothing, and complains so. */
void assert_refused(const char *path, int status, const char *pattern);

#endif
