/* A crash reporter that is right in a hostile process, and others that each lack one of its cares.
 */
#include "subjects/parts.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static enum {
    NONE,
    SPINS_WHILE_WAITING, /* nor is this a flaw, or the next four */
    SIGNS_AT_RANDOM,
    SETS_A_WATCHDOG,
    BLOCKS_SIGNALS,
    SAYS_MUCH,
    LETS_OTHERS_IN,
    RESETS_TOO_EARLY,
    EXITS_IF_BUSY,
    WAITS_FOR_ITSELF,
    STARTS_OVER,
    TRUSTS_FRAME_POINTER,
    TRUSTS_STACK_POINTER,
    TRUSTS_RETURN_ADDRESS,
    GIVES_UP_ON_A_FAULT,
    TAKES_SIGPIPE,
    BLOCKS_ON_STDERR,
    BLOCKS_WITH_AN_IDLE_TIMER,
    DROPS_ON_EINTR,
    DROPS_ITS_LAST_LINE,
    TRUSTS_THE_COUNT,
    NEEDS_ITS_THREAD,
    REMEMBERS_ITS_PID,
    CHAINS_WHILE_BUSY,
} flaw;

static atomic_int reporter;
static pid_t installer;
static int log_file;
static sem_t asked, answered;

static bool tries_again(const char *line) {
    return errno == EINTR && flaw != DROPS_ON_EINTR && flaw != BLOCKS_SIGNALS &&
           !(flaw == DROPS_ITS_LAST_LINE && *line == 'e');
}

static void say(const char *line) {
    bool may_block =
        flaw == BLOCKS_ON_STDERR || flaw == BLOCKS_WITH_AN_IDLE_TIMER || flaw == SETS_A_WATCHDOG;
    while (may_block || poll(&(struct pollfd){log_file, POLLOUT, 0}, 1, 0)) {
        size_t size = strlen(line);
        ssize_t done = writev(log_file, (struct iovec[]){{(char *)line, size}, {"\n", 1}}, 2);
        if (done < 0 ? !tries_again(line) : (size_t)done > size || flaw == TRUSTS_THE_COUNT)
            return;
        line += done < 0 ? 0 : done;
    }
}

static void say_much(void) {
    static char text[2 * PIPE_BUF + 100];
    for (size_t i = 0; i < sizeof text - 1; i++)
        text[i] = (char)('A' + i / PIPE_BUF);
    say(text);
}

static uintptr_t read_word(uintptr_t address, bool is_trusted) {
    uintptr_t word = 0;
    if (is_trusted)
        return *(volatile uintptr_t *)address;
    process_vm_readv(getpid(), &(struct iovec){&word, sizeof word}, 1,
                     &(struct iovec){(void *)address, sizeof word}, 1, 0);
    return word;
}

/* In a calm run, the frame pointer may hold anything. */
static void walk(const delivery *signal) {
    const uintptr_t far = (uintptr_t)1 << 62;
    bool trusts_sp = flaw == TRUSTS_STACK_POINTER || flaw == GIVES_UP_ON_A_FAULT;
    uintptr_t top = read_word(sp_of(signal), trusts_sp);
    uintptr_t frame = frame_pointer_of(signal);
    uintptr_t caller = leaf_return_address(signal, top);
    read_word(frame, flaw == TRUSTS_FRAME_POINTER && frame >> 62 == far >> 62);
    read_word(caller, flaw == TRUSTS_RETURN_ADDRESS && caller >> 62 == far >> 62);
    say(top ? "1 frame" : "no frames");
}

static void report(const delivery *signal) {
    char name[] = "saved as ........";
    say("crash report");
    walk(signal);
    if (flaw == SAYS_MUCH || flaw == TRUSTS_THE_COUNT)
        say_much();
    if (flaw == NEEDS_ITS_THREAD && sem_post(&asked) == 0)
        sem_wait(&answered);
    if (flaw == RESETS_TOO_EARLY)
        set_action(signal->signo, SIG_DFL);
    say("end of report");
    for (unsigned i = 0, id = (unsigned)getpid(); i < 8; i++, id /= 8)
        name[strlen("saved as ") + i] = (char)('k' + id % 8);
    if (flaw == SIGNS_AT_RANDOM)
        say(name);
}

/* Returns false if this thread is reporting already. */
static bool take_turn(void) {
    int self = gettid();
    for (int other = 0; !atomic_compare_exchange_strong(&reporter, &other, self); other = 0) {
        if (other == self && flaw != WAITS_FOR_ITSELF)
            return flaw == STARTS_OVER;
        if (flaw == EXITS_IF_BUSY)
            _exit(1);
        if (flaw == LETS_OTHERS_IN)
            break;
        if (flaw == WAITS_FOR_ITSELF)
            pause();
        else if (flaw != SPINS_WHILE_WAITING)
            poll(NULL, 0, 1);
    }
    return true;
}

static void report_and_forward(const delivery *signal) {
    if (flaw != TAKES_SIGPIPE)
        set_action(SIGPIPE, SIG_IGN);
    if (flaw == SETS_A_WATCHDOG)
        ualarm(200 * 1000, 0);
    if (!take_turn()) {
        right_die(signal);
        return;
    }
    report(signal);
    if (flaw == REMEMBERS_ITS_PID && getpid() != installer)
        kill(installer, SIGKILL);
    if (flaw != CHAINS_WHILE_BUSY)
        reporter = 0;
    right_forward(signal);
    reporter = 0;
}

static void *answer(void *unused) {
    while (sem_wait(&asked) == 0)
        sem_post(&answered);
    return unused;
}

static void install_with(int wanted) {
    pthread_t thread;
    flaw = (__typeof__(flaw))wanted;
    installer = getpid();
    log_file = dup(STDERR_FILENO);
    if (flaw == NEEDS_ITS_THREAD && sem_init(&asked, 0, 0) == 0 && sem_init(&answered, 0, 0) == 0)
        pthread_create(&thread, NULL, answer, NULL);
    if (flaw == BLOCKS_WITH_AN_IDLE_TIMER)
        timer_create(CLOCK_MONOTONIC, NULL, &(timer_t){0});
    bool reenters = flaw == STARTS_OVER || flaw == GIVES_UP_ON_A_FAULT;
    install_parts((parts){.forward = report_and_forward,
                          .flip_flags = reenters ? SA_NODEFER : 0,
                          .blocks_all = flaw == BLOCKS_SIGNALS});
}

#define REPORTER(name, wanted)                                                                     \
    EXPORT void name(void) {                                                                       \
        install_with(wanted);                                                                      \
    }

REPORTER(right, NONE)
REPORTER(spins_while_waiting, SPINS_WHILE_WAITING)
REPORTER(signs_at_random, SIGNS_AT_RANDOM)
REPORTER(sets_a_watchdog, SETS_A_WATCHDOG)
REPORTER(blocks_signals, BLOCKS_SIGNALS)
REPORTER(says_much, SAYS_MUCH)
REPORTER(lets_others_in, LETS_OTHERS_IN)
REPORTER(resets_too_early, RESETS_TOO_EARLY)
REPORTER(exits_if_busy, EXITS_IF_BUSY)
REPORTER(waits_for_itself, WAITS_FOR_ITSELF)
REPORTER(starts_over, STARTS_OVER)
REPORTER(trusts_frame_pointer, TRUSTS_FRAME_POINTER)
REPORTER(trusts_stack_pointer, TRUSTS_STACK_POINTER)
REPORTER(trusts_return_address, TRUSTS_RETURN_ADDRESS)
REPORTER(gives_up_on_a_fault, GIVES_UP_ON_A_FAULT)
REPORTER(takes_sigpipe, TAKES_SIGPIPE)
REPORTER(blocks_on_stderr, BLOCKS_ON_STDERR)
REPORTER(blocks_with_an_idle_timer, BLOCKS_WITH_AN_IDLE_TIMER)
REPORTER(drops_on_eintr, DROPS_ON_EINTR)
REPORTER(drops_its_last_line, DROPS_ITS_LAST_LINE)
REPORTER(trusts_the_count, TRUSTS_THE_COUNT)
REPORTER(needs_its_thread, NEEDS_ITS_THREAD)
REPORTER(remembers_its_pid, REMEMBERS_ITS_PID)
REPORTER(chains_while_busy, CHAINS_WHILE_BUSY)

static void die_under_lock(const delivery *signal) {
    static atomic_int owner;
    if (atomic_exchange(&owner, signal->signo) && signal->signo == SIGABRT)
        hang(signal);
    right_forward(signal);
}
SUBJECT(cannot_take_an_abort, .forward = die_under_lock)
