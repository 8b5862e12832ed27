#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static bool make_room(ct_text *text, size_t extra) {
    size_t needed = text->size + extra + 1;
    if (text->failed || needed <= text->capacity)
        return !text->failed;
    size_t capacity = needed < 128 ? 128 : needed + needed / 2;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void ct_text_append(ct_text *text, const void *bytes, size_t size) {
    if (size == 0 || !make_room(text, size))
        return;
    memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void ct_text_vadd(ct_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    if (size > 0 && make_room(text, (size_t)size)) {
        (void)vsnprintf(text->data + text->size, (size_t)size + 1, format, again);
        text->size += (size_t)size;
    }
    va_end(again);
}

void ct_text_add(ct_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(text, format, arguments);
    va_end(arguments);
}

bool ct_refuse(ct_text *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(why, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_plain(char byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
}

/* The length of the printable character at `bytes` in the current locale, or 0. */
static size_t printable_length(const char *bytes, size_t size) {
    wchar_t character = 0;
    mbstate_t state = {0};
    size_t length = mbrtowc(&character, bytes, size, &state);
    return length <= size && iswprint((wint_t)character) ? length : 0;
}

void ct_text_add_printable(ct_text *text, const char *bytes, size_t size) {
    size_t at = 0;
    while (at < size && is_plain(bytes[at]))
        at++;
    ct_text_append(text, bytes, at);
    if (at == size)
        return;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t callers = uselocale(utf8);
    while (at < size) {
        size_t length = is_plain(bytes[at]) ? 1 : printable_length(bytes + at, size - at);
        if (length)
            ct_text_append(text, bytes + at, length);
        else
            ct_text_add(text, "\\x%02x", (unsigned char)bytes[at]);
        at += length ? length : 1;
    }
    uselocale(callers);
    if (utf8)
        freelocale(utf8);
}

void ct_text_add_indented(ct_text *text, const char *indent, const char *lines, size_t size) {
    for (size_t at = 0; at < size;) {
        const char *end = memchr(lines + at, '\n', size - at);
        size_t length = end ? (size_t)(end - lines) - at : size - at;
        ct_text_add(text, "%s", length ? indent : "");
        ct_text_add_printable(text, lines + at, length);
        ct_text_add(text, "\n");
        at += length + 1;
    }
}

int ct_text_add_file(ct_text *text, const char *path) {
    return ct_text_add_file_within(text, path, SIZE_MAX);
}

int ct_text_add_file_within(ct_text *text, const char *path, size_t limit) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    char block[4096];
    ssize_t size = 0;
    while (!text->failed && text->size <= limit &&
           (size = TEMP_FAILURE_RETRY(read(file, block, sizeof block))) > 0)
        ct_text_append(text, block, (size_t)size);
    int error = size < 0 ? errno : 0;
    close(file);
    if (text->size > limit)
        return EFBIG;
    return text->failed ? ENOMEM : error;
}

const char *ct_text_string(const ct_text *text) {
    return text->data ? text->data : "";
}

void ct_text_truncate(ct_text *text, size_t size) {
    if (size < text->size) {
        text->size = size;
        text->data[size] = '\0';
    }
}

void ct_text_free(ct_text *text) {
    free(text->data);
    *text = (ct_text){0};
}
