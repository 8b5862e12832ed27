/* Adds meaning to an observation's bytes and addresses. Each step loads a library, so callers ask
 * only for what a verdict or an explanation needs. Asking twice is harmless. */
#ifndef CT_OBSERVATION_ANNOTATE_H
#define CT_OBSERVATION_ANNOTATE_H

#include "observation/observation.h"

/* Decodes the instruction of each fault. Returns NULL, or why it could not. */
const char *ct_annotate_instructions(ct_observation *seen);

/* Names every place in the events and the backtraces. Returns NULL, or why it could not. */
const char *ct_annotate_places(ct_observation *seen);

/* Names further places, whose maps are in the observation. */
const char *ct_annotate_these(ct_observation *seen, ct_place *const *places, size_t count);

#endif
