/* Runs a program and keeps its output. Whatever goes wrong in doing so fails the current test. */
#ifndef CT_TESTS_SUPPORT_PROCESS_H
#define CT_TESTS_SUPPORT_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* A list of strings that ends in NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *const *argv;        /* the program is looked for in PATH */
    const char *const *environment; /* changes: "NAME=VALUE" sets, and "NAME" unsets */
    bool on_terminal;               /* its three streams are one terminal, which is read as `out` */
    void (*prepare)(void);          /* runs in the new process just before exec; may be NULL */
} launch;

typedef struct {
    pid_t id;        /* also of its process group */
    int terminal;    /* the master side, or -1 */
    int exit_status; /* -1 if it was killed */
    int killed_by;   /* 0 if it exited */
    char *out;
    char *err;
    int out_file;
    int err_file;
} process;

process process_start(launch how);

/* Reads a process on a terminal until it has shown `text`, and fails if it ends without. */
void process_await(process *running, const char *text);

/* Waits for the end, and fills in the rest. A sanitizer's report on its stderr fails the test. */
void process_finish(process *running);

/* Starts and finishes. */
process process_run(launch how);

void process_free(process *finished);

/* Shows the output if the status is another. */
#define assert_exit(finished, status) check_exit(finished, status, __FILE__, __LINE__)
void check_exit(const process *finished, int status, const char *file, int line);

#endif
