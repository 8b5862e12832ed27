/* A call into a page that is not executable. */
#include "crashers/catalogue.h"
#include "crashers/crasher.h"
#include "crashers/page.h"

#include <string.h>
#include <sys/mman.h>

/* The compiler cannot see through the volatile pointer. The page holds a real function, so the
 * crasher returns if a handler makes it executable. */
CT_CRASHER(exec_data) void ct_crash_exec_data(void) {
    void *page = ct_page_map(PROT_READ | PROT_WRITE);
    if (!page)
        return;
    memcpy(page, ct_stubs_end, (size_t)(ct_stubs_after_return - ct_stubs_end));
    ct_note_target(page);
    void (*volatile function)(void) = (void (*)(void))page;
    function();
    ct_page_unmap(page);
}
