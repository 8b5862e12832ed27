#include "observe/stall.h"

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

bool ct_stall_is_transparent(const ct_instruction *instruction) {
    static const char *const plain[] = {"mov ",  "movzx ", "movsx", "lea ",  "cmp ",     "test ",
                                        "j",     "set",    "nop",   "pause", "endbr",    "xchg ",
                                        "call ", "ret",    "leave", "push ", "pop ",     "and ",
                                        "or ",   "bts ",   "cmov",  "cdqe",  "cmpxchg ", NULL};
    static const char *const counting[] = {"add ", "sub ", "xor ", "shl ", "shr ", "sar ", NULL};
    const char *text = instruction->text;
    text += strncmp(text, "lock ", strlen("lock ")) == 0 ? strlen("lock ") : 0;
    bool writes_memory = text[strcspn(text, "[,")] == '[';
    return starts_with_any(text, plain) || (starts_with_any(text, counting) && !writes_memory);
}
