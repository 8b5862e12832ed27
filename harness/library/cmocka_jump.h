/* cmocka leaves a test by longjmp: on a failed assertion, on skip(), and from its own fault
 * handler. These run in the child, and do nothing in a host without cmocka. */
#ifndef CT_LIBRARY_CMOCKA_JUMP_H
#define CT_LIBRARY_CMOCKA_JUMP_H

/* Keeps a failed assertion from passing for a death: an abort under CMOCKA_TEST_ABORT=1, or an exit
 * on another thread. */
void ct_cmocka_enter_child(void);

/* During such a jump, ends the child with cmocka's message. Its fault handler stands where the
 * default action would, so a jump from there ends the child by the signal instead. */
void ct_cmocka_explain_jump(void);

#endif
