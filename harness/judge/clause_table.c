#include "judge/clause_table.h"

#include "inspect/pattern.h"
#include "inspect/sanitizers/kinds.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "judge/recovery.h"

#include <inttypes.h>

static ct_truth but_saw_fault(const ct_evidence *evidence, ct_text *why) {
    ct_text_add(why, ", but saw ");
    ct_describe_fault(why, evidence->fault);
    return CT_BROKEN;
}

static ct_truth but_it_ended(const ct_evidence *evidence, ct_text *why) {
    ct_text_add(why, ", but the child ");
    ct_describe_end(why, evidence->seen, evidence->seen->end);
    if (evidence->fault) {
        ct_text_add(why, " after ");
        ct_describe_fault(why, evidence->fault);
    }
    return CT_BROKEN;
}

static ct_truth judge_signal(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    if (evidence->fault->signo == ct_clause_number(clause))
        return CT_HOLDS;
    ct_text_add(why, "expected %s", ct_signal_name(ct_clause_number(clause)).text);
    return but_saw_fault(evidence, why);
}

static ct_truth judge_code(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    if (evidence->fault->code == ct_clause_number(clause))
        return CT_HOLDS;
    const ct_clause *signal = ct_clauses_find(evidence->clauses, CT_CLAUSE_SIGNAL);
    int signo = signal ? ct_clause_number(signal) : evidence->fault->signo;
    ct_text_add(why, "expected %s", ct_code_name(signo, ct_clause_number(clause)).text);
    return but_saw_fault(evidence, why);
}

static ct_truth judge_address(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_fault *fault = evidence->fault;
    if (!ct_is_sent(fault->code) && fault->address == ct_without_tag(clause->first))
        return CT_HOLDS;
    ct_text_add(why, "expected address 0x%" PRIxPTR ", but saw ", clause->first);
    if (ct_is_sent(fault->code))
        ct_text_add(why, "a sent signal, which has none: ");
    else
        ct_text_add(why, "0x%" PRIxPTR ": ", fault->address);
    ct_describe_fault(why, fault);
    return CT_BROKEN;
}

/* valgrind brings the PC up to date before it touches memory, but not before it divides. */
static bool has_stale_pc(const ct_evidence *evidence, ct_text *why) {
    const ct_fault *fault = evidence->fault;
    bool is_stale = (evidence->seen->unseen & CT_UNSEEN_EXACT_PC) && fault->signo == SIGFPE &&
                    !ct_is_sent(fault->code) && !strstr(fault->instruction.text, "div");
    if (is_stale)
        ct_text_add(why, "valgrind gives this fault's exact PC only with "
                         "--px-default=allregs-at-each-insn");
    return is_stale;
}

static ct_truth judge_function(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_location *where = &ct_fault_place(evidence->fault)->where;
    if (has_stale_pc(evidence, why))
        return CT_UNKNOWABLE;
    if (ct_function_is(where->function, ct_clause_string(clause)) ||
        ct_function_is(evidence->fault->site, ct_clause_string(clause)) ||
        ct_function_is(where->inlined, ct_clause_string(clause)))
        return CT_HOLDS;
    if (evidence->seen->is_recorded && !ct_fault_place(evidence->fault)->pc) {
        ct_text_add(why, "the recorder could not read where the bad jump came from");
        return CT_UNKNOWABLE;
    }
    ct_describe_quoted(why, "expected the fault in ", ct_clause_string(clause));
    but_saw_fault(evidence, why);
    ct_text_add(why, "%s", where->function ? "" : ", which has no symbol");
    return CT_BROKEN;
}

static ct_truth judge_markers(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    (void)clause;
    ct_marking marking = evidence->fault->marking;
    if (marking == CT_MARKING_OUT_OF_MEMORY)
        return CT_UNJUDGED;
    if (has_stale_pc(evidence, why))
        return CT_UNKNOWABLE;
    if (marking == CT_MARKING_INSIDE)
        return CT_HOLDS;
    if (marking == CT_MARKING_UNKNOWN) {
        ct_text_add(why, "the code around the fault could not be read, to look for markers");
        return CT_UNKNOWABLE;
    }
    ct_text_add(why, "expected the fault between markers");
    but_saw_fault(evidence, why);
    if (marking == CT_MARKING_UNCLOSED)
        ct_text_add(why, ", after a begin marker that is never closed");
    return CT_BROKEN;
}

static bool may_have_died_of(const ct_evidence *evidence, ct_text *why) {
    bool may = (evidence->seen->unseen & CT_UNSEEN_LATER_FAULTS) &&
               evidence->seen->end.how == CT_END_KILLED &&
               evidence->seen->end.value == evidence->fault->signo;
    if (may)
        ct_text_add(why, "the recorder cannot tell whether the handler sent the fatal signal");
    return may;
}

static ct_truth judge_resumes(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    (void)clause;
    const ct_fault *fault = evidence->fault;
    const ct_fault *resumed = ct_story_last_resume(fault->story);
    uintptr_t next = ct_fault_next_pc(fault);
    if (resumed && has_stale_pc(evidence, why))
        return CT_UNKNOWABLE;
    /* A handler that sends the signal again returns too, but the thread goes no further. */
    bool is_next =
        resumed && (resumed->outcome == CT_NEXT || (next && resumed->resumed.at.pc == next));
    const ct_fault *fatal = ct_fatal_fault(evidence->seen);
    if (is_next && !(fatal && fatal == ct_story_root(fault->story)))
        return may_have_died_of(evidence, why) ? CT_UNKNOWABLE : CT_HOLDS;
    if (resumed && !next) {
        ct_text_add(why, "the faulting instruction could not be read, so its length is not known");
        return CT_UNKNOWABLE;
    }
    ct_text_add(why, "expected a handler to resume on the next instruction");
    if (!resumed || is_next)
        return but_it_ended(evidence, why);
    but_saw_fault(evidence, why);
    ct_text_add(why, ", which ");
    ct_describe_resume(why, resumed);
    if (fault->instruction.length && !fault->at.is_after)
        ct_text_add(why, " and is %d bytes long", fault->instruction.length);
    return CT_BROKEN;
}

static uint32_t earlier_of(uint32_t found, uint32_t serial, uint32_t after) {
    return serial > after && (!found || serial < found) ? serial : found;
}

/* The serial of the handler's next run, or with 0 of any handler's. After the fault that led to the
 * end, any other fault is a harmless one. The recorder sees only the handlers that it enters. */
static uint32_t next_run_of(const ct_evidence *evidence, uint32_t after, uintptr_t handler) {
    bool is_last = ct_clauses_find(evidence->clauses, CT_CLAUSE_LAST_FAULT);
    bool by_entry = !handler || (evidence->seen->unseen & CT_UNSEEN_CALLS);
    uint32_t found = 0;
    for (const ct_story *story = evidence->fault->story; story;
         story = is_last ? NULL : story->next) {
        CT_EACH (fault, &story->faults)
            if (by_entry && (!handler || fault->handler.at.pc == handler))
                found = earlier_of(found, fault->handler.serial, after);
        CT_EACH (call, &story->calls)
            if (call->at.pc == handler)
                found = earlier_of(found, call->serial, after);
    }
    return found;
}

static ct_truth judge_handler(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    uint32_t reached = evidence->fault->serial;
    size_t position = 0;
    for (const ct_clause *each = evidence->clauses.items; each <= clause; each++) {
        if (each->kind != CT_CLAUSE_HANDLER)
            continue;
        /* An earlier clause has said so already. */
        if (!reached)
            return CT_HOLDS;
        reached = next_run_of(evidence, reached, each->first);
        position++;
    }
    if (reached)
        return CT_HOLDS;
    bool any_ran = next_run_of(evidence, evidence->fault->serial, 0);
    if (any_ran && (evidence->seen->unseen & CT_UNSEEN_CALLS)) {
        ct_text_add(why, "the recorder cannot see one handler call another");
        return CT_UNKNOWABLE;
    }
    bool out_of_order = next_run_of(evidence, evidence->fault->serial, clause->first);
    ct_text_add(why, "expected handler %zu (0x%" PRIxPTR ") to run, but %s", position,
                clause->first,
                out_of_order ? "it did not run after the one before it"
                : any_ran    ? "only others did"
                             : "no handler did");
    return CT_BROKEN;
}

static ct_truth judge_dies(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    (void)clause;
    ct_end end = evidence->seen->end;
    if (evidence->seen->returned) {
        ct_text_add(why, "expected the child to die, but its body returned");
        return CT_BROKEN;
    }
    if (end.how == CT_END_KILLED || end.how == CT_END_AT_FINDING ||
        (end.how == CT_END_EXITED && end.value != 0))
        return CT_HOLDS;
    ct_text_add(why, "expected the child to die");
    return but_it_ended(evidence, why);
}

static ct_truth judge_end(const ct_evidence *evidence, ct_end expected, ct_text *why) {
    if (evidence->seen->end.how == expected.how && evidence->seen->end.value == expected.value)
        return CT_HOLDS;
    ct_text_add(why, "expected that the child ");
    ct_describe_end(why, evidence->seen, expected);
    return but_it_ended(evidence, why);
}

static ct_truth judge_killed_by(const ct_evidence *evidence, const ct_clause *clause,
                                ct_text *why) {
    return judge_end(evidence, (ct_end){CT_END_KILLED, ct_clause_number(clause)}, why);
}

static ct_truth judge_exits(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    return judge_end(evidence, (ct_end){CT_END_EXITED, ct_clause_number(clause)}, why);
}

static ct_truth judge_returns(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    (void)clause;
    return judge_end(evidence, (ct_end){CT_END_RETURNED, 0}, why);
}

static ct_truth judge_output(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    bool is_stdout = clause->kind == CT_CLAUSE_STDOUT;
    const ct_output *output = is_stdout ? &evidence->seen->out : &evidence->seen->err;
    ct_match match = ct_pattern_search(ct_clause_string(clause), ct_text_string(&output->text),
                                       output->text.size);
    if (match != CT_NO_MATCH)
        return match == CT_MATCH ? CT_HOLDS : CT_UNJUDGED;
    ct_describe_quoted(why, is_stdout ? "expected stdout to match " : "expected stderr to match ",
                       ct_clause_string(clause));
    ct_text_add(why, output->text.size ? ", but it does not" : ", but it is empty");
    return CT_BROKEN;
}

static bool matches(const ct_clause *clause, const char *text) {
    return ct_pattern_search(ct_clause_string(clause), text, strlen(text)) == CT_MATCH;
}

bool ct_clause_expects_finding(const ct_clause *clause, const ct_finding *finding) {
    return clause->kind == CT_CLAUSE_SANITIZER && finding->tool &&
           (matches(clause, finding->kind) || matches(clause, finding->headline));
}

/* A pattern for the headline, whose addresses are not known yet, has to quote some of its words. */
static bool expects_signal_report(const ct_clause *clause) {
    const char *pattern = ct_clause_string(clause);
    for (const ct_signal_kind *kind = ct_signal_kinds; kind->name; kind++)
        if (strstr(pattern, kind->name) || matches(clause, kind->name))
            return true;
    return strstr(pattern, "unknown address");
}

bool ct_clauses_expect_signal_report(ct_clauses clauses) {
    for (size_t i = 0; i < clauses.count; i++)
        if (clauses.items[i].kind == CT_CLAUSE_SANITIZER &&
            expects_signal_report(&clauses.items[i]))
            return true;
    return false;
}

static ct_truth judge_sanitizer(const ct_evidence *evidence, const ct_clause *clause,
                                ct_text *why) {
    CT_EACH (finding, &evidence->seen->findings)
        if (ct_clause_expects_finding(clause, finding))
            return CT_HOLDS;
    /* The rule on missed findings makes it a skip. */
    if (evidence->seen->findings_missed)
        return CT_HOLDS;
    ct_describe_quoted(why, "expected a sanitizer's finding that matches ",
                       ct_clause_string(clause));
    ct_text_add(why, ", but there was none");
    return CT_BROKEN;
}

static const ct_clause_row rows[] = {
    [CT_CLAUSE_SIGNAL] = {"ct_signal", CT_TAKES_FAULT_SIGNAL, CT_ABOUT_FAULT | CT_ONE_VALUE,
                          judge_signal, "expect-signal",
                          "the fault is this signal, whoever handles it"},
    [CT_CLAUSE_CODE] = {"ct_code", CT_TAKES_CODE, CT_ABOUT_FAULT | CT_ONE_VALUE, judge_code,
                        "expect-code", "it has this si_code"},
    [CT_CLAUSE_ADDRESS] = {"ct_address", CT_TAKES_ADDRESS, CT_ABOUT_FAULT | CT_ONE_VALUE,
                           judge_address, "expect-address", "it has this si_addr"},
    [CT_CLAUSE_IN_FUNCTION] = {"ct_in_function", CT_TAKES_NAME,
                               CT_ABOUT_FAULT | CT_NEEDS_PLACES | CT_NEEDS_MEMORY, judge_function,
                               "expect-function", "it happened in this function"},
    [CT_CLAUSE_RESUMES] = {"ct_resumes", CT_TAKES_NOTHING,
                           CT_ABOUT_FAULT | CT_ABOUT_RECOVERY | CT_NEEDS_INSTRUCTION |
                               CT_NEEDS_MEMORY,
                           judge_resumes, "expect-resumes",
                           "a handler returned to exactly the next instruction"},
    [CT_CLAUSE_HANDLER] = {"ct_handler", CT_TAKES_FUNCTION, CT_ABOUT_FAULT | CT_NEEDS_MEMORY,
                           judge_handler, "expect-handler",
                           "this handler ran; repeat it to give an order"},
    [CT_CLAUSE_DIES] = {"ct_dies", CT_TAKES_NOTHING, 0, judge_dies, "expect-death",
                        "the program ended by a signal, or with a status other than 0"},
    [CT_CLAUSE_KILLED_BY] = {"ct_killed_by", CT_TAKES_SIGNAL, CT_ABOUT_END | CT_ONE_VALUE,
                             judge_killed_by, "expect-killed-by", "it was killed by this signal"},
    [CT_CLAUSE_EXITS] = {"ct_exits", CT_TAKES_STATUS, CT_ABOUT_END | CT_ONE_VALUE, judge_exits,
                         "expect-exit", "it exited with this status"},
    [CT_CLAUSE_RETURNS] = {"ct_returns", CT_TAKES_NOTHING, CT_ABOUT_END, judge_returns, NULL, NULL},
    [CT_CLAUSE_STDOUT] = {"ct_stdout", CT_TAKES_PATTERN, 0, judge_output, "expect-stdout",
                          "its output matches"},
    [CT_CLAUSE_STDERR] = {"ct_stderr", CT_TAKES_PATTERN, 0, judge_output, "expect-stderr",
                          "its error output matches"},
    [CT_CLAUSE_SANITIZER] = {"ct_sanitizer", CT_TAKES_PATTERN, 0, judge_sanitizer,
                             "expect-sanitizer", "a sanitizer reported a finding of this kind"},
    [CT_CLAUSE_TIMEOUT_MS] = {"ct_timeout_ms", CT_TAKES_MILLISECONDS, 0, NULL, NULL, NULL},
    [CT_CLAUSE_SETUP] = {"ct_setup", CT_TAKES_FUNCTION, 0, NULL, NULL, NULL},
    [CT_CLAUSE_KEEP_HANDLERS] = {"ct_keep_handlers", CT_TAKES_NOTHING, 0, NULL, NULL, NULL},
    [CT_CLAUSE_LAST_FAULT] = {"ct_last_fault", CT_TAKES_NOTHING, 0, NULL, NULL, NULL},
    [CT_CLAUSE_IN_MARKERS] = {"ct_in_markers", CT_TAKES_NOTHING, CT_ABOUT_FAULT | CT_NEEDS_MEMORY,
                              judge_markers, "expect-in-markers",
                              "the fault happened between markers"},
    [CT_CLAUSE_IN_STACK] = {"ct_in_stack", CT_TAKES_NAME, CT_NEEDS_MEMORY, ct_judge_in_stack,
                            "expect-in-stack",
                            "this function is among the callers of it, or of a finding"},
    [CT_CLAUSE_REEXEC] = {"ct_reexec", CT_TAKES_NOTHING, 0, NULL, NULL, NULL},
    [CT_CLAUSE_MATCHER] = {"matcher", CT_TAKES_MATCHER, 0, ct_judge_matcher, NULL, NULL},
    [CT_CLAUSE_RECOVERY] = {"ct_recovery", CT_TAKES_RECOVERY,
                            CT_ABOUT_FAULT | CT_ABOUT_RECOVERY | CT_ONE_VALUE | CT_NEEDS_MEMORY |
                                CT_NEEDS_TRACER,
                            ct_judge_recovery, "expect-recovery",
                            "the first fault's outcome: next, retry, redirect or jump"},
    [CT_CLAUSE_RESUMES_IN] = {"ct_resumes_in", CT_TAKES_NAME,
                              CT_ABOUT_FAULT | CT_ABOUT_RECOVERY | CT_NEEDS_PLACES |
                                  CT_NEEDS_MEMORY | CT_NEEDS_TRACER,
                              ct_judge_resumes_in, "expect-resumes-in",
                              "the thread then went on in this function"},
    [CT_CLAUSE_FAULTS] = {"ct_faults", CT_TAKES_RANGE, CT_NEEDS_TRACER, ct_judge_fault_count,
                          "expect-faults", "there were so many faults, or MIN..MAX"},
    [CT_CLAUSE_AFTER] = {"ct_after", CT_TAKES_MILESTONE, CT_NEEDS_TRACER, NULL, "after",
                         "count faults only after stdout:REGEX, stderr:REGEX or symbol:NAME"},
    [CT_CLAUSE_THEN] = {"ct_then", CT_TAKES_CRASHER, CT_NEEDS_TRACER, NULL, "then",
                        "a second fault, while the first is being handled"},
    [CT_CLAUSE_THEN_AT] = {"ct_then_at", CT_TAKES_NAME, 0, NULL, "then-at",
                           "in this function (default: as the handler begins)"},
    [CT_CLAUSE_FAIL_CALL] = {"ct_fail_call", CT_TAKES_CALL_AND_ERROR, CT_NEEDS_TRACER, NULL,
                             "fail-call", "from the fault on, this system call fails so"},
    [CT_CLAUSE_INTERRUPT] = {"ct_interrupt", CT_TAKES_SIGNAL_AND_POINT, CT_ONE_VALUE, NULL, NULL,
                             NULL},
    [CT_CLAUSE_STDIN] = {"ct_stdin", CT_TAKES_FILE, 0, NULL, "stdin",
                         "the program's input (default: /dev/null)"},
};

const ct_clause_row *ct_clause_row_of(int kind) {
    return kind > 0 && (size_t)kind < CT_COUNT(rows) ? &rows[kind] : NULL;
}

const ct_clause *ct_clauses_find(ct_clauses clauses, int kind) {
    for (size_t i = clauses.count; i-- > 0;)
        if (clauses.items[i].kind == kind)
            return &clauses.items[i];
    return NULL;
}

unsigned ct_clauses_traits(ct_clauses clauses) {
    unsigned traits = 0;
    for (size_t i = 0; i < clauses.count; i++)
        traits |= rows[clauses.items[i].kind].traits;
    return traits;
}
