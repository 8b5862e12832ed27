/* A child's memory. */
#ifndef CT_BASE_MEMORY_H
#define CT_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Stops at the first byte that cannot be read. Returns how many it read. */
size_t ct_memory_read(pid_t thread, uintptr_t address, void *buffer, size_t size);

/* Returns 0 if the word cannot be read. */
uintptr_t ct_memory_word(pid_t thread, uintptr_t address);

/* Writes even to code. Unlike ptrace, it needs no stopped thread. */
bool ct_memory_patch(pid_t thread, uintptr_t address, const void *bytes, size_t size);

/* For where a seccomp filter would kill the caller of process_vm_readv. */
void ct_memory_use_only_proc(void);

#endif
