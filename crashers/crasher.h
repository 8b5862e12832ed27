/* What the crashers' own source files share. */
#ifndef CT_CRASHERS_CRASHER_H
#define CT_CRASHERS_CRASHER_H

#include <crashtest/attributes.h>
#include <crashtest/crashers.h>
#include <crashtest/markers.h>

#include <stdbool.h>

/* Marks a function as code of the crasher `id`. Each crasher has a section to itself, and the
 * linker's __start_ and __stop_ symbols for that section give the catalogue its bounds. One that
 * faults in its own code must do so between CT_MARK_BEGIN and CT_MARK_END. */
#define CT_CRASHER(id) CT_NO_SANITIZE __attribute__((noinline, section("ct_text_" #id)))

/* Keeps the call before it from becoming a jump, so the caller stays in the backtrace. */
#define CT_KEEP_FRAME() __asm__ volatile("")

/* Notes the address that the crasher is about to touch. */
void ct_note_target(const volatile void *target);

/* Notes why the fault cannot be raised. `error` is an errno value that explains it, or 0. */
void ct_note_obstacle(const char *obstacle, int error);

/* Notes the obstacle, unless that is NULL. Returns whether it is. */
bool ct_is_clear_of(const char *obstacle);

/* A filter is for good, so it traps only a call that nobody else makes: closing this descriptor,
 * which is far beyond any that can be open. */
enum { CT_TRAPPED_DESCRIPTOR = __INT_MAX__ - 1 };

/* Gives the thread that filter, or notes the obstacle and returns false. */
bool ct_filter_closing(void);

/* Reads a page that a new protection key forbids. The thread's rights stay changed. */
void ct_read_under_new_key(void);

#endif
