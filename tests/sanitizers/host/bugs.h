/* What the bodies do wrong. */
#ifndef CT_TESTS_SANITIZERS_BUGS_H
#define CT_TESTS_SANITIZERS_BUGS_H

#include <stdbool.h>
#include <stddef.h>

/* A bug that one of this build's sanitizers reports. */
typedef struct {
    void (*commit)(void);
    const char *tool;
    const char *kind;
    bool is_fatal;
} bug;

/* Fills in at most BUG_LIMIT, and returns how many. Leaks are not among them. */
enum { BUG_LIMIT = 8 };
size_t reported_bugs(bug *bugs);

/* The second fault of the two below. Sanitizers leave SIGILL alone, so udf would not do. */
#define SECOND_SIGNAL BY_PROCESSOR(SIGFPE, SIGBUS)
#define SECOND_CODE BY_PROCESSOR(FPE_INTDIV, BUS_ADRALN)

/* These two reach the processor in every build. */
void store_to_null(void);
void divide_by_zero(void);

/* The same without CT_NO_SANITIZE. */
void checked_store_to_null(void);
void checked_divide_by_zero(void);

void overflow_an_int(void);
void leak(size_t size);

#endif
