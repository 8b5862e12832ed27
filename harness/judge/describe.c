#include "judge/describe.h"

#include "inspect/signals.h"

#include <inttypes.h>
#include <signal.h>

void ct_describe_name(ct_text *text, const char *name) {
    ct_text_add_printable(text, name, strlen(name));
}

void ct_describe_quoted(ct_text *text, const char *before, const char *name) {
    ct_text_add(text, "%s\"", before);
    ct_describe_name(text, name);
    ct_text_add(text, "\"");
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void ct_describe_place(ct_text *text, const ct_place *place) {
    const ct_location *where = &place->where;
    if (where->function && where->inlined) {
        ct_describe_name(text, where->inlined);
        ct_text_add(text, ", inlined in ");
    }
    if (where->function) {
        ct_describe_name(text, where->function);
        ct_text_add(text, " (");
    }
    if (where->file) {
        ct_describe_name(text, file_name(where->file));
        ct_text_add(text, ":%d", where->line);
    } else if (where->module) {
        ct_describe_name(text, file_name(where->module));
        ct_text_add(text, "+0x%" PRIxPTR, where->offset);
    } else {
        ct_text_add(text, "0x%" PRIxPTR, place->pc);
    }
    if (where->function)
        ct_text_add(text, ")");
}

void ct_describe_signal(ct_text *text, const ct_fault *fault) {
    ct_text_add(text, "%s %s", ct_signal_name(fault->signo).text,
                ct_code_name(fault->signo, fault->code).text);
    bool touched_memory = fault->signo == SIGSEGV || fault->signo == SIGBUS;
    if (touched_memory && !ct_is_sent(fault->code) && fault->code != SI_KERNEL)
        ct_text_add(text, " on address 0x%" PRIxPTR, fault->address);
}

void ct_describe_fault(ct_text *text, const ct_fault *fault) {
    ct_describe_signal(text, fault);
    const ct_place *place = ct_fault_place(fault);
    if (ct_fault_is_bad_jump(fault))
        ct_text_add(text, " by a jump there");
    else if (fault->instruction.length)
        ct_text_add(text, " at `%s`", fault->instruction.text);
    if (place->where.module) {
        ct_text_add(text, " in ");
        ct_describe_place(text, place);
    }
}

void ct_describe_resume(ct_text *text, const ct_fault *fault) {
    intptr_t distance = (intptr_t)(fault->resumed.at.pc - fault->at.pc);
    if (fault->outcome == CT_NEXT && (distance <= 0 || ct_fault_is_bad_jump(fault)))
        ct_text_add(text, "resumed on the next instruction");
    else if (distance == 0)
        ct_text_add(text, "resumed at the same instruction");
    else if (labs(distance) <= CT_NEARBY_BYTES &&
             !(fault->outcome == CT_REDIRECT && fault->story->is_provoked))
        ct_text_add(text, "resumed %ld byte%s %s", labs(distance), labs(distance) == 1 ? "" : "s",
                    distance > 0 ? "on" : "back");
    else {
        ct_text_add(text, fault->outcome == CT_REDIRECT ? "redirected to " : "resumed at ");
        ct_describe_place(text, &fault->resumed.at);
    }
}

void ct_describe_end(ct_text *text, const ct_observation *seen, ct_end end) {
    ct_name signal = ct_signal_name(end.value);
    switch (end.how) {
    case CT_END_UNKNOWN:
        ct_text_add(text, "ended in a way that was not seen");
        break;
    case CT_END_EXITED:
        ct_text_add(text, "exited with status %d", end.value);
        break;
    case CT_END_KILLED:
        ct_text_add(text, "was killed by %s", signal.text);
        break;
    case CT_END_RETURNED:
        ct_text_add(text, seen->sent_signal ? "survived the signal"
                          : seen->stubs     ? "survived the fault"
                                            : "returned from its body");
        break;
    case CT_END_ESCAPED:
        ct_text_add(text, "gave up: ");
        ct_describe_name(text, seen->remark);
        break;
    case CT_END_TIMEOUT:
        if (seen->is_deadlocked)
            ct_text_add(text, "deadlocked, waiting or spinning for ever (seen before "
                              "the timeout)");
        else
            ct_text_add(text, "timed out after %g s", end.value / 1000.0);
        break;
    case CT_END_FAULT_LOOP:
        ct_text_add(text, "was caught in a fault loop on %s", signal.text);
        break;
    case CT_END_RECURSION:
        ct_text_add(text, "was caught in runaway recursion on %s", signal.text);
        break;
    case CT_END_AT_FINDING:
        ct_text_add(text, "was ended at that fatal finding, before the rest of its report");
        break;
    case CT_END_FINISHED:
        ct_text_add(text, "was ended by the check, which had seen enough");
        break;
    }
}

void ct_describe_finding(ct_text *text, const ct_finding *finding) {
    ct_text_add(text, "%s reported ", ct_finding_tool_name(finding));
    ct_describe_name(text, finding->kind);
    if ((finding->tool & (CT_TOOL_UBSAN | CT_TOOL_OTHER)) || !finding->tool) {
        ct_text_add(text, " (");
        ct_describe_name(text, finding->headline);
        ct_text_add(text, ")");
    }
    if (finding->location[0]) {
        ct_text_add(text, " at ");
        ct_describe_name(text, finding->location);
    }
}

void ct_describe_call(ct_text *text, const ct_call *call) {
    ct_text_add(text, "called ");
    ct_describe_place(text, &call->at);
    if (call->caller.pc) {
        ct_text_add(text, " from ");
        ct_describe_place(text, &call->caller);
    }
}

static void describe_chained(ct_text *text, const ct_chained *chained) {
    ct_text_add(text, "the previous handler ran");
    if (chained->has_info) {
        ct_text_add(text, " with ");
        ct_describe_signal(text, &(ct_fault){.signo = chained->signo,
                                             .code = chained->code,
                                             .address = chained->address});
    }
}

static void describe_at(ct_text *text, const char *what, const ct_event *event) {
    ct_text_add(text, "%s ", what);
    ct_describe_place(text, &event->at);
}

void ct_describe_event(ct_text *text, const ct_observation *seen, const ct_event *event) {

    switch (event->kind) {
    case CT_EVENT_READY:
        ct_text_add(text, "ready");
        break;
    case CT_EVENT_CHANGE:
        ct_text_add(text, "crashtest ");
        ct_describe_name(text, event->text ? event->text : "");
        break;
    case CT_EVENT_FAULT:
        ct_describe_fault(text, event->fault);
        ct_text_add(text, "%s", event->fault->within ? ", inside the handler" : "");
        break;
    case CT_EVENT_IGNORED:
        ct_text_add(text, "the signal was ignored");
        break;
    case CT_EVENT_HANDLER:
        describe_at(text, "entered the handler", event);
        break;
    case CT_EVENT_CALL:
        ct_describe_call(text, event->call);
        break;
    case CT_EVENT_CHAINED:
        describe_chained(text, event->chained);
        break;
    case CT_EVENT_RESUMED:
        ct_describe_resume(text, event->fault);
        break;
    case CT_EVENT_LEFT:
        ct_text_add(text, "left the handler by a jump");
        break;
    case CT_EVENT_FINDING:
        if (event->finding < seen->findings.count)
            ct_describe_finding(text, &seen->findings.items[event->finding]);
        break;
    case CT_EVENT_EXITING:
        ct_text_add(text, "called exit with status %d", event->end.value);
        break;
    case CT_EVENT_STUCK:
        describe_at(text, event->signo ? "stuck inside the handler, in" : "stuck in", event);
        break;
    case CT_EVENT_END:
        ct_text_add(text, event->process == seen->child ? "the child " : "it ");
        ct_describe_end(text, seen, event->end);
        break;
    }
}

const char *ct_event_kind_name(ct_event_kind kind) {
    static const char *const names[] = {
        [CT_EVENT_READY] = "ready",       [CT_EVENT_FAULT] = "fault",
        [CT_EVENT_IGNORED] = "ignored",   [CT_EVENT_HANDLER] = "handler",
        [CT_EVENT_CALL] = "call",         [CT_EVENT_CHAINED] = "chained",
        [CT_EVENT_RESUMED] = "resumed",   [CT_EVENT_LEFT] = "left",
        [CT_EVENT_EXITING] = "exiting",   [CT_EVENT_STUCK] = "stuck",
        [CT_EVENT_END] = "end",           [CT_EVENT_CHANGE] = "change",
        [CT_EVENT_FINDING] = "sanitizer",
    };
    return names[kind];
}
