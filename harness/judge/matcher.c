/* ct_matches: another framework's matcher for stderr, which only says yes or no. */
#include "base/msan.h"
#include "judge/clause_table.h"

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

/* Parts stderr into what names the finding, which is its headline and summary, and the rest. */
static void part(const ct_text *err, const ct_finding *finding, ct_text *naming, ct_text *rest) {
    bool awaits_summary = false;
    for (size_t at = 0, size; at < err->size; at += size) {
        const char *line = err->data + at;
        const char *end = memchr(line, '\n', err->size - at);
        size = end ? (size_t)(end + 1 - line) : err->size - at;
        bool is_headline = memmem(line, size, finding->headline, strlen(finding->headline));
        bool is_summary = awaits_summary && memmem(line, size, "SUMMARY: ", strlen("SUMMARY: "));
        awaits_summary = is_headline || (awaits_summary && !is_summary);
        /* UBSan's begins with the file's name. */
        const char *words = is_headline ? memmem(line, size, "runtime error", 13) : NULL;
        if (is_headline)
            ct_text_append(naming, words ? words : line, size - (size_t)(words ? words - line : 0));
        if (is_headline || is_summary)
            ct_text_add(rest, "%s", neutral);
        else
            ct_text_append(rest, line, size);
    }
}

/* The finding's name is enough for a match, or is needed for one. */
bool ct_matcher_expects_finding(const ct_matcher *matcher, const ct_text *err,
                                const ct_finding *finding) {
    if (matcher->allows_findings || !finding->tool)
        return matcher->allows_findings;
    ct_text naming = {0};
    ct_text rest = {0};
    part(err, finding, &naming, &rest);
    ct_text_add(&naming, "%s: %s\n", ct_finding_tool_name(finding), finding->kind);
    bool is_named =
        (matches_text(matcher, &naming) && !matches(matcher, neutral, strlen(neutral))) ||
        (!rest.failed && !matches_text(matcher, &rest) && matches_text(matcher, err));
    ct_text_free(&naming);
    ct_text_free(&rest);
    return is_named;
}

ct_truth ct_judge_matcher(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_matcher *matcher = (const ct_matcher *)clause->first;
    if (evidence->seen->returned)
        ct_text_add(why, "failed to die.");
    else if (matcher->is_monotonic && !matches_text(matcher, &evidence->seen->err.text))
        ct_text_add(why, "died but not with expected error.");
    else
        return CT_HOLDS;
    return CT_BROKEN;
}
