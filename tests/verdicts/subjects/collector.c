/* A collector's write barrier: one thread takes harmless faults while another ends the process. */
#include "verdicts/subjects/steps.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char *guarded_page;
static part *ending;

/* How many harmless faults come while the fatal one is handled: more than a timeline holds. */
static int burst = 800;

static atomic_int harmless_faults;
static atomic_bool should_park, is_parked, should_stop, has_stopped;

static void await_harmless_faults(int count) {
    for (int goal = harmless_faults + count; harmless_faults < goal && !is_parked;)
        usleep(1000);
}

static ON_FAULT(collect) {
    if (info->si_addr != guarded_page) {
        await_harmless_faults(burst);
        ending(DELIVERY);
        return;
    }
    mprotect(guarded_page, 1, PROT_READ | PROT_WRITE);
    harmless_faults++;
    while (should_park) {
        is_parked = true;
        pause();
    }
}

#define COLLECTS(name, otherwise)                                                                  \
    STEP(name) {                                                                                   \
        guarded_page = map_page(PROT_NONE);                                                        \
        ending = otherwise;                                                                        \
        install(collect, 0);                                                                       \
    }

static void end_by_exit(const delivery *signal) {
    _exit(REPORTED);
}
COLLECTS(collects_or_exits, end_by_exit)

static void end_by_abort(const delivery *signal) {
    abort();
}
COLLECTS(collects_or_aborts, end_by_abort)

/* With the default action back, a harmless fault would kill too. */
static void end_by_reset(const delivery *signal) {
    for (should_stop = true; !has_stopped;)
        sched_yield();
    set_action(signal->signo, SIG_DFL);
}
COLLECTS(collects_or_resets, end_by_reset)

static void end_by_raise(const delivery *signal) {
    end_by_reset(signal);
    (void)raise(signal->signo);
}
COLLECTS(collects_or_raises, end_by_raise)

FRAME static void touch_guarded_page(void) {
    *(volatile char *)guarded_page = 1;
}

static void *mutate(void *unused) {
    while (!should_stop) {
        mprotect(guarded_page, 1, PROT_NONE);
        touch_guarded_page();
    }
    has_stopped = true;
    return NULL;
}

static void start_mutator(void) {
    pthread_t mutator;
    if (pthread_create(&mutator, NULL, mutate, NULL) != 0 || pthread_detach(mutator) != 0)
        abort();
    await_harmless_faults(200);
}

STEP(crash_beside_a_mutator) {
    start_mutator();
    write_elsewhere();
}

STEP(crash_beside_a_busy_mutator) {
    burst = BY_PROCESSOR(20000, 2000); /* the emulator would take minutes */
    crash_beside_a_mutator();
}

static void park_mutator_in_its_handler(void) {
    start_mutator();
    for (should_park = true; !is_parked;)
        sched_yield();
}

STEP(exit_during_a_collection) {
    park_mutator_in_its_handler();
    _exit(3);
}

STEP(abort_during_a_collection) {
    park_mutator_in_its_handler();
    abort();
}

STEP(crash_during_a_collection) {
    park_mutator_in_its_handler();
    write_elsewhere();
}
