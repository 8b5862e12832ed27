#include "cli/execute/execute.h"

#include "base/clock.h"
#include "checks/signals/handler_table.h"
#include "cli/execute/baseline.h"
#include "cli/execute/display.h"
#include "cli/execute/replay.h"
#include "cli/io/complain.h"
#include "cli/io/output.h"
#include "inspect/pattern.h"
#include "inspect/signals.h"
#include "observe/launch/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A job is a batch of one case's repeats: large enough to make its message cheap, and small enough
 * to keep every worker busy. */
enum { LARGEST_BATCH = 128, BATCHES_PER_WORKER = 4 };

/* For a child's pipes, and then its maps, its memory and the files that hold its symbols. */
enum { SPARE_DESCRIPTORS = 20 };

typedef struct {
    const ct_cases *cases;
    const ct_options *options;
    ct_settings settings;
    size_t batch;
    size_t jobs_per_case;
    ct_report report;
    ct_display display;
    size_t shown; /* results come out in the cases' order, whenever they come in */
} execution;

static size_t runs_in_job(const execution *self, size_t job) {
    size_t left = self->options->repeat - job % self->jobs_per_case * self->batch;
    return left < self->batch ? left : self->batch;
}

static void send_progress(void *channel, size_t done, size_t total) {
    ct_pool_report_progress(channel, done, total);
}

static void run_once(const ct_case *item, const ct_settings *settings, ct_outcome *total) {
    ct_outcome outcome = {0};
    int64_t start = ct_now();
    ct_pattern_limit(settings->timeout_ms, settings->cancel_fd);
    item->run(item, settings, &outcome);
    ct_judgement_seal(&outcome.judgement);
    outcome.counts.runs[outcome.judgement.verdict] = 1;
    outcome.counts.nanoseconds = ct_now() - start;
    ct_outcome_merge(total, &outcome);
}

/* A look at a child that fails for want of a descriptor would seem to have found nothing, so a
 * worker starts no case without some to spare. Returns 0 or an errno value. */
static int try_spare_descriptors(int any) {
    int taken[SPARE_DESCRIPTORS];
    size_t count = 0;
    while (count < SPARE_DESCRIPTORS && (taken[count] = fcntl(any, F_DUPFD_CLOEXEC, 0)) >= 0)
        count++;
    int error = count < SPARE_DESCRIPTORS ? errno : 0;
    while (count > 0)
        close(taken[--count]);
    return error;
}

static void work(void *context, size_t job, const int *channel, ct_text *result) {
    const execution *self = context;
    ct_settings settings = self->settings;
    settings.cancel_fd = channel;
    settings.progress = self->display.on_terminal ? send_progress : NULL;
    settings.progress_context = (void *)channel;
    ct_outcome total = {0};
    int error = try_spare_descriptors(*channel);
    if (error) {
        total.counts.runs[CT_ERRED] = runs_in_job(self, job);
        ct_decide(&total.judgement, CT_ERRED, "a case needs %d free descriptors: %s",
                  SPARE_DESCRIPTORS, strerror(error));
    }
    /* A cancelled run ends in error, so only an error makes it worth asking. */
    const ct_case *item = &self->cases->items[job / self->jobs_per_case];
    while (ct_outcome_runs(&total) < runs_in_job(self, job) &&
           !(total.counts.runs[CT_ERRED] && ct_pool_is_abandoned(channel)))
        run_once(item, &settings, &total);
    ct_outcome_pack(&total, result);
    ct_outcome_free(&total);
}

static void finish_entry(execution *self, size_t index) {
    const ct_case *item = &self->cases->items[index];
    ct_entry *entry = &self->report.entries[index];
    ct_judgement *judgement = &entry->outcome.judgement;
    /* The causes are those of handlers, and the standing rules name them whatever the subject. */
    if (!item->signo || !self->report.is_audit)
        judgement->cause = judgement->wider = CT_CAUSE_UNNAMED;
    if (judgement->verdict == CT_FAILED || judgement->verdict == CT_ERRED)
        ct_add_replay(&entry->replay, item, self->options);
    if (judgement->verdict == CT_FAILED)
        ct_text_add(&entry->outcome.detail, "replay: %s\n", ct_text_string(&entry->replay));
    ct_display_entry(&self->display, &self->report, index);
}

static void take(execution *self, size_t job, ct_outcome *outcome) {
    ct_entry *entries = self->report.entries;
    ct_entry *entry = &entries[job / self->jobs_per_case];
    size_t repeat = self->options->repeat;
    ct_outcome_merge(&entry->outcome, outcome);
    while (self->shown < self->report.count &&
           ct_outcome_runs(&entries[self->shown].outcome) == repeat)
        finish_entry(self, self->shown++);
    if (ct_outcome_runs(&entry->outcome) < repeat)
        ct_display_progress(&self->display, entry->name, ct_outcome_runs(&entry->outcome), repeat);
}

static void lost(void *context, size_t job, const char *why) {
    ct_outcome outcome = {.counts.runs[CT_ERRED] = runs_in_job(context, job)};
    ct_decide(&outcome.judgement, CT_ERRED, "%s", why);
    take(context, job, &outcome);
}

static void done(void *context, size_t job, const ct_text *result) {
    ct_outcome outcome = {0};
    if (ct_outcome_unpack(&outcome, result))
        take(context, job, &outcome);
    else
        lost(context, job, "its worker sent a damaged result");
}

static void progress(void *context, size_t job, size_t made, size_t total) {
    execution *self = context;
    ct_display_progress(&self->display, self->report.entries[job / self->jobs_per_case].name, made,
                        total);
}

static bool open_report(ct_report *report, const ct_cases *cases) {
    *report =
        (ct_report){.entries = calloc(cases->count + 1, sizeof(ct_entry)), .count = cases->count};
    if (!report->entries)
        return ct_complain("out of memory");
    for (size_t i = 0; i < cases->count; i++) {
        const ct_case *item = &cases->items[i];
        report->entries[i] =
            (ct_entry){.name = item->name,
                       .summary = item->summary,
                       .signo = item->signo,
                       .is_crasher = item->signo && ct_crasher_find(strchr(item->name, '/') + 1),
                       .known_failure = item->known_failure,
                       .outcome.judgement.verdict = CT_ERRED /* until a worker decides it */};
        report->entries[i].scenario = item->name_in_suite;
        if (item->suite && !(report->entries[i].suite = ct_suite_path_to_record(item->suite)))
            return ct_complain("out of memory");
        if (strlen(item->name) > report->longest_name)
            report->longest_name = strlen(item->name);
    }
    return true;
}

static void close_report(ct_report *report) {
    for (size_t i = 0; report->entries && i < report->count; i++) {
        ct_outcome_free(&report->entries[i].outcome);
        ct_text_free(&report->entries[i].replay);
        free(report->entries[i].suite);
    }
    free(report->entries);
}

static bool write_report(const ct_report *report, ct_report_writer writer, const char *path) {
    ct_text text = {0};
    const char *error = writer(&text, report);
    bool written =
        error ? ct_complain("cannot write the report: %s", error) : ct_output_write(path, &text);
    ct_text_free(&text);
    return written;
}

/* A program is slow to start, so it pays to ask once which signals it handles. */
static bool is_worth_a_survey(const ct_cases *cases) {
    enum { FEWEST_CASES = 6 };
    size_t count = 0;
    CT_EACH (item, cases)
        count += item->signo != 0;
    return count >= FEWEST_CASES;
}

/* Gives the cases that share runs to one worker, in turn. Without memory for that, none shares. */
static size_t *chain_cases(const ct_cases *cases) {
    size_t *successors = calloc(cases->count + 1, sizeof *successors);
    size_t next[NSIG] = {0};
    for (size_t i = cases->count; successors && i-- > 0;) {
        const ct_case *item = &cases->items[i];
        successors[i] = item->shares_runs ? next[item->signo] : 0;
        next[item->signo] = item->shares_runs ? i : next[item->signo];
    }
    return successors;
}

static void run_all(execution *self) {
    const ct_options *options = self->options;
    size_t even_share = options->repeat / (options->jobs * BATCHES_PER_WORKER);
    self->batch = even_share < LARGEST_BATCH ? even_share + 1 : LARGEST_BATCH;
    self->jobs_per_case = (options->repeat + self->batch - 1) / self->batch;
    int64_t start = ct_now();
    bool is_program = options->settings.subject.command.words;
    self->settings = options->settings;
    if (is_program && is_worth_a_survey(self->cases))
        ct_survey_program(&self->settings, options->jobs);
    /* A repeat is there to be run again. */
    size_t *successors = is_program && options->repeat == 1 ? chain_cases(self->cases) : NULL;
    ct_shared_runs shared = {0}; /* each worker fills its own copy */
    self->settings.shared = successors ? &shared : NULL;
    const ct_pool pool = {self->cases->count * self->jobs_per_case,
                          options->jobs,
                          self,
                          work,
                          done,
                          lost,
                          progress,
                          successors};
    int ending = ct_pool_run(&pool);
    self->settings.shared = NULL;
    free(successors);
    self->report.nanoseconds = ct_now() - start;
    ct_display_clear_progress(&self->display);
    ct_pool_end_by(ending);
}

/* Or NULL. A crasher passes whether or not a handler runs, so its pass says nothing about one. */
static const char *why_no_handler_was_checked(const execution *self) {
    const ct_settings *settings = &self->options->settings;
    if (!settings->subject.library && !settings->subject.command.words)
        return NULL;
    size_t crashers = 0;
    size_t skipped_checks = 0;
    for (size_t i = 0; i < self->cases->count; i++) {
        const ct_case *item = &self->cases->items[i];
        if (!item->signo)
            continue;
        if (self->report.entries[i].is_crasher)
            crashers++;
        else if (self->report.entries[i].outcome.judgement.verdict == CT_SKIPPED)
            skipped_checks++;
        else
            return NULL;
    }
    if (crashers + skipped_checks > 0 && ct_survey_finds_no_handler(settings))
        return "no handler was checked: the subject handles no signal";
    return skipped_checks ? "no handler was checked: every selected check of the subject's "
                            "handlers was skipped, and each says why"
                          : NULL;
}

static int execute(const ct_cases *cases, const ct_options *options, const ct_baseline *baseline) {
    execution self = {.cases = cases, .options = options, .display = ct_display_open(options)};
    bool is_open = open_report(&self.report, cases);
    self.report.baseline = baseline;
    if (!is_open || (baseline && !ct_baseline_match(&self.report, options))) {
        close_report(&self.report);
        return CT_EXIT_ERROR;
    }
    self.report.verbose = options->settings.verbose;
    self.report.is_audit = options->operands.count == 0;
    self.report.lists_cases = ct_display_lists_cases(options, cases);
    run_all(&self);
    if (ct_report_exit_status(&self.report) == CT_EXIT_PASS)
        self.report.nothing_checked = why_no_handler_was_checked(&self);
    if (self.report.nothing_checked && !self.display.shows_results)
        ct_complain("%s", self.report.nothing_checked);
    ct_display_summary(&self.display, &self.report);
    bool delivered = !self.display.failed;
    if (options->output || !self.display.shows_results)
        delivered &= write_report(&self.report, options->format->write, options->output);
    int status = ct_report_exit_status(&self.report);
    close_report(&self.report);
    return delivered || status == CT_EXIT_FAIL ? status : CT_EXIT_ERROR;
}

int ct_execute_cases(const ct_cases *cases, const ct_options *options) {
    if (!options->baseline)
        return execute(cases, options, NULL);
    ct_baseline baseline = {0};
    int status =
        ct_baseline_load(&baseline, options) ? execute(cases, options, &baseline) : CT_EXIT_USAGE;
    ct_baseline_free(&baseline);
    return status;
}

int ct_list_cases(const ct_cases *cases, const ct_options *options) {
    ct_report report;
    bool written = open_report(&report, cases) &&
                   write_report(&report, options->format->write_list, options->output);
    close_report(&report);
    return written ? CT_EXIT_PASS : CT_EXIT_ERROR;
}
