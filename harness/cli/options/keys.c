#include "cli/options/keys.h"

#include "inspect/pattern.h"
#include "inspect/signals.h"
#include "inspect/syscalls.h"
#include "judge/recovery.h"
#include "judge/validate.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

enum { LONGEST_TIMEOUT_S = 86400, LONGEST_PATTERN = 4096 };

bool ct_parse_timeout(const char *value, int *milliseconds, ct_text *why) {
    char *end;
    double seconds = strtod(value, &end);
    if (end == value || *end || !(seconds >= 0.001 && seconds <= LONGEST_TIMEOUT_S))
        return ct_refuse(why, "takes seconds from 0.001 to %d, not '%s'", LONGEST_TIMEOUT_S, value);
    *milliseconds = (int)(seconds * 1000 + 0.5);
    return true;
}

/* Suite files with a misleading pattern used to open, so that one spoils only its scenario. */
static bool check_pattern(const ct_key *key, const char *pattern, ct_text *why) {
    if (key->uses & CT_KEY_SEEN_VALUE)
        return true;
    if (strlen(pattern) > LONGEST_PATTERN)
        return ct_refuse(why, "takes a regular expression of at most %d bytes", LONGEST_PATTERN);
    ct_text cause = {0};
    bool valid =
        ct_pattern_is_valid(pattern, &cause) ||
        ct_refuse(why, "has a bad regular expression, '%s': %s", pattern, ct_text_string(&cause));
    ct_text_free(&cause);
    return valid || ((key->uses & CT_KEY_IN_FILE) && ct_pattern_is_misleading(pattern));
}

static bool is_named(const ct_crasher *crasher, const char *value) {
    const char *slash = strchr(value, '/');
    ct_name signal = ct_signal_name(crasher->signo);
    if (slash && (strncasecmp(value, signal.text, (size_t)(slash - value)) != 0 ||
                  strlen(signal.text) != (size_t)(slash - value)))
        return false;
    return strcasecmp(crasher->name, slash ? slash + 1 : value) == 0;
}

static const ct_crasher *parse_crasher(const char *value, ct_text *why) {
    for (const ct_crasher *crasher = ct_crashers; crasher->name; crasher++)
        if (is_named(crasher, value))
            return crasher;
    ct_text_add(why, "knows no '%s'; it takes one of:", value);
    for (size_t i = 0; i < ct_crasher_count; i++)
        ct_text_add(why, " %s", ct_crashers[i].name);
    return NULL;
}

static bool set_crash(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key;
    scenario->crasher = parse_crasher(value, why);
    return scenario->crasher;
}

static bool set_at(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key;
    scenario->at = value;
    return *value || ct_refuse(why, "takes the name of a function");
}

static bool parse_signal(const char *value, int *signo, ct_text *why) {
    *signo = ct_signal_parse(value);
    return *signo || ct_refuse(why, "takes a signal, such as SIGSEGV, segv or 11, not '%s'", value);
}

static bool set_send(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key;
    return parse_signal(value, &scenario->sent_signal, why);
}

static bool parse_milestone(const ct_key *key, const char *value, ct_readiness *into,
                            ct_text *why) {
    if (!ct_milestone_parse(value, &into->kind, &into->text) || (key->clause && !into->text))
        return ct_refuse(why, "takes %sstdout:REGEX, stderr:REGEX or symbol:NAME, not '%s'",
                         key->clause ? "" : "quiet, ", value);
    return !into->text || into->kind == CT_READY_SYMBOL || check_pattern(key, into->text, why);
}

static bool set_ready(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    scenario->names_readiness = true;
    return parse_milestone(key, value, &scenario->ready, why);
}

static bool set_thread(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key;
    scenario->ready.thread = value;
    return *value || ct_refuse(why, "takes main, a thread's name, or its number from 1");
}

static bool set_scratch(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key, (void)value, (void)why;
    scenario->command.scratch = true;
    return true;
}

static bool set_artifacts(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key;
    scenario->artifacts = value;
    return *value || ct_refuse(why, "takes the name of a folder");
}

static bool set_file(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    /* A suite's defaults are read once for each scenario, so the value is left whole. */
    const char *colon = strchr(value, ':');
    if (!colon || colon == value)
        return ct_refuse(why, "takes GLOB:REGEX, such as 'hs_err_pid*.log:SIGSEGV', not '%s'",
                         value);
    if (!check_pattern(key, colon + 1, why))
        return false;
    ct_file_claim *claim = CT_PUSH(&scenario->files);
    if (claim)
        *claim = (ct_file_claim){strndup(value, (size_t)(colon - value)), colon + 1};
    return (claim && claim->glob) || ct_refuse(why, "ran out of memory");
}

static bool add_clause(ct_scenario *scenario, ct_clause clause, ct_text *why) {
    ct_clause *slot = CT_PUSH(&scenario->clauses);
    if (slot)
        *slot = clause;
    return slot || ct_refuse(why, "ran out of memory");
}

static bool parse_number(const char *value, int base, uintptr_t most, uintptr_t *number) {
    char *end;
    errno = 0;
    *number = strtoul(value, &end, base);
    return isdigit((unsigned char)*value) && !*end && !errno && *number <= most;
}

static bool parse_recovery(const char *value, uintptr_t *word, ct_text *why) {
    for (*word = CT_RECOVERY_NEXT; ct_recovery_name((int)*word); ++*word)
        if (strcasecmp(value, ct_recovery_name((int)*word)) == 0)
            return true;
    return ct_refuse(why, "takes next, retry, redirect or jump, not '%s'", value);
}

static bool parse_range(const char *value, ct_clause *clause, ct_text *why) {
    const char *dots = strstr(value, "..");
    char least[32] = "";
    size_t size = dots ? (size_t)(dots - value) : strlen(value);
    memcpy(least, value, size < sizeof least ? size : 0);
    return (parse_number(least, 10, UINTPTR_MAX, &clause->first) &&
            parse_number(dots ? dots + 2 : least, 10, UINTPTR_MAX, &clause->second) &&
            clause->first <= clause->second) ||
           ct_refuse(why, "takes a count, or MIN..MAX with the smaller first, not '%s'", value);
}

static bool parse_failing_call(const char *value, ct_clause *clause, ct_text *why) {
    const char *colon = strchr(value, ':');
    if (!colon)
        return ct_refuse(why, "takes SYSCALL:ERRNO, such as openat:ENOSPC, not '%s'", value);
    long number = ct_syscall_parse(value, (size_t)(colon - value));
    *clause = ct_fail_call(number, ct_errno_parse(colon + 1));
    if (number < 0)
        return ct_refuse(why, "knows no system call '%.*s'", (int)(colon - value), value);
    if (!ct_syscall_can_fail(number))
        return ct_refuse(why, "takes a call that can fail, and %s cannot",
                         ct_syscall_name(number).text);
    return clause->second ||
           ct_refuse(why, "knows no error '%s'; it takes one like ENOSPC", colon + 1);
}

/* Runs are made in other processes, which do not have the command's own input. */
static bool parse_file(const char *value, ct_text *why) {
    static const char *const own[] = {"", "-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"};
    for (size_t i = 0; i < CT_COUNT(own); i++)
        if (strcmp(value, own[i]) == 0)
            return ct_refuse(why, "takes the name of a file that each run can open, not '%s'",
                             value);
    return true;
}

/* Signals share their codes' numbers, so a code's name also says which signal is meant. */
static bool parse_code(ct_scenario *scenario, const char *value, uintptr_t *word, ct_text *why) {
    int signo = 0;
    int code = 0;
    if (!ct_code_parse(value, &signo, &code))
        return ct_refuse(why, "takes a code, such as SEGV_MAPERR, maperr or 1, not '%s'", value);
    *word = (uintptr_t)code;
    return !signo || add_clause(scenario, ct_signal(signo), why);
}

static bool parse_value(ct_scenario *scenario, const ct_key *key, const char *value,
                        ct_clause *clause, ct_text *why) {
    const ct_clause_row *row = ct_clause_row_of(key->clause);
    int signo = 0;
    const ct_crasher *crasher = NULL;
    switch (row->takes) {
    case CT_TAKES_FAULT_SIGNAL:
    case CT_TAKES_SIGNAL:
        clause->first = parse_signal(value, &signo, why) ? (uintptr_t)signo : 0;
        return signo;
    case CT_TAKES_RECOVERY:
        return parse_recovery(value, &clause->first, why);
    case CT_TAKES_RANGE:
        return parse_range(value, clause, why);
    case CT_TAKES_MILESTONE:
        clause->first = (uintptr_t)value;
        return parse_milestone(key, value, &(ct_readiness){0}, why);
    case CT_TAKES_CRASHER:
        crasher = parse_crasher(value, why);
        clause->first = crasher ? (uintptr_t)crasher->name : 0;
        return crasher &&
               (ct_crasher_can_be_placed(crasher) ||
                ct_refuse(why, "cannot take %s, which faults on a thread of its own", value));
    case CT_TAKES_CALL_AND_ERROR:
        return parse_failing_call(value, clause, why);
    case CT_TAKES_FILE:
        clause->first = (uintptr_t)value;
        return parse_file(value, why);
    case CT_TAKES_CODE:
        return parse_code(scenario, value, &clause->first, why);
    case CT_TAKES_ADDRESS:
        return strcasecmp(value, "null") == 0 ||
               parse_number(value, strncasecmp(value, "0x", 2) ? 10 : 16, UINTPTR_MAX,
                            &clause->first) ||
               ct_refuse(why, "takes an address, such as 0 or 0x7f00, not '%s'", value);
    case CT_TAKES_STATUS:
        return parse_number(value, 10, 255, &clause->first) ||
               ct_refuse(why, "takes a status from 0 to 255, not '%s'", value);
    case CT_TAKES_PATTERN:
        clause->first = (uintptr_t)value;
        if (!*value && clause->kind != CT_CLAUSE_SANITIZER)
            return ct_refuse(why, "is empty, which any output would match");
        return check_pattern(key, value, why);
    case CT_TAKES_NAME:
        clause->first = (uintptr_t)value;
        return *value || ct_refuse(why, "takes the name of a function");
    case CT_TAKES_FUNCTION:
        *clause = ct_make_clause(clause->kind, CT_UNRESOLVED_HANDLER, (uintptr_t)value);
        return *value || ct_refuse(why, "takes the name of a function");
    default:
        return true;
    }
}

static bool set_clause(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    ct_clause clause = {.kind = key->clause};
    return parse_value(scenario, key, value, &clause, why) && add_clause(scenario, clause, why);
}

static const ct_key own_keys[] = {
    {"crash", "NAME", "the fault to put in; without it, the program is to crash by itself",
     set_crash, 0, 0},
    {"at", "NAME", "it happens in this function, on the thread that next reaches it", set_at, 0, 0},
    {"send", "SIGNAL", "any signal to send, in place of a fault", set_send, 0, 0},
    {"ready", "WHEN", "quiet (default), stdout:REGEX, stderr:REGEX or symbol:NAME", set_ready,
     CT_KEY_FOR_CHECKS, 0},
    {"thread", "WHICH", "main, a name or a number from 1 (default: the one that was ready)",
     set_thread, CT_KEY_FOR_CHECKS, 0},
    {"scratch", NULL, "start each run in a fresh folder", set_scratch,
     CT_KEY_FOR_CHECKS | CT_KEY_FOR_SUITES, 0},
    {"artifacts", "DIR", "keep the output and the files of failed runs there", set_artifacts,
     CT_KEY_FOR_SUITES, 0},
    {"expect-file", "GLOB:REGEX", "what this run wrote to such a file matches", set_file,
     CT_KEY_REPEATS, 0},
};

static ct_key key_of_clause(int kind, const ct_clause_row *row) {
    static const char *const values[] = {
        [CT_TAKES_FAULT_SIGNAL] = "SIGNAL",
        [CT_TAKES_SIGNAL] = "SIGNAL",
        [CT_TAKES_CODE] = "CODE",
        [CT_TAKES_ADDRESS] = "ADDRESS",
        [CT_TAKES_NAME] = "NAME",
        [CT_TAKES_FUNCTION] = "NAME",
        [CT_TAKES_STATUS] = "STATUS",
        [CT_TAKES_PATTERN] = "REGEX",
        [CT_TAKES_RECOVERY] = "HOW",
        [CT_TAKES_RANGE] = "N",
        [CT_TAKES_MILESTONE] = "WHEN",
        [CT_TAKES_CRASHER] = "CRASH",
        [CT_TAKES_CALL_AND_ERROR] = "SYSCALL:ERRNO",
        [CT_TAKES_FILE] = "FILE",
        [CT_TAKES_MATCHER] = NULL,
    };
    bool repeats = row->takes == CT_TAKES_PATTERN || row->takes == CT_TAKES_FUNCTION ||
                   row->takes == CT_TAKES_CALL_AND_ERROR || kind == CT_CLAUSE_IN_STACK;
    return (ct_key){row->flag,  values[row->takes],           row->help,
                    set_clause, repeats ? CT_KEY_REPEATS : 0, kind};
}

ct_key ct_key_at(size_t index) {
    if (index < CT_COUNT(own_keys))
        return own_keys[index];
    index -= CT_COUNT(own_keys);
    const ct_clause_row *row;
    for (int kind = 1; (row = ct_clause_row_of(kind)); kind++)
        if (row->flag && index-- == 0)
            return key_of_clause(kind, row);
    return (ct_key){0};
}
