#include "judge/explain.h"

#include "judge/describe.h"
#include "observation/timeline.h"

#include <inttypes.h>

enum { TAIL_LINES = 40, BRIEF_LINES = 4, BYTES_A_LINE = 100 };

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

/* Where the last so many lines before `end` begin. */
static size_t tail_start(const ct_text *output, size_t end, size_t most) {
    size_t lines = 0;
    size_t start = end;
    for (; start > 0 && end - start < most * BYTES_A_LINE; start--)
        if (start < end && output->data[start - 1] == '\n' && ++lines == most)
            break;
    return start;
}

/* Without a name, the lines stand as GoogleTest has them. Returns where they begin. */
static size_t add_tail(ct_text *text, const char *name, const ct_output *output, size_t end,
                       size_t lines) {
    if (end == 0)
        return 0;
    size_t start = tail_start(&output->text, end, lines);
    if (name) {
        ct_text_add(text, "%s%s", start ? "end of " : "", name);
        if (output->dropped)
            ct_text_add(text, " (%" PRIu64 " bytes were cut from its middle)", output->dropped);
        ct_text_add(text, ":\n");
    }
    ct_text_add_indented(text, name ? "  " : "[  DEATH   ] ", output->text.data + start,
                         end - start);
    return start;
}

static void add_all_but_stderr(ct_text *text, const ct_observation *seen) {
    ct_timeline timeline = ct_timeline_of(seen);
    add_timeline(text, seen, &timeline);
    CT_EACH (backtrace, &seen->backtraces)
        add_backtrace(text, seen, &timeline, backtrace);
    free(timeline.items);
    add_tail(text, "stdout", &seen->out, seen->out.text.size, TAIL_LINES);
}

void ct_explain(ct_text *text, const ct_observation *seen) {
    add_all_but_stderr(text, seen);
    add_tail(text, "stderr", &seen->err, seen->err.text.size, TAIL_LINES);
}

/* After its summary, ASan only draws its shadow memory. */
static size_t end_of_stderr(const ct_observation *seen) {
    const ct_text *err = &seen->err.text;
    const char *map =
        seen->findings.count && err->size ? strstr(err->data, "Shadow bytes around") : NULL;
    return map ? (size_t)(map - err->data) : err->size;
}

static bool is_runtimes(const ct_place *place) {
    const char *module = place->where.module ? place->where.module : "";
    const char *function = place->where.function ? place->where.function : "";
    return strncmp(function, "__", 2) == 0 || strstr(module, "/libc.so") ||
           strstr(module, "san.so") || strstr(module, "/libstdc++");
}

/* On one line, from the first frame of the subject's own. */
static void add_innermost_frames(ct_text *text, const ct_backtrace *trace) {
    size_t first = 0;
    while (first + 1 < trace->count && is_runtimes(&trace->frames[first]))
        first++;
    size_t start = text->size;
    ct_text_add(text, "backtrace: ");
    for (size_t i = first; i < trace->count && text->size - start < BYTES_A_LINE;
         i += run_length(trace, i)) {
        ct_text_add(text, "%s", i > first ? " <- " : "");
        size_t before = text->size;
        ct_describe_place(text, &trace->frames[i]);
        /* A template's name can fill a screen. */
        if (i > first && text->size - before > BYTES_A_LINE) {
            ct_text_truncate(text, before);
            ct_text_add(text, "...");
            break;
        }
    }
    ct_text_add(text, "\n");
}

void ct_explain_death_test(ct_text *text, const ct_observation *seen, unsigned style) {
    bool is_gtest = style & CT_EXPLAIN_AS_GTEST;
    size_t shown =
        add_tail(text, is_gtest ? NULL : "stderr", &seen->err, end_of_stderr(seen),
                 is_gtest && (style & CT_EXPLAIN_FULLY) ? SIZE_MAX / BYTES_A_LINE : BRIEF_LINES);
    if (style & CT_EXPLAIN_FULLY) {
        add_all_but_stderr(text, seen);
        add_tail(text, "the stderr before that", &seen->err, shown, TAIL_LINES);
    } else {
        if (!is_gtest && (seen->err.text.size == 0 || (style & CT_EXPLAIN_STDOUT)))
            add_tail(text, "stdout", &seen->out, seen->out.text.size, BRIEF_LINES / 2);
        if (is_gtest && ct_fatal_fault(seen)) {
            ct_text_add(text, "fault: ");
            ct_describe_fault(text, ct_fatal_fault(seen));
            ct_text_add(text, "\n");
        }
        if (seen->backtraces.count)
            add_innermost_frames(
                text,
                &seen->backtraces
                     .items[seen->end.how == CT_END_TIMEOUT ? 0 : seen->backtraces.count - 1]);
    }
    ct_text_add(text, "to debug: in gdb, stop at this assertion and `set follow-fork-mode child`%s",
                style & CT_EXPLAIN_FULLY ? "" : "; CRASHTEST_VERBOSE=1 shows more");
}
