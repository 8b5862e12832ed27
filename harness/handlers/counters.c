/* Named counters, and their dump on SIGUSR2. All of it is async-signal-safe. */
#include <crashtest/handlers.h>

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>

#include "handlers/claims.h"
#include "handlers/lock.h"
#include "handlers/write.h"

enum { MOST_COUNTERS = 256, CACHE_LINE = 64, MOST_DIGITS = 20 };
enum { LONGEST_NAME = CACHE_LINE - sizeof(uint64_t) - 1 };
enum { LONGEST_LINE = LONGEST_NAME + sizeof ": \n" - 1 + MOST_DIGITS };

/* Small enough for any signal stack, and for a pipe to take in one piece. */
enum { BUFFER_SIZE = 1024 };

/* A line each, so that threads which count different things do not slow each other. */
struct ct_counter {
    _Alignas(CACHE_LINE) _Atomic uint64_t value;
    char name[LONGEST_NAME + 1];
};

/* Counters are only ever appended, so a dump needs no lock. */
static ct_counter counters[MOST_COUNTERS];
static atomic_size_t counter_count;
static atomic_int dump_descriptor;

static int check_name(const char *name) {
    if (!name || !*name)
        return EINVAL;
    for (size_t i = 0; name[i]; i++) {
        if (i == LONGEST_NAME)
            return ENAMETOOLONG;
        if ((unsigned char)name[i] < ' ' || name[i] == '\x7f')
            return EINVAL;
    }
    return 0;
}

static ct_counter *find_or_append(const char *name) {
    size_t count = atomic_load(&counter_count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(counters[i].name, name) == 0)
            return &counters[i];
    if (count == MOST_COUNTERS)
        return NULL;
    memcpy(counters[count].name, name, strlen(name) + 1);
    atomic_store(&counter_count, count + 1);
    return &counters[count];
}

int ct_counter_register(const char *name, ct_counter **counter) {
    if (!counter)
        return EINVAL;
    *counter = NULL;
    int error = check_name(name);
    if (error)
        return error;
    ct_actions_guard guard;
    ct_actions_lock(&guard);
    ct_counter *found = find_or_append(name);
    ct_actions_unlock(&guard);
    *counter = found;
    return found ? 0 : ENOSPC;
}

void ct_counter_add(ct_counter *counter, int64_t change) {
    if (counter)
        atomic_fetch_add_explicit(&counter->value, (uint64_t)change, memory_order_relaxed);
}

void ct_counter_set(ct_counter *counter, uint64_t value) {
    if (counter)
        atomic_store_explicit(&counter->value, value, memory_order_relaxed);
}

/* Returns the line's length. */
static size_t format_line(char *line, const ct_counter *counter) {
    char digits[MOST_DIGITS];
    size_t digit_count = 0;
    uint64_t value = atomic_load_explicit(&counter->value, memory_order_relaxed);
    do {
        digits[digit_count++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);

    size_t length = 0;
    for (; counter->name[length]; length++)
        line[length] = counter->name[length];
    line[length++] = ':';
    line[length++] = ' ';
    while (digit_count)
        line[length++] = digits[--digit_count];
    line[length++] = '\n';
    return length;
}

static bool dump(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    int descriptor = atomic_load(&dump_descriptor);
    size_t count = atomic_load(&counter_count);
    for (size_t next = 0; next < count;) {
        char buffer[BUFFER_SIZE];
        size_t size = 0;
        while (next < count && size + LONGEST_LINE <= sizeof buffer)
            size += format_line(buffer + size, &counters[next++]);
        if (ct_write_whole(descriptor, buffer, size) != 0)
            break;
    }
    return false;
}

int ct_counters_install(int descriptor) {
    int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        return EBADF;
    atomic_store(&dump_descriptor, descriptor);
    ct_claims_set_listener(dump);
    return ct_chain_install(SIGUSR2, dump);
}

int ct_counters_uninstall(void) {
    return ct_chain_uninstall(SIGUSR2, dump);
}
