/* Thread-local storage that a signal handler may touch. */
#ifndef CT_HANDLERS_THREAD_LOCAL_H
#define CT_HANDLERS_THREAD_LOCAL_H

/* In a dlopened library the default model calls malloc at a thread's first access. */
#define CT_EAGER_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#endif
