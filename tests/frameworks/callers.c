/* ct_in_stack under ASan and UBSan. With an argument, it has that bug itself. */
#include <crashtest/crashtest.h>

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INLINED static inline __attribute__((always_inline))
#define FRAME __attribute__((noinline)) static

static int *volatile block;
static volatile int number = INT_MAX;

INLINED void inlined(const char *bug) {
    assert(strcmp(bug, "assert") != 0);
    if (strcmp(bug, "freed") == 0)
        *block = 1;
    if (strcmp(bug, "overflow") == 0)
        number++;
}

INLINED void inlined_twice(const char *bug) {
    inlined(bug);
}

FRAME void descend(const char *bug, int depth) {
    if (depth)
        descend(bug, depth - 1);
    else
        inlined_twice(bug);
    __asm__ volatile("");
}

/* It is in ASan's report, but not among the callers. */
FRAME void bystander(void) {
    block = malloc(sizeof *block);
    free(block);
    __asm__ volatile("");
}

FRAME void outer(void *bug) {
    bystander();
    descend(bug, 100);
    __asm__ volatile("");
}

static int expect(ct_verdict verdict, char *bug, ct_clause claim, const char *name) {
    const ct_clause clauses[] = {claim, ct_in_stack(name)};
    ct_result *result = ct_run(outer, bug, clauses, 2);
    int is_wrong = ct_result_verdict(result) != verdict;
    if (is_wrong)
        printf("%s in %s: %s\n", bug, name, ct_result_brief(result));
    ct_result_free(result);
    return is_wrong;
}

static int place(char *bug, ct_clause claim) {
    return expect(CT_PASS, bug, claim, "outer") + expect(CT_PASS, bug, claim, "inlined_twice") +
           expect(CT_FAIL, bug, claim, "bystander");
}

int main(int count, char **arguments) {
    if (count > 1)
        outer(arguments[1]);
    return place("assert", ct_dies()) + place("freed", ct_sanitizer("heap-use-after-free")) +
           place("overflow", ct_sanitizer("overflow")) +
           expect(CT_FAIL, "none", ct_returns(), "outer");
}
