#include "inspect/sanitizers/kinds.h"

#include "base/array.h"

#include <signal.h>

enum { ALLOCATORS = CT_TOOL_ASAN | CT_TOOL_LSAN | CT_TOOL_MSAN | CT_TOOL_TSAN | CT_TOOL_HWASAN };

const ct_kind ct_kinds[] = {
    {"heap-buffer-overflow", CT_TOOL_ASAN, NULL},
    {"stack-buffer-overflow", CT_TOOL_ASAN, NULL},
    {"stack-buffer-underflow", CT_TOOL_ASAN, NULL},
    {"dynamic-stack-buffer-overflow", CT_TOOL_ASAN, NULL},
    {"global-buffer-overflow", CT_TOOL_ASAN, NULL},
    {"container-overflow", CT_TOOL_ASAN, NULL},
    {"heap-use-after-free", CT_TOOL_ASAN, NULL},
    {"stack-use-after-return", CT_TOOL_ASAN, NULL},
    {"stack-use-after-scope", CT_TOOL_ASAN, NULL},
    {"use-after-poison", CT_TOOL_ASAN, NULL},
    {"alloc-dealloc-mismatch", CT_TOOL_ASAN, NULL},
    {"new-delete-type-mismatch", CT_TOOL_ASAN, NULL},
    {"double-free", CT_TOOL_ASAN, "attempting double-free"},
    {"bad-free", CT_TOOL_ASAN, "attempting free on address"},
    {"allocation-size-too-big", ALLOCATORS, "requested allocation size"},
    {"out-of-memory", ALLOCATORS, "out of memory"},
    {CT_KIND_LEAK, CT_TOOL_LSAN, "detected memory leaks"},
    {"use-of-uninitialized-value", CT_TOOL_MSAN, NULL},
    {"data-race", CT_TOOL_TSAN, "data race"},
    {"lock-order-inversion", CT_TOOL_TSAN, NULL},
    {"thread-leak", CT_TOOL_TSAN, NULL},
    {"tag-mismatch", CT_TOOL_HWASAN, NULL},
    {"invalid-free", CT_TOOL_HWASAN, NULL},
    {"allocation-tail-overwritten", CT_TOOL_HWASAN, NULL},
    {"unsafe-library-call", CT_TOOL_RTSAN, NULL},
    {"blocking-call", CT_TOOL_RTSAN, NULL},
    {"type-aliasing-violation", CT_TOOL_TYSAN, NULL},
    /* UBSan's are named as the -fsanitize= option that turns each on. */
    {"unsigned-integer-overflow", CT_TOOL_UBSAN, "unsigned integer overflow"},
    {"signed-integer-overflow", CT_TOOL_UBSAN, "signed integer overflow"},
    {"signed-integer-overflow", CT_TOOL_UBSAN, "negation of "},
    {"signed-integer-overflow", CT_TOOL_UBSAN, " by -1 cannot be represented"},
    {"divide-by-zero", CT_TOOL_UBSAN, "division by zero"},
    {"nonnull-attribute", CT_TOOL_UBSAN, "null pointer passed as argument"},
    {"returns-nonnull-attribute", CT_TOOL_UBSAN, "null pointer returned from"},
    {"pointer-overflow", CT_TOOL_UBSAN, "applying "},
    {"pointer-overflow", CT_TOOL_UBSAN, " overflowed to "},
    {"null", CT_TOOL_UBSAN, "null pointer of type"},
    {"alignment", CT_TOOL_UBSAN, "misaligned address"},
    {"alignment", CT_TOOL_UBSAN, "byte alignment"},
    {"object-size", CT_TOOL_UBSAN, "with insufficient space"},
    {"bounds", CT_TOOL_UBSAN, "out of bounds for type"},
    {"shift", CT_TOOL_UBSAN, "shift "},
    {"bool", CT_TOOL_UBSAN, "not a valid value for type 'bool'"},
    {"bool", CT_TOOL_UBSAN, "not a valid value for type '_Bool'"},
    {"enum", CT_TOOL_UBSAN, "not a valid value for type"},
    {"float-cast-overflow", CT_TOOL_UBSAN, "outside the range of representable"},
    {"implicit-conversion", CT_TOOL_UBSAN, "implicit conversion from"},
    {"vla-bound", CT_TOOL_UBSAN, "variable length array bound"},
    {"unreachable", CT_TOOL_UBSAN, "unreachable"},
    {"return", CT_TOOL_UBSAN, "reached the end of a value-returning"},
    {"builtin", CT_TOOL_UBSAN, "passing zero to"},
    {"function", CT_TOOL_UBSAN, "incorrect function type"},
    {"vptr", CT_TOOL_UBSAN, "does not point to an object of type"},
};
const size_t ct_kind_count = CT_COUNT(ct_kinds);

const ct_signal_kind ct_signal_kinds[] = {
    {"SEGV", SIGSEGV}, {"stack-overflow", SIGSEGV}, {"BUS", SIGBUS},   {"FPE", SIGFPE},
    {"ILL", SIGILL},   {"TRAP", SIGTRAP},           {"ABRT", SIGABRT}, {NULL, 0},
};
