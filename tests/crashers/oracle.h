/* Runs a function in a forked child and records its faults with a plain signal handler. It shares
 * no code with the harness, so the crashers are judged independently of what they later test. */
#ifndef CT_TESTS_CRASHERS_ORACLE_H
#define CT_TESTS_CRASHERS_ORACLE_H

#include "crashers/catalogue.h"
#include "machine.h"

typedef enum {
    CT_ORACLE_EXIT,   /* the handler ends the child */
    CT_ORACLE_STEP,   /* it resumes at the next instruction */
    CT_ORACLE_RETURN, /* it resumes at the saved PC */
    CT_ORACLE_ABSENT, /* there is no handler */
} ct_oracle_response;

typedef struct {
    void (*prepare)(void); /* optional; runs in the child first */
    void (*crash)(void);
    int repeats; /* how many more times to call `crash` */
    ct_oracle_response response;
} ct_oracle_plan;

typedef struct {
    int faults;
    struct {
        int signo;
        int code;
        uintptr_t address;
        uintptr_t pc;
        uintptr_t sp;
        bool on_main_thread;
    } last;
    ct_crash_note note;
    int returns;
    /* Around all the calls; `after` is valid only if they all returned. */
    struct {
        ct_machine_state machine;
        int lowest_free_descriptor;
    } before, after;
    bool target_is_mapped_after;
    int wait_status;
    char output[4096]; /* the start of the child's stderr */
} ct_oracle_record;

/* Fails the current test if the child cannot be run. */
ct_oracle_record ct_oracle_run(ct_oracle_plan plan);

#endif
