#include "judge/explain.h"

#include "judge/describe.h"
#include "observation/timeline.h"

#include <inttypes.h>

enum { TAIL_LINES = 40, TAIL_BYTES = 4096 };

static void add_thread(ct_text *text, const ct_observation *seen, const ct_event *event) {
    if (event->thread != seen->child)
        ct_text_add(text, "[%s %d] ", event->thread == event->process ? "process" : "thread",
                    event->thread);
}

static void add_timeline(ct_text *text, const ct_observation *seen, const ct_timeline *timeline) {
    uint32_t shown = 0;
    CT_EACH (event, timeline) {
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

static void add_backtrace(ct_text *text, const ct_observation *seen, const ct_timeline *timeline,
                          const ct_backtrace *trace) {
    const ct_event *event = NULL;
    CT_EACH (each, timeline)
        event = each->serial == trace->event ? each : event;
    if (event)
        add_thread(text, seen, event);
    ct_text_add(text, "backtrace");
    if (event && event->kind == CT_EVENT_FAULT) {
        ct_text_add(text, " at ");
        ct_describe_signal(text, event->fault);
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
    ct_timeline timeline = ct_timeline_of(seen);
    add_timeline(text, seen, &timeline);
    CT_EACH (backtrace, &seen->backtraces)
        add_backtrace(text, seen, &timeline, backtrace);
    free(timeline.items);
    add_output(text, "stdout", &seen->out);
    add_output(text, "stderr", &seen->err);
}
