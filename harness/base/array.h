/* Arrays that grow. */
#ifndef CT_BASE_ARRAY_H
#define CT_BASE_ARRAY_H

#include <stdlib.h>
#include <string.h>

#define CT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* All zeroes is the empty array. free() its items when done. */
#define CT_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */                   \
        size_t count, capacity;                                                                    \
    }

/* Adds a zeroed item and returns it, or NULL when memory runs out. Other items may move. */
#define CT_PUSH(array)                                                                             \
    ((__typeof__((array)->items))ct_array_push(&(array)->items, &(array)->count,                   \
                                               &(array)->capacity, sizeof *(array)->items))

/* Loops with `item` pointing at each item of a CT_ARRAY in turn. */
#define CT_EACH(item, array)                                                                       \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

static inline void *ct_array_push(void *items_at, size_t *count, size_t *capacity, size_t size) {
    char *items;
    memcpy(&items, items_at, sizeof items);
    if (!items || *count == *capacity) {
        size_t larger = *capacity ? *capacity * 2 : 4;
        items = reallocarray(items, larger, size);
        if (!items)
            return NULL;
        memcpy(items_at, &items, sizeof items);
        *capacity = larger;
    }
    return memset(items + (*count)++ * size, 0, size);
}

#endif
