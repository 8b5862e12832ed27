#include "inspect/syscalls.h"

#include "base/array.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/syscall.h>

/* The names are arrays, since pointers would cost each process a relocation. */
static const struct {
    char name[30];
    short number;
} calls[] = {
#define CALL(name) {#name, __NR_##name},
#include <syscall_names.inc>
};

ct_name ct_syscall_name(long number) {
    ct_name name;
    (void)snprintf(name.text, sizeof name.text, "system call %d", (int)number);
    for (size_t i = 0; i < CT_COUNT(calls); i++)
        if (calls[i].number == number)
            memcpy(name.text, calls[i].name, sizeof calls[i].name);
    return name;
}

ct_name ct_errno_name(int error) {
    ct_name name;
    if (strerrorname_np(error))
        (void)snprintf(name.text, sizeof name.text, "%s", strerrorname_np(error));
    else
        (void)snprintf(name.text, sizeof name.text, "error %d", error);
    return name;
}

static long parse_number(const char *text, size_t size) {
    return size > 0 && size <= 3 && strspn(text, "0123456789") == size ? strtol(text, NULL, 10)
                                                                       : -1;
}

long ct_syscall_parse(const char *text, size_t size) {
    size_t prefix = size > 4 && strncasecmp(text, "SYS_", 4) == 0 ? 4 : 0;
    for (size_t i = 0; i < CT_COUNT(calls); i++)
        if (strlen(calls[i].name) == size - prefix &&
            strncasecmp(calls[i].name, text + prefix, size - prefix) == 0)
            return calls[i].number;
    return parse_number(text, size);
}

int ct_errno_parse(const char *text) {
    long number = parse_number(text, strlen(text));
    for (int error = 1; error <= CT_HIGHEST_ERRNO; error++)
        if (error == number || strcasecmp(ct_errno_name(error).text, text) == 0)
            return error;
    if (strcasecmp(text, "EWOULDBLOCK") == 0)
        return EWOULDBLOCK;
    return strcasecmp(text, "ENOTSUP") == 0 ? ENOTSUP : 0;
}
