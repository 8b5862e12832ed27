/* cmocka leaves a test by longjmp: on a failed assertion, on skip(), and from its own fault
 * handler. These run in the child, and do nothing in a host without cmocka. */
#ifndef CT_LIBRARY_CMOCKA_JUMP_H
#define CT_LIBRARY_CMOCKA_JUMP_H

/* CMOCKA_TEST_ABORT=1 would let a failed assertion pass for an expected abort. */
void ct_cmocka_disable_abort(void);

/* During such a jump, ends the child with cmocka's message. Its fault handler stands where the
 * default action would, so a jump from there ends the child by the signal instead. */
void ct_cmocka_explain_jump(void);

#endif
