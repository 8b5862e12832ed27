/* A program to run as our child. It never passes through a shell. */
#ifndef CT_RUN_COMMAND_H
#define CT_RUN_COMMAND_H

#include "base/text.h"

typedef struct {
    char *const *words;       /* ends with NULL; NULL for no command */
    char *const *environment; /* NAME=VALUE to add; ends with NULL, or is NULL */
    const char *folder;       /* where it starts and relative names lead from; NULL for ours */
    bool scratch;             /* it starts in a fresh folder instead */
} ct_command;

/* Adds the absolute path of a program, as the command would find it: from its folder, or in its
 * PATH. Returns 0 or an errno value. */
int ct_command_locate(const ct_command *command, const char *program, ct_text *path);

/* Returns false, with the cause in `why`, if its own program cannot be found or run. */
bool ct_command_exists(const ct_command *command, ct_text *why);

#endif
