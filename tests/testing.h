/* cmocka, with the headers that it needs before it. */
#ifndef CT_TESTS_TESTING_H
#define CT_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
