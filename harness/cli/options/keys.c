#include "cli/options/keys.h"

#include "inspect/pattern.h"
#include "inspect/signals.h"
#include "judge/clause_table.h"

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

static bool set_crash(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    (void)key;
    const ct_crasher *end = ct_crashers + ct_crasher_count;
    const ct_crasher *named = ct_crashers;
    while (named < end && !is_named(named, value))
        named++;
    scenario->crasher = named < end ? named : NULL;
    if (scenario->crasher)
        return true;
    ct_text_add(why, "knows no '%s'; it takes one of:", value);
    for (const ct_crasher *crasher = ct_crashers; crasher < end; crasher++)
        ct_text_add(why, " %s", crasher->name);
    return false;
}

static bool set_ready(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why) {
    size_t length = strcspn(value, ":");
    const char *text = value[length] ? value + length + 1 : NULL;
    for (ct_ready_kind kind = CT_READY_QUIET; kind <= CT_READY_SYMBOL; kind++) {
        const char *name = ct_ready_kind_name(kind);
        if (strlen(name) != length || strncasecmp(value, name, length) != 0 ||
            (kind == CT_READY_QUIET ? text != NULL : !text || !*text))
            continue;
        scenario->ready.kind = kind;
        scenario->ready.text = text;
        return !text || kind == CT_READY_SYMBOL || check_pattern(key, text, why);
    }
    return ct_refuse(why, "takes quiet, stdout:REGEX, stderr:REGEX or symbol:NAME, not '%s'",
                     value);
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

static bool parse_signal(const ct_clause_row *row, const char *value, uintptr_t *word,
                         ct_text *why) {
    int signo = ct_signal_parse(value);
    *word = (uintptr_t)signo;
    if (!signo)
        return ct_refuse(why, "takes a signal, such as SIGSEGV, segv or 11, not '%s'", value);
    return row->takes == CT_TAKES_SIGNAL || ct_is_fault_signal(signo) ||
           ct_refuse(why, "takes a fault, and %s is none; for any signal there is expect-killed-by",
                     ct_signal_name(signo).text);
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
    switch (row->takes) {
    case CT_TAKES_FAULT_SIGNAL:
    case CT_TAKES_SIGNAL:
        return parse_signal(row, value, &clause->first, why);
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
        [CT_TAKES_FAULT_SIGNAL] = "SIGNAL", [CT_TAKES_SIGNAL] = "SIGNAL",
        [CT_TAKES_CODE] = "CODE",           [CT_TAKES_ADDRESS] = "ADDRESS",
        [CT_TAKES_NAME] = "NAME",           [CT_TAKES_FUNCTION] = "NAME",
        [CT_TAKES_STATUS] = "STATUS",       [CT_TAKES_PATTERN] = "REGEX",
        [CT_TAKES_MILLISECONDS] = NULL,
    };
    bool repeats = row->takes == CT_TAKES_PATTERN || row->takes == CT_TAKES_FUNCTION;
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
