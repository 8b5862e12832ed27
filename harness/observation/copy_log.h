/* What the child of a copy case shares with its parent. It outlasts a crash or a hang. */
#ifndef CT_OBSERVATION_COPY_LOG_H
#define CT_OBSERVATION_COPY_LOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *kind; /* of its buffer, such as "heap" */
    size_t offset;    /* in its buffer */
    uint8_t *address;
} ct_copy_operand;

typedef struct {
    ct_copy_operand to;
    ct_copy_operand from;
    size_t bytes;
    size_t element; /* 1 for a plain copy */
    bool shares_buffer;
} ct_copy_call;

typedef enum { CT_COPY_UNFINISHED, CT_COPY_RIGHT, CT_COPY_WRONG, CT_COPY_UNABLE } ct_copy_state;

typedef struct {
    _Atomic uint64_t steps;    /* grows while the child makes progress */
    _Atomic int64_t cpu_limit; /* up to this much processor time, running is progress too */
    size_t calls;              /* how many have begun */
    ct_copy_call latest;
    ct_copy_state state;
    bool may_lack_memory; /* then that is a skip, where any other shortage is an error */
    char remark[200];     /* what was wrong, or what is missing */
} ct_copy_log;

#endif
