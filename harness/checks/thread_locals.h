/* The loader allocates a dlopened library's thread-local variables at a thread's first use of them.
 * That crashtest loads its subject so is no flaw of the subject's handler. */
#ifndef CT_CHECKS_THREAD_LOCALS_H
#define CT_CHECKS_THREAD_LOCALS_H

/* In a child: gives the calling thread all of them now, as linking the subject would have. */
void ct_allocate_thread_locals(void);

#endif
