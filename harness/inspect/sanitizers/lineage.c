#include "inspect/sanitizers/lineage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the end of the name, and the kernel's PF_FORKNOEXEC. */
enum { FLAGS = 7, CHILDRENS_PAGE_FAULTS = 9, FORKED_WITHOUT_EXEC = 0x40 };

static unsigned long long field(const char *at, int number) {
    for (int i = 0; at && i < number; i++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

bool ct_may_have_run_a_program(pid_t process) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", process);
    char stat[512] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    const char *name_end = read(file, stat, sizeof stat - 1) > 0 ? strrchr(stat, ')') : NULL;
    close(file);
    return !(field(name_end, FLAGS) & FORKED_WITHOUT_EXEC) ||
           field(name_end, CHILDRENS_PAGE_FAULTS) > 0;
}
