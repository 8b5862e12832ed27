/* Subjects that are right until two threads fault at once. */
#include "subjects/parts.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static void step_by_shared_length(const delivery *signal) {
    static volatile unsigned long length;
    unsigned long pc = pc_of(signal);
    length = length_at_pc(signal);
    set_pc(signal, pc + length);
}
SUBJECT(shares_the_length, .step = step_by_shared_length)

static void step_by_shared_pc(const delivery *signal) {
    static volatile unsigned long pc;
    pc = pc_of(signal);
    unsigned long length = length_at_pc(signal);
    set_pc(signal, pc + length);
}
SUBJECT(shares_the_pc, .step = step_by_shared_pc)

/* As a reporter does, which is right only because it never lets the process live. */
static void step_or_park(const delivery *signal) {
    static atomic_bool is_busy;
    if (atomic_exchange(&is_busy, true))
        hang(signal);
    right_step(signal);
    is_busy = false;
}
SUBJECT(parks_and_recovers, .step = step_or_park)

static void step_and_keep_spin_lock(const delivery *signal) {
    static atomic_int owner;
    for (int nobody = 0, self = gettid();
         owner != self && !atomic_compare_exchange_strong(&owner, &nobody, self);)
        nobody = 0;
    right_step(signal);
}
SUBJECT(keeps_a_spin_lock, .step = step_and_keep_spin_lock)

static void step_and_keep_mutex(const delivery *signal) {
    static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&mutex);
    right_step(signal);
}
SUBJECT(keeps_a_mutex, .step = step_and_keep_mutex)

static void die_when_alone(const delivery *signal) {
    static atomic_int inside;
    inside++;
    while (inside > 1) {
    }
    right_die(signal);
}
SUBJECT(waits_for_the_other, .die = die_when_alone)
