/* Another framework's matcher for stderr, which only says yes or no. */
#include "base/msan.h"
#include "judge/clause_table.h"

#include <stdio.h>

/* What every report has, and so names none. */
static const char neutral[] = "==1==ERROR: error: on address 0x0123456789abcdef at pc bp sp\n";

const ct_matcher *ct_clauses_matcher(ct_clauses clauses) {
    const ct_clause *clause = ct_clauses_find(clauses, CT_CLAUSE_MATCHER);
    return clause ? (const ct_matcher *)clause->first : NULL;
}

static bool matches(const ct_matcher *matcher, const char *text, size_t size) {
    ct_msan_mark_written(text, size);
    ct_msan_mark_arguments(3);
    return matcher->matches(matcher->context, text, size);
}

static bool matches_text(const ct_matcher *matcher, const ct_text *text) {
    return matches(matcher, ct_text_string(text), text->size);
}

/* Copies stderr with a stand-in for the finding's headline and summary. The body's own text may
 * share their lines, and has to stay. */
static void blank_out(const ct_text *err, const char *lead, const char *headline,
                      const ct_text *stand_in, ct_text *rest) {
    const char *at = ct_text_string(err);
    const char *end = at + err->size;
    const char *found = *headline ? memmem(at, err->size, headline, strlen(headline)) : NULL;
    if (found) {
        size_t size = (size_t)(found - at);
        bool is_led = size >= strlen(lead) && !memcmp(found - strlen(lead), lead, strlen(lead));
        ct_text_append(rest, at, size - (is_led ? strlen(lead) : 0));
        ct_text_add(rest, "%s", ct_text_string(stand_in));
        at = found + strlen(headline);
        found = memmem(at, (size_t)(end - at), "SUMMARY: ", strlen("SUMMARY: "));
    }
    if (found) {
        ct_text_append(rest, at, (size_t)(found - at));
        at = found + strcspn(found, "\n");
    }
    ct_text_append(rest, at, (size_t)(end - at));
}

/* The same shape in other letters and digits. What matches this too has not named the finding. */
static void disguise(const ct_text *naming, ct_text *stand_in) {
    for (const char *at = ct_text_string(naming); *at; at++) {
        int first = *at >= 'a' ? 'a' : *at >= 'A' ? 'A' : '0';
        int count = first == '0' ? 10 : 26;
        bool rotates = *at >= first && *at < first + count;
        ct_text_append(stand_in,
                       &(char){(char)(rotates ? first + (*at - first + count / 2) % count : *at)},
                       1);
    }
}

/* The finding's name is enough for a match, or is needed for one. */
bool ct_matcher_expects_finding(const ct_matcher *matcher, const ct_text *err,
                                const ct_finding *finding) {
    if (matcher->flags & CRASHTEST_ALLOWS_FINDINGS)
        return true;
    if (!finding->tool)
        return false;
    ct_text naming = {0};
    const char *tool = ct_finding_tool_name(finding);
    char lead[64];
    (void)snprintf(lead, sizeof lead,
                   "%s: ", finding->tool == CT_TOOL_UBSAN ? "runtime error" : tool);
    ct_text_add(&naming, "ERROR: %s%s\n%s: %s\n", lead, finding->headline, tool, finding->kind);
    /* The second lacks the neutral words, for a matcher that forbids one of them. */
    ct_text stand_ins[2] = {0};
    const size_t count = matcher->flags & CRASHTEST_IS_MONOTONIC ? 1 : 2;
    for (size_t i = 0; i < count; i++)
        disguise(&naming, &stand_ins[i]);
    ct_text_add(&stand_ins[0], "%s", neutral);
    bool is_enough = matches_text(matcher, &naming);
    for (size_t i = 0; is_enough && i < count; i++)
        is_enough = !stand_ins[i].failed && !matches_text(matcher, &stand_ins[i]);
    bool is_needed = !is_enough && matches_text(matcher, err);
    for (size_t i = 0; is_needed && i < count; i++) {
        ct_text rest = {0};
        blank_out(err, lead, finding->headline, &stand_ins[i], &rest);
        is_needed = !rest.failed && !matches_text(matcher, &rest);
        ct_text_free(&rest);
    }
    ct_text_free(&naming);
    ct_text_free(&stand_ins[0]);
    ct_text_free(&stand_ins[1]);
    return is_enough || is_needed;
}

ct_truth ct_judge_matcher(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_matcher *matcher = (const ct_matcher *)clause->first;
    if (evidence->seen->returned)
        ct_text_add(why, "failed to die.");
    else if ((matcher->flags & CRASHTEST_IS_MONOTONIC) &&
             !matches_text(matcher, &evidence->seen->err.text))
        ct_text_add(why, "died but not with expected error.");
    else
        return CT_HOLDS;
    return CT_BROKEN;
}
