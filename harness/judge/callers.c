/* ct_in_stack. */
#include "judge/clause_table.h"
#include "judge/describe.h"

#include <stdio.h>

/* "#1 0x55d0 in f(int) /src/a.cc:3:9", where TSan leaves out the address and adds "(a.out+0x12)".
 */
static void add_frames_function(ct_text *names, char *frame) {
    char *start = frame + strcspn(frame, " ");
    if (strncmp(start, " 0x", 3) == 0 && !(start = strstr(start, " in ")))
        return;
    start += strncmp(start, " in ", 4) == 0 ? 4 : strspn(start, " ");
    const char *offset = strstr(start, "+0x");
    char *module = offset ? memrchr(start, '(', (size_t)(offset - start)) : NULL;
    if (module)
        module[-1] = '\0';
    char *place = strstr(start, " /");
    if (!place && !(module && module[1] == '/'))
        place = strrchr(start, ' ');
    int size = (int)(place ? (size_t)(place - start) : strlen(start));
    if (size && *start != '<')
        ct_text_add(names, "%.*s\n", size, start);
}

/* The first stack of its report; or for leaks, where each was allocated. */
static void add_reported_callers(ct_text *names, const ct_text *err, const ct_finding *finding) {
    const char *at =
        err->size ? memmem(err->data, err->size, finding->headline, strlen(finding->headline))
                  : NULL;
    bool is_leak = strcmp(finding->kind, CT_KIND_LEAK) == 0;
    for (bool has_begun = false; at && (at = strchr(at, '\n'));) {
        char line[1024];
        at += 1 + strspn(at + 1, " ");
        (void)snprintf(line, sizeof line, "%.*s", (int)strcspn(at, "\n"), at);
        if (*line == '#' && line[1])
            add_frames_function(names, line);
        else if ((has_begun && !is_leak) || strstr(line, "Sanitizer: ") ||
                 strstr(line, ": runtime error: "))
            return;
        has_begun |= *line == '#';
    }
}

/* Returns whether the callers of each fault and finding in question are known. */
static bool gather(const ct_evidence *evidence, ct_text *names) {
    const ct_observation *seen = evidence->seen;
    bool wants_last = ct_clauses_find(evidence->clauses, CT_CLAUSE_LAST_FAULT);
    bool is_complete =
        !(seen->unseen & (wants_last ? CT_UNSEEN_LATER_FAULTS : CT_UNSEEN_FIRST_FAULT));
    if (evidence->fault && is_complete) {
        is_complete = evidence->fault->callers;
        ct_text_add(names, "%s", is_complete ? evidence->fault->callers : "");
    }
    CT_EACH (finding, &seen->findings) {
        size_t known = names->size;
        if (finding->signo)
            continue;
        add_reported_callers(names, &seen->err.text, finding);
        ct_text_append(names, seen->finding_callers.data, seen->finding_callers.size);
        is_complete &= names->size > known;
    }
    return is_complete && !seen->findings_missed &&
           !strstr(ct_text_string(names), "\n" CT_MORE_CALLERS);
}

static bool lists(ct_text *names, const char *name) {
    char *rest = NULL;
    for (char *line = names->size ? strtok_r(names->data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        if (ct_function_is(line, name))
            return true;
    return false;
}

ct_truth ct_judge_in_stack(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_observation *seen = evidence->seen;
    ct_text names = {0};
    bool is_complete = gather(evidence, &names);
    ct_truth truth = names.failed                              ? CT_UNJUDGED
                     : lists(&names, ct_clause_string(clause)) ? CT_HOLDS
                     : is_complete                             ? CT_BROKEN
                                                               : CT_UNKNOWABLE;
    ct_text_free(&names);
    if (truth == CT_UNKNOWABLE)
        ct_text_add(why, "the callers were not all seen%s%s",
                    seen->is_recorded ? " by the recorder" : "",
                    seen->findings.count
                        ? ": a sanitizer names them with a symbolizer and print_stacktrace=1"
                        : "");
    if (truth != CT_BROKEN)
        return truth;
    ct_describe_quoted(why, "expected ", ct_clause_string(clause));
    ct_text_add(why, " among the callers, but %s",
                evidence->fault || seen->findings.count ? "it is not: "
                                                        : "there was no fault or finding");
    if (evidence->fault)
        ct_describe_fault(why, evidence->fault);
    else if (seen->findings.count)
        ct_describe_finding(why, seen->findings.items);
    return truth;
}
