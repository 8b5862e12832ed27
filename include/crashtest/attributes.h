/* Function attributes for code that crashes on purpose. */
#ifndef CT_ATTRIBUTES_H
#define CT_ATTRIBUTES_H

/* Put before a function, CT_NO_SANITIZE turns off the sanitizers' checks in it, so that a
 * deliberate fault reaches the processor. It covers neither the functions that it calls, even when
 * they are inlined, nor the checks in a sanitizer's own malloc and free. It does not stop the
 * optimiser from removing undefined behaviour: make the operands and the result volatile.
 *
 * The names are separate strings because clang ignores a comma-joined one. Its "undefined" leaves
 * out float-divide-by-zero, and gcc warns about the names that only clang knows. */
#if defined(__clang__)
#define CT_NO_SANITIZE                                                                             \
    __attribute__((no_sanitize("address", "hwaddress", "thread", "memory", "undefined",            \
                               "float-divide-by-zero", "integer", "bounds", "nullability", "cfi",  \
                               "safe-stack")))
#elif defined(__GNUC__)
#define CT_NO_SANITIZE                                                                             \
    __attribute__((no_sanitize("address", "thread", "undefined", "float-divide-by-zero",           \
                               "float-cast-overflow", "bounds-strict", "pointer-compare",          \
                               "pointer-subtract")))
#else
#define CT_NO_SANITIZE
#endif

#endif
