#include "judge/explain.h"

#include "judge/describe.h"

#include <inttypes.h>

enum { FIRST_EVENTS = 14, LAST_EVENTS = 10, TAIL_LINES = 40, TAIL_BYTES = 4096 };

bool ct_explain_shows_event(const ct_observation *seen, size_t index) {
    if (index < FIRST_EVENTS || index + LAST_EVENTS >= seen->events.count)
        return true;
    /* Among a program's harmless faults, what we did to it must still show. */
    const ct_event *event = &seen->events.items[index];
    return seen->is_program && (event->kind == CT_EVENT_CHANGE || event[-1].kind == CT_EVENT_READY);
}

static void add_thread(ct_text *text, const ct_observation *seen, const ct_event *event) {
    if (event->thread != seen->child)
        ct_text_add(text, "[%s %d] ", event->thread == event->process ? "process" : "thread",
                    event->thread);
}

static void add_timeline(ct_text *text, const ct_observation *seen) {
    uint32_t shown = 0;
    for (size_t i = 0; i < seen->events.count; i++) {
        const ct_event *event = &seen->events.items[i];
        if (!ct_explain_shows_event(seen, i))
            continue;
        if (shown == 0)
            ct_text_add(text, "timeline:\n");
        if (event->serial > shown + 1)
            ct_text_add(text, "  ... %u more events\n", event->serial - shown - 1);
        shown = event->serial;
        ct_text_add(text, "  ");
        add_thread(text, seen, event);
        ct_describe_event(text, seen, event);
        ct_text_add(text, "\n");
    }
}

static size_t run_length(const ct_backtrace *backtrace, size_t start) {
    size_t end = start + 1;
    while (end < backtrace->count && backtrace->frames[end].pc == backtrace->frames[start].pc)
        end++;
    return end - start;
}

static void add_backtrace(ct_text *text, const ct_observation *seen, const ct_backtrace *trace) {
    const ct_event *event = ct_event_by_serial(seen, trace->event);
    if (event)
        add_thread(text, seen, event);
    ct_text_add(text, "backtrace");
    if (event && event->kind == CT_EVENT_FAULT) {
        ct_text_add(text, " at ");
        ct_describe_signal(text, event);
    }
    ct_text_add(text, ":\n");
    for (size_t i = 0, repeats; i < trace->count; i += repeats) {
        repeats = run_length(trace, i);
        ct_text_add(text, "  #%-2zu ", i);
        if (trace->is_signal_frame[i])
            ct_text_add(text, "<signal handler called>");
        else
            ct_describe_place(text, &trace->frames[i]);
        if (repeats > 1)
            ct_text_add(text, ", %zu times", repeats);
        ct_text_add(text, "\n");
    }
    if (trace->count == CT_BACKTRACE_DEPTH)
        ct_text_add(text, "  ... deeper frames not shown\n");
}

static size_t tail_start(const ct_text *output) {
    size_t lines = 0;
    size_t start = output->size;
    for (; start > 0 && output->size - start < TAIL_BYTES; start--)
        if (start < output->size && output->data[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
    return start;
}

static void add_output(ct_text *text, const char *name, const ct_output *output) {
    if (output->text.size == 0)
        return;
    size_t start = tail_start(&output->text);
    ct_text_add(text, "%s%s", start ? "end of " : "", name);
    if (output->dropped)
        ct_text_add(text, " (%" PRIu64 " bytes were cut from its middle)", output->dropped);
    ct_text_add(text, ":\n");
    ct_text_add_indented(text, "  ", output->text.data + start, output->text.size - start);
}

void ct_explain(ct_text *text, const ct_observation *seen) {
    add_timeline(text, seen);
    CT_EACH (backtrace, &seen->backtraces)
        add_backtrace(text, seen, backtrace);
    add_output(text, "stdout", &seen->out);
    add_output(text, "stderr", &seen->err);
}
