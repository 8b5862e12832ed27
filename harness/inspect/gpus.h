/* The display-class PCI devices in a sysfs tree. GPU runtimes bring signal handlers of their own.
 */
#ifndef CT_INSPECT_GPUS_H
#define CT_INSPECT_GPUS_H

#include "base/array.h"
#include "base/text.h"

typedef struct {
    char address[256]; /* such as "0000:01:00.0" */
    int vendor;        /* this and the next are -1 if they cannot be read */
    int device;
} ct_gpu;

typedef CT_ARRAY(ct_gpu) ct_gpus;

/* Adds them in order of address, and a line to `trace` for each step. Returns 0, or the errno value
 * for why the tree has no list of PCI devices. */
int ct_gpus_find(ct_gpus *gpus, const char *sysfs, ct_text *trace);

/* "NVIDIA", "AMD", "Intel" or NULL. */
const char *ct_gpu_vendor_name(const ct_gpu *gpu);

#endif
