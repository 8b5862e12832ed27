/* interrupted-write: each write of the report to a pipe ends as if another signal had come while it
 * waited for room. The first try fails with EINTR, and one that is too long to be atomic then takes
 * only a part. The next write to that pipe must begin with what is still owed. */
#include "checks/signals/hostile.h"

#include "base/memory.h"
#include "inspect/task.h"
#include "observation/action.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/uio.h>

typedef struct {
    ino_t pipes[CT_REPORT_STREAMS];
    intptr_t result; /* of the call that is being skipped, or 0 */
    bool has_lost;
} interrupter;

/* Of the bytes that the call would write, those from `offset` on. Returns how many it has in all.
 */
static size_t read_excerpt(const ct_stop *stop, size_t offset, ct_excerpt *excerpt) {
    const uint64_t *arguments = stop->call.arguments;
    pid_t thread = stop->thread->id;
    bool is_vector = stop->call.number == SYS_writev;
    struct iovec piece = {(void *)arguments[1], arguments[2]};
    size_t total = 0;
    excerpt->size = 0;
    for (size_t i = 0; i < (is_vector ? MIN(arguments[2], IOV_MAX) : 1); i++) {
        if (is_vector &&
            !ct_memory_read(thread, arguments[1] + i * sizeof piece, &piece, sizeof piece))
            break;
        size_t skipped = MIN(piece.iov_len, offset - MIN(offset, total));
        excerpt->size += ct_memory_read(
            thread, (uintptr_t)piece.iov_base + skipped, excerpt->text + excerpt->size,
            MIN(piece.iov_len - skipped, sizeof excerpt->text - excerpt->size));
        total += piece.iov_len;
    }
    return total;
}

/* Returns NULL unless the call writes to stdout or stderr, or to a copy of one. */
static ct_excerpt *owed_to_stream(const ct_subscriber *self, const ct_stop *stop) {
    ino_t *pipes = ((interrupter *)self->state)->pipes;
    int descriptor = (int)stop->call.arguments[0];
    if (!ct_capture_carries(&stop->session->capture, stop->thread->id, descriptor))
        return NULL;
    ino_t pipe = ct_task_pipe(stop->thread->id, descriptor);
    pipes[0] = pipes[0] ?: pipe;
    return &((ct_hostile *)self->context)->runs.owed[pipe != pipes[0]];
}

static bool is_open_to_signals(pid_t thread) {
    uint64_t uncatchable = ct_signal_bit(SIGKILL) | ct_signal_bit(SIGSTOP);
    return ct_async_signal_mask() & ~uncatchable & ~ct_ptrace_mask(thread);
}

static void enter_write(const ct_subscriber *self, ct_stop *stop, ct_excerpt *owed) {
    interrupter *state = self->state;
    ct_comparison *runs = &((ct_hostile *)self->context)->runs;
    ct_excerpt start;
    size_t size = read_excerpt(stop, 0, &start);
    bool is_retry = owed->size > 0;
    state->has_lost = is_retry && memcmp(owed->text, start.text, MIN(owed->size, start.size)) != 0;
    if (state->has_lost || !start.size)
        return;
    runs->took_place = true;
    owed->size = 0;
    if (!is_open_to_signals(stop->thread->id) || (is_retry && size <= PIPE_BUF))
        return;
    runs->interruptions++;
    state->result = is_retry ? PIPE_BUF : -EINTR;
    read_excerpt(stop, is_retry ? PIPE_BUF : 0, owed);
    owed->was_partial = is_retry;
    ct_registers registers = stop->registers;
    ct_registers_skip_syscall(&registers);
    ct_stop_set_registers(stop, &registers);
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    const ct_scribe *scribe = &((const ct_hostile *)self->context)->scribe;
    interrupter *state = self->state;
    if (stop->thread->id != scribe->thread || state->has_lost)
        return;
    if (stop->kind == CT_STOP_SYSCALL_EXIT && state->result) {
        ct_registers registers = stop->registers;
        ct_registers_set_result(&registers, (uintptr_t)state->result);
        ct_stop_set_registers(stop, &registers);
        state->result = 0;
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY && scribe->is_write && !scribe->is_ending) {
        ct_excerpt *owed = owed_to_stream(self, stop);
        if (owed)
            enter_write(self, stop, owed);
    }
}

void ct_check_interrupted_write(ct_trial trial, ct_outcome *outcome) {
    ct_hostile hostile;
    if (!ct_hostile_begin(&hostile, trial, CT_CAUSE_INTERRUPTED_WRITE, outcome))
        return;
    hostile.calm.is_confirmed = true; /* no text is compared */
    if (hostile.runs.calm.uses_streams)
        ct_hostile_try(&hostile,
                       (ct_subscriber){.state_size = sizeof(interrupter), .on_stop = on_stop},
                       "with its writes interrupted by a signal", outcome);
    else
        ct_decide(&outcome->judgement, CT_PASSED, CT_USES_NO_STREAM);
}
