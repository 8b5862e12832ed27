/* After a fork, the parent and the child each pay a page fault for every page that they write. */
#ifndef CT_BASE_PAGES_H
#define CT_BASE_PAGES_H

/* Keeps a variable on the same page as the others that every run writes. */
#define CT_WRITTEN_IN_EACH_RUN __attribute__((section(".data.ct_each_run")))

#endif
