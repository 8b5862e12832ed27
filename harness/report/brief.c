#include "report/brief.h"

#include "inspect/signals.h"

enum { FIRST_STEPS = 4, LAST_STEPS = 3 };

/* Returns the end of the cases that have the mode of the one at `start`. */
static size_t add_checks_of_mode(ct_text *text, const ct_entries *cases, size_t start) {
    const ct_entry *first = cases->items[start];
    size_t size = (size_t)(ct_entry_check(first) - first->name);
    size_t end = start;
    for (; end < cases->count && strncmp(cases->items[end]->name, first->name, size) == 0; end++)
        ct_text_add(text, "%s%s", end > start ? "," : "", ct_entry_check(cases->items[end]));
    return end;
}

/* Lists the modes that have just these checks. Returns where the first one starts. */
static size_t add_modes_with(ct_text *text, const ct_entries *cases, const ct_text *checks) {
    size_t first = cases->count;
    for (size_t start = 0, end; start < cases->count; start = end) {
        ct_text own = {0};
        end = add_checks_of_mode(&own, cases, start);
        if (strcmp(ct_text_string(&own), ct_text_string(checks)) == 0) {
            const char *name = cases->items[start]->name;
            first = first < start ? first : start;
            ct_text_add(text, "%s%.*s", first < start ? "," : "", (int)strcspn(name, "/"), name);
        }
        ct_text_free(&own);
    }
    return first;
}

static void add_list(ct_text *text, const char *before, const ct_text *list) {
    const char *words = ct_text_string(list);
    ct_text_add(text, strchr(words, ',') ? "%s{%s}" : "%s%s", before, words);
}

void ct_add_case_names(ct_text *text, const ct_entries *cases) {
    for (size_t start = 0, end; start < cases->count; start = end) {
        ct_text checks = {0};
        ct_text modes = {0};
        end = add_checks_of_mode(&checks, cases, start);
        if (add_modes_with(&modes, cases, &checks) == start) {
            add_list(text, start ? " " : "", &modes);
            add_list(text, "/", &checks);
        }
        ct_text_free(&checks);
        ct_text_free(&modes);
    }
}

static bool is_step(const ct_outcome_event *event, const ct_outcome_event *first) {
    bool repeats = event > first && event[-1].kind == event->kind;
    return event->kind != CT_EVENT_CHANGE && !(repeats && event->kind != CT_EVENT_FAULT);
}

static void add_step(ct_text *text, const ct_outcome_event *event, bool names_handler) {
    if (event->kind == CT_EVENT_FAULT)
        ct_text_add(text, "%s %s", ct_signal_name(event->signo).text,
                    ct_code_name(event->signo, event->code).text);
    else if (event->kind == CT_EVENT_HANDLER && !names_handler)
        ct_text_add(text, "a handler");
    else if (event->kind == CT_EVENT_CALL)
        ct_text_add(text, "calls");
    else if (event->kind == CT_EVENT_CHAINED)
        ct_text_add(text, "the previous handler");
    else
        ct_text_add_printable(text, event->text, strcspn(event->text, "\n"));
}

void ct_add_brief_timeline(ct_text *text, const ct_outcome *outcome) {
    const ct_outcome_event *first = outcome->events.items;
    size_t count = 0;
    CT_EACH (event, &outcome->events) {
        count = event->kind == CT_EVENT_READY ? 0 : count + is_step(event, first);
        first = event->kind == CT_EVENT_READY ? event + 1 : first;
    }
    size_t index = 0;
    CT_EACH (event, &outcome->events) {
        if (event < first || !is_step(event, first))
            continue;
        bool is_cut = index >= FIRST_STEPS && index + LAST_STEPS < count;
        if (!is_cut) {
            ct_text_add(text, "%s", index ? " > " : "");
            add_step(text, event, index == 1);
        } else if (index == FIRST_STEPS) {
            ct_text_add(text, " > ...");
        }
        index++;
    }
}
