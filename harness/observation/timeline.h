/* A run's events in order, for display. A long run is cut down to its telling parts. */
#ifndef CT_OBSERVATION_TIMELINE_H
#define CT_OBSERVATION_TIMELINE_H

#include "observation/observation.h"

/* It points into the observation. Gaps in the serials show what was cut. free() its items. */
typedef CT_ARRAY(ct_event) ct_timeline;

ct_timeline ct_timeline_of(const ct_observation *seen);

/* The FAULT, HANDLER, RESUMED, IGNORED or LEFT event of a fault. */
ct_event ct_event_of_fault(const ct_fault *fault, ct_event_kind kind);

/* The kind of event that tells a fault's outcome. */
ct_event_kind ct_outcome_event_kind(const ct_fault *fault);

#endif
