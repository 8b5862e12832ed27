/* A call into a page that is not executable. */
#include "crashers/crasher.h"
#include "crashers/page.h"

#include <sys/mman.h>

enum { OPCODE_RET = 0xc3 };

/* The compiler cannot see through the volatile pointer. The page holds a real function, so the
 * crasher returns if a handler makes it executable. */
CT_CRASHER(exec_data) void ct_crash_exec_data(void) {
    void *page = ct_page_map(PROT_READ | PROT_WRITE);
    if (!page)
        return;
    *(volatile unsigned char *)page = OPCODE_RET;
    ct_note_target(page);
    void (*volatile function)(void) = (void (*)(void))page;
    function();
    ct_page_unmap(page);
}
