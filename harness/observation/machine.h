/* What a probe found that this machine and this build can show. */
#ifndef CT_OBSERVATION_MACHINE_H
#define CT_OBSERVATION_MACHINE_H

#include "inspect/gpus.h"

typedef struct {
    const char *name;
    bool is_available;
    ct_text detail; /* what was seen; if it is not available, the reason for a skip */
} ct_feature;

/* All zeroes is empty. */
typedef struct {
    const char *observer; /* "tracer", "recorder", or NULL if neither works */
    ct_text observer_reason;
    CT_ARRAY(ct_feature) features;
    size_t minimum_signal_stack;
    size_t signal_frame; /* as measured, or 0 */
    ct_text cores;
    ct_gpus gpus;
} ct_machine;

#endif
