/* From addresses to functions, files and lines, and from names to addresses. */
#ifndef CT_INSPECT_SYMBOLS_SYMBOLS_H
#define CT_INSPECT_SYMBOLS_SYMBOLS_H

#include "base/text.h"

#include <stdint.h>
#include <sys/types.h>

/* Any of the strings may be NULL. */
typedef struct {
    const char *module;   /* the path of the executable or library */
    uintptr_t offset;     /* the address as the module's file has it */
    const char *function; /* the symbol that holds the address, demangled */
    const char *inlined;  /* the innermost function inlined there, which file and line belong to */
    const char *file;
    int line;
} ct_location;

typedef struct ct_symbols ct_symbols;

/* Opens the modules of an address map. Returns NULL, with the cause in `*error`, on failure. */
ct_symbols *ct_symbols_open(const ct_text *map, const char **error);
void ct_symbols_close(ct_symbols *symbols);

/* For a walk of the stack: the modules of a stopped thread, with the vDSO; or NULL. */
ct_symbols *ct_symbols_open_live(pid_t thread);
struct Dwfl *ct_symbols_session(const ct_symbols *symbols);

/* The module lasts as long as `symbols`, and the other strings until the next call. */
ct_location ct_symbols_locate(ct_symbols *symbols, uintptr_t address);

/* Adds a line for each function that is inlined there, and one for the function that holds them. */
void ct_symbols_add_functions(ct_symbols *symbols, uintptr_t address, ct_text *names);

/* `found` is called for each function of these names, with the index of its name. */
typedef struct {
    const char *const *names;
    size_t count;
    void (*found)(void *context, size_t name, uintptr_t address);
    void *context;
    bool is_plain_c; /* so that "free" does not find "Arena::free" */
} ct_function_search;

/* Searches every module. A C++ function goes by its name with or without its scope. */
void ct_symbols_find(ct_symbols *symbols, ct_function_search search);

/* `found` is called for each function that a providing module exports and some other module
 * imports. The name has no version, and lasts until the call returns. */
typedef struct {
    bool (*provides)(const char *path, size_t size);
    void (*found)(void *context, const char *name, uintptr_t address);
    void *context;
} ct_import_search;

/* Returns false when memory runs out. */
bool ct_symbols_find_imports(ct_symbols *symbols, ct_import_search search);

/* Whether a function, as a location names it, is the one that a user calls `name`. A C++ function
 * goes by its name with or without scope and parameters, and a compiler's clone by its origin's. */
bool ct_function_is(const char *function, const char *name);

#endif
