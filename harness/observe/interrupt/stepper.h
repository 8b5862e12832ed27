/* Steps a body from point to point: to list them, or to send a signal at one. */
#ifndef CT_OBSERVE_INTERRUPT_STEPPER_H
#define CT_OBSERVE_INTERRUPT_STEPPER_H

#include "observation/point.h"
#include "observe/subscriber.h"

/* Which instructions are the body's. Addresses are this process's, and so a forked child's too. */
typedef struct {
    int signo;
    uintptr_t entry; /* a function that the child calls once it is ready */
    uintptr_t exit;  /* 0 if the body is `entry`; or else it lies between the calls of these two */
    /* The body installs a handler. Its points begin once it sets the signal's action, and one at
     * which that handler would find nothing changed is settled. */
    bool is_install;
    size_t limit; /* on points; the run is ended there */
} ct_span;

typedef struct ct_stepping ct_stepping;

struct ct_stepping {
    ct_span span;
    /* To list the points, and to have each shown to `visit`, if that is not NULL: */
    ct_points *list;
    void (*visit)(ct_stepping *self, ct_stop *stop, ct_point *point);
    void *context;
    uintptr_t last_pc; /* the body's last instruction, or 0 if that is not known */
    /* Or to send the signal at a point, which is found sooner if an earlier list is known: */
    size_t target;
    const ct_points *known;

    /* What came of it: */
    bool is_over_limit;
    bool is_heeded; /* at some time, the signal's action was not to ignore it */
    bool is_sent;
    bool is_delivered;
};

ct_subscriber ct_stepper(ct_stepping *stepping);

/* Sends the signal to a stopped thread. The timeout starts afresh. */
void ct_stepping_send(ct_stepping *stepping, ct_stop *stop);

/* Call it at each later stop. */
void ct_stepping_notice_delivery(ct_stepping *stepping, const ct_stop *stop);

#endif
