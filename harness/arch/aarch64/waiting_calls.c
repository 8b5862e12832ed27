#include "arch/waiting_calls.h"

/* Only the newer forms exist here. */
const ct_waiting_call ct_older_waiting_calls[] = {{.number = -1}};
