/* Single pages for crashers to fault on. */
#ifndef CT_CRASHERS_PAGE_H
#define CT_CRASHERS_PAGE_H

#include <stddef.h>

size_t ct_page_size(void);

/* Maps one anonymous page. On failure it notes the obstacle and returns NULL. */
void *ct_page_map(int protection);

void ct_page_unmap(void *page);

#endif
