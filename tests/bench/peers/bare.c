/* The floor: fork, fault, wait. */
#include "work.h"

#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    for (int left = bench_count(); left > 0; left--) {
        pid_t child = fork();
        if (child == 0) {
            crash();
            _exit(0);
        }
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) != child || WTERMSIG(status) != SIGSEGV)
            return 1;
    }
    return 0;
}
