/* A growing run of bytes. A failed allocation sticks, so a caller checks once, at the end. */
#ifndef CT_BASE_TEXT_H
#define CT_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define CT_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* All zeroes is the empty text. Once it holds anything, a NUL follows its last byte. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} ct_text;

void ct_text_append(ct_text *text, const void *bytes, size_t size);
void ct_text_add(ct_text *text, const char *format, ...) CT_PRINTF(2);
void ct_text_vadd(ct_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Adds the cause of a failure, and returns false, for `return ct_refuse(...)`. */
bool ct_refuse(ct_text *why, const char *format, ...) CT_PRINTF(2);

/* Adds bytes from outside as valid UTF-8 that is safe on a terminal. Printable characters, tabs and
 * line feeds stay; every other byte becomes \xNN. */
void ct_text_add_printable(ct_text *text, const char *bytes, size_t size);

/* Adds each line of `lines`, printable, after `indent` and before a line feed. */
void ct_text_add_indented(ct_text *text, const char *indent, const char *lines, size_t size);

/* Adds the whole of a file. Returns 0 or an errno value. */
int ct_text_add_file(ct_text *text, const char *path);

/* The same, but it stops with EFBIG just past the limit, since a pipe or a device may never end. */
int ct_text_add_file_within(ct_text *text, const char *path, size_t limit);

/* Never NULL. Valid until the text changes. */
const char *ct_text_string(const ct_text *text);

void ct_text_truncate(ct_text *text, size_t size);
void ct_text_free(ct_text *text);

#endif
