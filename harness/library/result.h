/* The inside of a ct_result. */
#ifndef CT_LIBRARY_RESULT_H
#define CT_LIBRARY_RESULT_H

#include "observation/observation.h"
#include "run/trial.h"

#include <sys/queue.h>

struct ct_result {
    ct_trial_result trial;
    const ct_fault *fault;     /* the one that was judged, or NULL */
    bool lists_signal_reports; /* among its findings */
    unsigned style;            /* CT_EXPLAIN_* */
    size_t headline_size;      /* of the reason, if an explanation follows it */
    ct_text brief;             /* made on first use */
    ct_fault recalled;         /* in a re-executed program, the fault of an earlier run */
    LIST_ENTRY(ct_result) neighbours;
};

/* Call these with the lock held. */

/* Returns NULL when memory runs out; ct_result_seal takes that too. */
ct_result *ct_result_new(void);

/* Makes it ready for the user. Never returns NULL. */
ct_result *ct_result_seal(ct_result *result);

#endif
