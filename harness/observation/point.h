/* A point is a moment between two instructions of a body, at which a signal can arrive. */
#ifndef CT_OBSERVATION_POINT_H
#define CT_OBSERVATION_POINT_H

#include "observation/story.h"

typedef struct {
    ct_place at; /* the next instruction */
    uintptr_t sp;
    bool is_settled;     /* it has been tried, or need not be */
    bool is_like_last;   /* a handler would find nothing changed since the point before */
    bool has_failed;     /* with the signal here */
    bool needs_stepping; /* a breakpoint's hits cannot be counted to find it again */
} ct_point;

/* In the order of execution. Users count them from 1. */
typedef CT_ARRAY(ct_point) ct_points;

#endif
