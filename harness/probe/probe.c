#include "probe/probe.h"

#include "arch/signal_frame.h"
#include "checks/signals/crasher.h"
#include "checks/table.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct feature_row feature_row;

struct feature_row {
    const char *name;
    /* Says in `detail` what it saw. */
    ct_probe_answer (*attempt)(const feature_row *row, const ct_settings *settings,
                               ct_text *detail);
    const char *subject; /* the crasher or the canary that shows it */
};

static ct_trial_result try_body(const ct_settings *settings, void (*body)(const ct_trial *)) {
    const ct_trial trial = ct_trial_with(
        settings, (ct_trial){&ct_forked_body, .body = body, .claims.judge = ct_judge_nothing_more});
    ct_trial_result result = {0};
    ct_trial_run(&trial, &result);
    return result;
}

static ct_probe_answer answer_for(bool has, bool has_failed) {
    if (has)
        return CT_PROBE_HAS;
    return has_failed ? CT_PROBE_FAILED : CT_PROBE_LACKS;
}

static ct_probe_answer try_trap(const feature_row *row, const ct_settings *settings,
                                ct_text *detail) {
    ct_trap_answer answer = ct_try_bare_crasher(ct_crasher_find(row->subject), settings, detail);
    return answer_for(answer == CT_FAULTS, answer == CT_COULD_NOT_TRY);
}

static ct_probe_answer try_sanitizer(const feature_row *row, const ct_settings *settings,
                                     ct_text *detail) {
    ct_cases canaries = {0};
    ct_outcome outcome = {.judgement.verdict = CT_ERRED};
    if (ct_cases_add_canaries(&canaries))
        CT_EACH (canary, &canaries)
            if (strcmp(strchr(canary->name, '/') + 1, row->subject) == 0)
                canary->run(canary, settings, &outcome);
    ct_ruling verdict = outcome.judgement.verdict;
    if (verdict == CT_PASSED)
        ct_text_add(detail, "it reported the canary sanitizer/%s", row->subject);
    else
        ct_text_add(detail, "%s", ct_text_string(&outcome.judgement.reason));
    ct_outcome_free(&outcome);
    ct_cases_free(&canaries);
    return answer_for(verdict == CT_PASSED, verdict == CT_ERRED);
}

static void fault_harmlessly(const ct_trial *unused) {
    (void)unused;
    ct_crasher_find("null-read")->crash();
}

/* Returns the observer that saw a child's fault, or NULL. */
static const char *try_observer(const ct_settings *settings, ct_text *detail) {
    ct_trial_result result = try_body(settings, fault_harmlessly);
    const ct_observation *seen = &result.seen;
    const char *observer = seen->is_recorded ? "recorder" : "tracer";
    bool works = ct_first_fault(seen) != NULL;
    if (works)
        ct_text_add(detail, "%s",
                    seen->is_recorded ? seen->tracer_obstacle : "ptrace saw a child's fault");
    else if (result.judgement.verdict != CT_PASSED)
        ct_text_add(detail, "%s", ct_text_string(&result.judgement.reason));
    else
        ct_text_add(detail, "the %s saw no fault", observer);
    ct_trial_result_free(&result);
    return works ? observer : NULL;
}

static ct_probe_answer try_tracer(const feature_row *row, const ct_settings *settings,
                                  ct_text *detail) {
    const char *observer = try_observer(settings, detail);
    return answer_for(observer && strcmp(observer, row->name) == 0, !observer);
}

static const feature_row rows[] = {
    {"tracer", try_tracer, NULL},
    {"integer-traps", try_trap, "int-div"},
    {"float-traps", try_trap, "float-div"},
    {"alignment-checks", try_trap, "alignment-check"},
    {"protection-keys", try_trap, "pkey"},
    {"seccomp", try_trap, "seccomp"},
    {"asan", try_sanitizer, "heap-overflow"},
    {"lsan", try_sanitizer, "leak"},
    {"msan", try_sanitizer, "uninitialised-read"},
    {"tsan", try_sanitizer, "data-race"},
    {"ubsan", try_sanitizer, "signed-overflow"},
};

static const char *sysfs_of(const ct_settings *settings) {
    return settings->sysfs ? settings->sysfs : "/sys";
}

/* A vendor or a device of -1 stands for any. */
static ct_probe_answer try_gpu(const ct_settings *settings, int vendor, int device, ct_gpus *gpus,
                               ct_text *detail, ct_text *trace) {
    int error = ct_gpus_find(gpus, sysfs_of(settings), trace);
    size_t count = 0;
    CT_EACH (gpu, gpus)
        count += (vendor < 0 || gpu->vendor == vendor) && (device < 0 || gpu->device == device);
    if (error)
        ct_text_add(detail, "no GPU can be seen: %s/bus/pci/devices: %s", sysfs_of(settings),
                    strerror(error));
    else if (count == 0)
        ct_text_add(detail, "this machine has no %sGPU", gpus->count ? "such " : "");
    else
        ct_text_add(detail, "%zu display-class PCI device%s", count, count == 1 ? "" : "s");
    return answer_for(count > 0, error == ENOMEM || error == EMFILE || error == ENFILE);
}

/* Reads ":10de" or ":0x10DE" if a colon comes next. Returns what follows, or NULL. */
static const char *read_id(const char *text, int *id) {
    if (!text || *text != ':')
        return text;
    text += strncasecmp(text, ":0x", 3) == 0 ? 3 : 1;
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    *id = digits == 4 ? (int)strtol(text, NULL, 16) : -1;
    return digits == 4 ? text + digits : NULL;
}

static ct_probe_answer probe_gpu(const char *ids, const ct_settings *settings, ct_text *why) {
    int vendor = -1;
    int device = -1;
    const char *rest = read_id(read_id(ids, &vendor), &device);
    if (!rest || *rest) {
        ct_text_add(why, "a GPU is gpu, gpu:VENDOR or gpu:VENDOR:DEVICE, each id being four "
                         "hexadecimal digits, as in gpu:10de:11c0");
        return CT_PROBE_MALFORMED;
    }
    ct_gpus gpus = {0};
    ct_text trace = {0};
    ct_probe_answer answer = try_gpu(settings, vendor, device, &gpus, why, &trace);
    ct_text_free(&trace);
    free(gpus.items);
    return answer;
}

ct_probe_answer ct_probe_name(const char *name, const ct_settings *settings, ct_text *why) {
    /* A suite may ask for each of its scenarios, and the answers do not change. */
    static struct {
        bool is_known;
        ct_probe_answer answer;
        ct_text detail;
    } answers[CT_COUNT(rows)];
    if (strncasecmp(name, "gpu", 3) == 0 && (!name[3] || name[3] == ':'))
        return probe_gpu(name + 3, settings, why);
    for (size_t i = 0; i < CT_COUNT(rows); i++) {
        if (strcasecmp(name, rows[i].name) != 0)
            continue;
        if (!answers[i].is_known)
            answers[i].answer = rows[i].attempt(&rows[i], settings, &answers[i].detail);
        answers[i].is_known = true;
        ct_text_add(why, "%s", ct_text_string(&answers[i].detail));
        return answers[i].answer;
    }
    return CT_PROBE_UNKNOWN;
}

enum { MEASURING_STACK = 256 * 1024 };

/* Async-signal-safe. The note holds the stack's top, and is left with the distance to here. */
static void note_frame_size(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info;
    ct_registers at_entry = {0};
    ct_registers_enter_handler(&at_entry, 0, (uintptr_t)context);
    ct_crash_note_sink->target -= ct_registers_sp(&at_entry);
}

static void take_signal_on_alternate_stack(const ct_trial *unused) {
    (void)unused;
    stack_t stack = {.ss_size = MEASURING_STACK};
    stack.ss_sp =
        mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct sigaction action = {.sa_sigaction = note_frame_size,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (stack.ss_sp == MAP_FAILED || sigaltstack(&stack, NULL) != 0 ||
        sigaction(SIGUSR1, &action, NULL) != 0)
        return;
    ct_crash_note_sink->target = (uintptr_t)stack.ss_sp + stack.ss_size;
    (void)raise(SIGUSR1);
}

static void note_core_limit(const ct_trial *unused) {
    (void)unused;
    struct rlimit limit;
    ct_crash_note_sink->target =
        getrlimit(RLIMIT_CORE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* Returns `otherwise` if the child did not get through its body. */
static uintptr_t measure(const ct_settings *settings, void (*body)(const ct_trial *),
                         uintptr_t otherwise) {
    ct_trial_result result = try_body(settings, body);
    uintptr_t measured = result.seen.returned ? result.seen.note.target : otherwise;
    ct_trial_result_free(&result);
    return measured;
}

static void describe_cores(const ct_settings *settings, ct_text *cores) {
    ct_text pattern = {0};
    int error = ct_text_add_file(&pattern, "/proc/sys/kernel/core_pattern");
    ct_text_truncate(&pattern, strcspn(ct_text_string(&pattern), "\n"));
    const char *where = ct_text_string(&pattern);
    if (error)
        ct_text_add(cores, "core_pattern cannot be read");
    else if (*where == '|' || *where == '@')
        ct_text_add(cores, "to the collector %s", where + 1);
    else
        ct_text_add(cores, "to files named %s%s", where,
                    *where == '/' ? "" : ", in a process's folder");
    ct_text_free(&pattern);
    const uintptr_t unknown = RLIM_INFINITY - 1;
    uintptr_t limit = measure(settings, note_core_limit, unknown);
    if (limit == unknown)
        ct_text_add(cores, "; a child's limit on them could not be read");
    else if (limit <= 1)
        ct_text_add(cores, "; crashtest's children leave none");
    else if (limit == RLIM_INFINITY)
        ct_text_add(cores, "; crashtest's children leave them, of any size");
    else
        ct_text_add(cores, "; crashtest's children leave them, up to %" PRIuPTR " bytes", limit);
}

const char *ct_probe_machine(ct_machine *machine, const ct_settings *settings, ct_text *trace) {
    ct_text_add(trace, "observing a child that reads through a null pointer\n");
    machine->observer = try_observer(settings, &machine->observer_reason);
    for (const feature_row *row = rows; row <= rows + CT_COUNT(rows); row++) {
        ct_feature *feature = CT_PUSH(&machine->features);
        if (!feature)
            return "out of memory";
        bool is_gpu = row == rows + CT_COUNT(rows);
        feature->name = is_gpu ? "gpu" : row->name;
        ct_text_add(trace, "trying %s\n", feature->name);
        ct_probe_answer answer =
            is_gpu ? try_gpu(settings, -1, -1, &machine->gpus, &feature->detail, trace)
                   : row->attempt(row, settings, &feature->detail);
        ct_text_add(trace, "%s: %s\n", feature->name, ct_text_string(&feature->detail));
        if (answer == CT_PROBE_FAILED)
            return feature->detail.size ? feature->detail.data : "out of memory";
        feature->is_available = answer == CT_PROBE_HAS;
    }
    ct_text_add(trace, "measuring a signal's frame on a child's alternate stack\n");
    machine->minimum_signal_stack = (size_t)sysconf(_SC_MINSIGSTKSZ);
    uintptr_t frame = measure(settings, take_signal_on_alternate_stack, 0);
    machine->signal_frame = frame < MEASURING_STACK ? frame : 0;
    ct_text_add(trace, "reading core_pattern, and a child's limit on cores\n");
    describe_cores(settings, &machine->cores);
    return NULL;
}

void ct_machine_free(ct_machine *machine) {
    CT_EACH (feature, &machine->features)
        ct_text_free(&feature->detail);
    free(machine->features.items);
    free(machine->gpus.items);
    ct_text_free(&machine->observer_reason);
    ct_text_free(&machine->cores);
}
