/* The system calls in which a thread waits for something, and where each has its time limit. */
#ifndef CT_ARCH_WAITING_CALLS_H
#define CT_ARCH_WAITING_CALLS_H

#include <stdbool.h>

typedef struct {
    long number;
    /* A pointer leads to seconds, or is NULL for no limit, as negative milliseconds are. */
    enum { CT_LIMIT_NONE, CT_LIMIT_MILLISECONDS, CT_LIMIT_POINTER } limit;
    unsigned argument;
    /* How its first argument names the descriptors that it waits on. A set is not looked into. */
    enum {
        CT_NO_DESCRIPTORS,
        CT_ONE_DESCRIPTOR,
        CT_POLL_LIST,
        CT_EPOLL,
        CT_SELECT_SET
    } descriptors;
} ct_waiting_call;

/* Those that only some processors have. A number of -1 ends the list. */
extern const ct_waiting_call ct_older_waiting_calls[];

/* Returns NULL for any other call. */
const ct_waiting_call *ct_waiting_call_find(long number);

#endif
