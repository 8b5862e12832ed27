/* Real faults, in assembly so that neither an optimiser nor a sanitizer changes them. */
#ifndef CT_TESTS_HANDLERS_FAULTS_H
#define CT_TESTS_HANDLERS_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

/* AArch64 has only the first of the divides, and of those up to ct_fault_float_divide. It also
 * lacks the last function.
 *
 * Each returns true if it resumed on exactly the instruction after its divide. */
bool ct_fault_divide(void);
bool ct_fault_divide_overflow(void);
bool ct_fault_divide_in_memory(void);
bool ct_fault_divide_checking_alignment(void);

/* Divides by zero in the last bytes before an unreadable page. Resuming there is a SIGSEGV at the
 * address that is stored in `page_end`. */
void ct_fault_divide_at_page_end(void *volatile *page_end);

/* Queues itself a SIGFPE that arrives just before a sound divide, with an si_addr `address_offset`
 * bytes past that divide. Returns whether the divide was carried out. */
bool ct_send_sigfpe_before_divide(int code, uintptr_t address_offset);

void ct_fault_float_divide(void);
void ct_fault_write(void);
void ct_fault_illegal_instruction(void);
void ct_fault_breakpoint(void);
void ct_fault_stack_overflow(void);

uintptr_t ct_context_pc(const void *context);

/* For a handler of ct_fault_breakpoint that wants the thread to go on. */
void ct_context_pass_breakpoint(void *context);

/* Returns whether alignment checking was on, and turns it off. */
bool ct_end_alignment_check(void);

#endif
