/* The words for what was observed. Each adds part of a line, using whatever has been annotated. */
#ifndef CT_JUDGE_DESCRIBE_H
#define CT_JUDGE_DESCRIBE_H

#include "observation/observation.h"

/* Text from outside, made printable; and the same in quotes, after `before`. */
void ct_describe_name(ct_text *text, const char *name);
void ct_describe_quoted(ct_text *text, const char *before, const char *name);

/* "vm_load (vm.c:12)", "vm_load (libvm.so+0x1139)", "libvm.so+0x1139" or "0x7f001139". */
void ct_describe_place(ct_text *text, const ct_place *place);

/* "SIGSEGV SEGV_MAPERR on address 0x0". */
void ct_describe_signal(ct_text *text, const ct_fault *fault);

/* The signal, and then " at `idiv ecx` in vm_divide (vm.c:7)". */
void ct_describe_fault(ct_text *text, const ct_fault *fault);

/* "resumed 2 bytes on", "resumed at the same instruction", "redirected to ...", ... */
void ct_describe_resume(ct_text *text, const ct_fault *fault);

/* "called malloc from vm_report (vm.c:40)". */
void ct_describe_call(ct_text *text, const ct_call *call);

#define CT_MAY_HAVE_JUMPED                                                                         \
    "crashtest cannot tell whether the thread had jumped out of the handler: it was on another "   \
    "stack, or in code with no unwind data"

#define CT_RAN_WHILE_LENT                                                                          \
    "the program ran on while its own crash reporter traced it, where crashtest cannot see it"

/* "was killed by SIGSEGV", "exited with status 1", ... */
void ct_describe_end(ct_text *text, const ct_observation *seen, ct_end end);

/* "AddressSanitizer reported heap-use-after-free at vm_load vm.c:12". */
void ct_describe_finding(ct_text *text, const ct_finding *finding);

void ct_describe_event(ct_text *text, const ct_observation *seen, const ct_event *event);

/* "fault", "resumed", ...: the names in a JSON report. */
const char *ct_event_kind_name(ct_event_kind kind);

#endif
