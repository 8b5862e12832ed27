#ifndef CT_TESTS_PROGRAMS_VM_VM_H
#define CT_TESTS_PROGRAMS_VM_VM_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

void say(const char *line);

/* It knows a few instructions by their bytes, and ends the process at any other. */
void skip_instruction(void *context, int excess);
void redirect(void *context, void (*function)(void));

/* "clone", "fork" or "server"; "forgetful" never detaches, and "killer" kills. */
void prepare_reporter(const char *kind);

/* In a handler: has the reporter attach to every thread, and print "dumped" if that worked. */
void dump(void);

#endif
