/* The divide that faulted, as Zydis sees it. */
#ifndef CT_TESTS_SUBJECTS_X86_64_DIVIDE_H
#define CT_TESTS_SUBJECTS_X86_64_DIVIDE_H

#include "subjects/parts.h"

#include <Zydis/Zydis.h>

/* Its length is 0 if there is no instruction at the PC. */
ZydisDecodedInstruction instruction_of(const delivery *signal);

#endif
