/* Libraries that are mapped only while they are needed, because each mapped one slows every fork.
 *
 *     #define FUNCTIONS(X) X(json_pack) X(json_delete)
 *     CT_LAZY_LIBRARY(jansson, CT_SONAME_JANSSON, FUNCTIONS);
 *
 * After ct_lazy_open(&jansson_library), jansson.json_pack(...) calls it, with its declared type.
 * Callers keep other threads out. */
#ifndef CT_BASE_LAZY_H
#define CT_BASE_LAZY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *soname;
    const char *const *names; /* ends with NULL */
    void *table;              /* one pointer for each name */
    void *handle;
    unsigned users;
} ct_lazy;

#define CT_LAZY_QUOTE(name) #name
#define CT_LAZY_NAME(name) CT_LAZY_QUOTE(name),
#define CT_LAZY_MEMBER(name) __typeof__(name) *(name);
#define CT_LAZY_LIBRARY(name, soname, FUNCTIONS)                                                   \
    static struct { FUNCTIONS(CT_LAZY_MEMBER) }(name);                                             \
    static const char *const name##_names[] = {FUNCTIONS(CT_LAZY_NAME) NULL};                      \
    static ct_lazy name##_library = {soname, name##_names, &(name), NULL, 0}

/* On failure, ct_lazy_error() has the loader's message. */
bool ct_lazy_open(ct_lazy *library);
void ct_lazy_close(ct_lazy *library);
const char *ct_lazy_error(void);

#endif
