/* Has crashtest read symbols with the heap in each of many states, so that in one of them libdw's
 * thread-local data lands 16 bytes into a page. Exits with 0 if every leak check then works. */
#include <crashtest/crashtest.h>

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept[128];

static void traps(void *unused) {
    (void)unused;
    __builtin_trap();
}

static int read_symbols(void) {
    const ct_clause dies = ct_dies();
    ct_result *result = ct_run(traps, NULL, &dies, 1);
    int status = ct_result_function(result) ? 0 : 2;
    ct_result_free(result);
    return status;
}

int main(void) {
    for (size_t i = 0; i < sizeof kept / sizeof kept[0]; i++) {
        kept[i] = malloc(8);
        pid_t host = fork();
        if (host == 0)
            return read_symbols();
        int status = 1;
        if (waitpid(host, &status, 0) != host || status != 0)
            return 1;
    }
    return 0;
}
