/* Sends a subject one signal that is no fault, and follows its handler. */
#ifndef CT_CHECKS_ASYNC_DELIVERY_H
#define CT_CHECKS_ASYNC_DELIVERY_H

#include "checks/signals/checks.h"

/* What is measured besides whether the handler returns, and the action by then. For the last, the
 * signal is not delivered: it waits, blocked, while the subject is uninstalled. */
typedef enum {
    CT_MEASURE_NO_MORE,
    CT_MEASURE_ERRNO,
    CT_MEASURE_CALLS,
    CT_MEASURE_WAITS,
    CT_MEASURE_UNINSTALL
} ct_async_measure;

/* The trial names the signal and the judge. */
void ct_try_delivery(ct_trial trial, ct_async_measure measure, ct_outcome *outcome);

#endif
