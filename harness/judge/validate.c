#include "judge/validate.h"

#include "inspect/pattern.h"
#include "inspect/sanitizers/kinds.h"
#include "inspect/signals.h"
#include "inspect/syscalls.h"
#include "judge/describe.h"
#include "judge/recovery.h"
#include "observation/milestone.h"

#include <signal.h>
#include <sys/syscall.h>

static void check_pattern(const char *pattern, ct_text *why) {
    if (!ct_pattern_is_valid(pattern, why))
        ct_describe_quoted(why, ", in the regular expression ", pattern);
}

static void check_milestone(const char *value, ct_text *why) {
    ct_ready_kind kind;
    const char *text;
    if (!ct_milestone_parse(value, &kind, &text) || kind == CT_READY_QUIET)
        ct_describe_quoted(why, "it takes stdout:REGEX, stderr:REGEX or symbol:NAME, not ", value);
    else if (kind != CT_READY_SYMBOL)
        check_pattern(text, why);
}

bool ct_crasher_can_be_placed(const ct_crasher *crasher) {
    return crasher && !(crasher->imports && crasher->address == CT_ADDRESS_NEAR_SP);
}

bool ct_syscall_can_fail(long number) {
    return number >= 0 && number != SYS_rt_sigreturn && number != SYS_exit &&
           number != SYS_exit_group;
}

static bool can_be_caught(int signo) {
    return signo > 0 && signo < NSIG && signo != SIGKILL && signo != SIGSTOP &&
           !(ct_signal_bit(signo) & CT_SIGNALS_OF_LIBC);
}

static void check_steering(const ct_clause_row *row, const ct_clause *clause, ct_text *why) {
    const char *text = ct_clause_string(clause);
    if (row->takes == CT_TAKES_RECOVERY && !ct_recovery_name(ct_clause_number(clause)))
        ct_text_add(why, "%d is none of CT_RECOVERY_*", ct_clause_number(clause));
    else if (row->takes == CT_TAKES_RANGE && clause->first > clause->second)
        ct_text_add(why, "the least is more than the most");
    else if (row->takes == CT_TAKES_SIGNAL_AND_POINT && !can_be_caught(ct_clause_number(clause)))
        ct_text_add(why, "%d is not a signal that a handler can take", ct_clause_number(clause));
    else if (row->takes == CT_TAKES_MILESTONE)
        check_milestone(text, why);
    else if (row->takes == CT_TAKES_CRASHER && !ct_crasher_can_be_placed(ct_crasher_find(text)))
        ct_describe_quoted(why, "no crasher that can be put into a handler is named ", text);
    else if (row->takes == CT_TAKES_CALL_AND_ERROR && !ct_syscall_can_fail((long)clause->first))
        ct_text_add(why, "%s cannot fail", ct_syscall_name((long)clause->first).text);
    else if (row->takes == CT_TAKES_CALL_AND_ERROR && clause->second - 1 >= CT_HIGHEST_ERRNO)
        ct_text_add(why, "%d is not an errno value", (int)clause->second);
}

/* Adds what is wrong with the clause's value, if anything. */
static void check_value(const ct_clause_row *row, const ct_clause *clause, ct_text *why) {
    int number = ct_clause_number(clause);
    bool takes_pointer = row->takes == CT_TAKES_NAME || row->takes == CT_TAKES_FUNCTION ||
                         row->takes == CT_TAKES_PATTERN || row->takes == CT_TAKES_MILESTONE ||
                         row->takes == CT_TAKES_CRASHER || row->takes == CT_TAKES_FILE ||
                         row->takes == CT_TAKES_MATCHER;
    if (takes_pointer && !clause->first) {
        ct_text_add(why, "it was given NULL");
    } else if ((clause->kind == CT_CLAUSE_MATCHER && clause->second != sizeof(ct_matcher)) ||
               (clause->kind == CT_CLAUSE_REEXEC && clause->first &&
                clause->second != sizeof(struct crashtest_reexec))) {
        ct_text_add(why, "it is from newer headers than this library");
    } else if (row->takes == CT_TAKES_FAULT_SIGNAL && !ct_is_fault_signal(number)) {
        ct_text_add(why, "%s is not a fault; for a death by any signal there is ct_killed_by",
                    ct_signal_name(number).text);
    } else if (row->takes == CT_TAKES_SIGNAL && (number < 1 || number >= NSIG)) {
        ct_text_add(why, "%d is not a signal", number);
    } else if (row->takes == CT_TAKES_STATUS && (number < 0 || number > 255)) {
        ct_text_add(why, "an exit status is from 0 to 255, not %d", number);
    } else if (row->takes == CT_TAKES_MILLISECONDS && number < 1) {
        ct_text_add(why, "a timeout is at least 1 ms, not %d", number);
    } else if (row->takes == CT_TAKES_NAME && !*ct_clause_string(clause)) {
        ct_text_add(why, "the name is empty");
    } else if (row->takes == CT_TAKES_PATTERN) {
        check_pattern(ct_clause_string(clause), why);
    } else {
        check_steering(row, clause, why);
    }
}

static bool judge_value(const ct_clause *clause, ct_judgement *judgement) {
    const ct_clause_row *row = ct_clause_row_of(clause->kind);
    if (!row) {
        ct_decide(judgement, CT_ERRED,
                  "a clause has the unknown kind %d: it is uninitialised, or from newer headers",
                  clause->kind);
        return true;
    }
    ct_text why = {0};
    check_value(row, clause, &why);
    bool is_bad = why.size > 0 || why.failed;
    if (is_bad)
        ct_decide(judgement, CT_ERRED, "bad %s: %s", row->name,
                  why.failed ? "out of memory" : why.data);
    ct_text_free(&why);
    return is_bad;
}

bool ct_clause_excludes(const ct_clause *one, const ct_clause *other) {
    unsigned shared = ct_clause_row_of(one->kind)->traits & ct_clause_row_of(other->kind)->traits;
    if (one->kind == CT_CLAUSE_FAIL_CALL && other->kind == one->kind)
        return one->first == other->first && one->second != other->second;
    if (one->kind == CT_CLAUSE_FAULTS)
        return other->kind == one->kind
                   ? one->second < other->first
                   : !one->second && (ct_clause_row_of(other->kind)->traits & CT_ABOUT_FAULT);
    if (one->kind == CT_CLAUSE_RESUMES && other->kind == CT_CLAUSE_RECOVERY)
        return other->first != CT_RECOVERY_NEXT;
    if (one->kind == other->kind)
        return (shared & CT_ONE_VALUE) && one->first != other->first;
    if (one->kind == CT_CLAUSE_DIES)
        return other->kind == CT_CLAUSE_RETURNS ||
               (other->kind == CT_CLAUSE_EXITS && !other->first);
    /* The fault that led to the end was not resumed from. */
    if (one->kind == CT_CLAUSE_LAST_FAULT)
        return ct_clause_row_of(other->kind)->traits & CT_ABOUT_RECOVERY;
    return shared & CT_ABOUT_END;
}

static bool judge_contradiction(ct_clauses clauses, ct_judgement *judgement) {
    const ct_clause *end = clauses.items + clauses.count;
    for (const ct_clause *one = clauses.items; one < end; one++) {
        for (const ct_clause *other = clauses.items; other < end; other++) {
            if (!ct_clause_excludes(one, other))
                continue;
            ct_decide(judgement, CT_ERRED, "contradictory clauses: %s and %s%s cannot both hold",
                      ct_clause_row_of(one->kind)->name,
                      one->kind == other->kind ? "another " : "this ",
                      ct_clause_row_of(other->kind)->name);
            return true;
        }
    }
    return false;
}

bool ct_judge_validity(ct_clauses clauses, ct_judgement *judgement) {
    bool has_claim = false;
    for (size_t i = 0; clauses.items && i < clauses.count; i++) {
        if (judge_value(&clauses.items[i], judgement))
            return true;
        has_claim |= ct_clause_row_of(clauses.items[i].kind)->judge != NULL;
    }
    if (has_claim && ct_clauses_find(clauses, CT_CLAUSE_THEN_AT) &&
        !ct_clauses_find(clauses, CT_CLAUSE_THEN)) {
        ct_decide(judgement, CT_ERRED,
                  "ct_then_at says where a second fault goes, but no ct_then names one");
        return true;
    }
    if (has_claim)
        return judge_contradiction(clauses, judgement);
    ct_decide(judgement, CT_ERRED,
              "the run makes no claim: give a clause such as ct_dies() or ct_signal(SIGSEGV)");
    return true;
}

/* The tools that report a known kind which the clause matches. 0 if it matches none of them. */
static unsigned tools_asked_for(const ct_clause *clause) {
    unsigned tools = 0;
    for (const ct_kind *kind = ct_kinds; kind < ct_kinds + ct_kind_count; kind++) {
        ct_finding sample = {.tool = CT_TOOL_ASAN};
        strncat(sample.kind, kind->name, sizeof sample.kind - 1);
        strncat(sample.headline, kind->phrase ? kind->phrase : "", sizeof sample.headline - 1);
        if (ct_clause_expects_finding(clause, &sample))
            tools |= kind->tools;
    }
    return tools;
}

bool ct_judge_missing_sanitizer(ct_clauses clauses, unsigned tools, ct_judgement *judgement) {
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        if (clause->kind != CT_CLAUSE_SANITIZER)
            continue;
        if (!tools) {
            ct_decide(judgement, CT_SKIPPED, "this build has no sanitizer");
            return true;
        }
        bool ubsan_is_only_bundled = clause->second && tools != CT_TOOL_UBSAN;
        unsigned active = ubsan_is_only_bundled ? tools & ~(unsigned)CT_TOOL_UBSAN : tools;
        unsigned wanted = tools_asked_for(clause);
        if (wanted && !(wanted & active)) {
            ct_decide(judgement, CT_SKIPPED, "this build has no %s to report that finding",
                      ct_tool_name((ct_tool)(wanted & -wanted)));
            return true;
        }
    }
    return false;
}
