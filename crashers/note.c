/* The note in which a running crasher tells its observer what only it knows. */
#include "crashers/catalogue.h"
#include "crashers/crasher.h"

#include <stdio.h>
#include <string.h>

static ct_crash_note unobserved_note;

ct_crash_note *ct_crash_note_sink = &unobserved_note;

void ct_note_target(const volatile void *target) {
    /* Volatile, so that the store stays ahead of the volatile access that faults. */
    volatile uintptr_t *noted = &ct_crash_note_sink->target;
    *noted = (uintptr_t)target;
}

bool ct_is_clear_of(const char *obstacle) {
    if (obstacle)
        ct_note_obstacle(obstacle, 0);
    return !obstacle;
}

void ct_note_obstacle(const char *obstacle, int error) {
    ct_crash_note *note = ct_crash_note_sink;
    note->error = error;
    if (error == 0)
        snprintf(note->obstacle, sizeof note->obstacle, "%s", obstacle);
    else
        snprintf(note->obstacle, sizeof note->obstacle, "%s: %s", obstacle, strerror(error));
}
